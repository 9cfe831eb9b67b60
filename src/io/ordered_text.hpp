#pragma once

#include <functional>

#include <string>
#include <string_view>

#include "graph/partition.hpp"
#include "io/quoting.hpp"
#include "io/shared_file.hpp"

namespace krein::io {

/// Appends the text of one of this rank's rows. It is called on all threads, and perhaps twice for a row.
using FormatRow = std::function<void(Index row, std::string& text)>;
using TextSink = std::function<void(std::string_view)>;

/// Hands the text of all ranks' rows to the root's `sink`, in order. The root holds about a million values at a time,
/// of which a row has `values_per_row`. Collective.
void write_in_order(const Comm& comm, const Partition& rows, Index values_per_row, const FormatRow& format,
                    const TextSink& sink);

/// A file of a header and all ranks' rows, of which each writes its own. It appears on `commit`. Collective.
class RowFile {
 public:
  RowFile(const Comm& comm, const Path& path, std::string_view header, const Partition& rows, Index values_per_row,
          const FormatRow& format);
  void commit() { file_.commit(); }

 private:
  SharedFile file_;
};

}  // namespace krein::io

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "comm/comm.hpp"
#include "io/quoting.hpp"
#include "io/read/stream.hpp"

namespace krein::io {

/// A line of an input. Line 0 stands for a file that has none.
struct Place {
  Index part = 0;
  Index line = 0;

  bool operator<(const Place& other) const { return part != other.part ? part < other.part : line < other.line; }
};

/// Whole lines of an input, for one thread to parse.
struct TextBlock {
  std::string_view text;
  Place start;
  std::string_view file;
};

enum class ReadOrder : std::uint8_t { kAny, kOfFile };

/// A file, a pipe or a folder of parts, which all ranks read together, once.
///
/// Text is read in rounds of a few megabytes for each rank. In a plain file ranks take consecutive byte ranges; a gzip
/// or a pipe is cut up by the root. So within a round the blocks are in the order of the file, by rank and then by
/// piece: line numbers are a prefix sum, and the lowest rank's error is the first in the file. A folder with enough
/// parts for all is dealt out a part at a time instead.
class Input {
 public:
  /// Collective.
  Input(const Comm& comm, const Path& path);

  /// Stands for arrays in memory: it has a name for messages, perhaps a `head` that shows their form, and nothing to
  /// read.
  static Input in_memory(const Comm& comm, std::string name, std::string head = {}) {
    Input input(std::move(name), comm);
    input.head_ = std::move(head);
    input.head_is_all_ = true;
    return input;
  }

  const Comm& comm() const { return comm_; }
  const std::string& name() const { return name_; }
  const std::vector<Path>& parts() const { return parts_; }
  std::string where(Place place) const;

  /// Of the first part, or of the file in its zip archive: in lower case, and without `.gz` or the like.
  std::string extension() const;

  /// The start of the first part, on every rank, without a byte-order mark: enough to tell its format and dialect.
  std::string_view head() const;
  bool head_is_all() const { return head_is_all_; }
  /// Whether the head is quoted strictly as CSV, with a line break in some cell. Then the root cuts the text up.
  bool quotes_span_lines() const { return quotes_span_lines_; }

  /// Blocks in a round, the same on all ranks.
  int pieces() const { return pieces_; }

  /// Collective. Each round calls `parse(block, piece)` for every piece, on threads, and then `gather`, which may
  /// communicate.
  void read_text(const std::function<void(const TextBlock&, int)>& parse, const std::function<void()>& gather,
                 ReadOrder order = ReadOrder::kAny);

  /// The same where rows are known by their position. `parse(block)` returns some rows, which have a `size()`, and all
  /// ranks then call `take(rows, first)` together, with the count of the rows before those. Returns the count of all.
  template <class Parse, class Take>
  Index read_counted(const Parse& parse, const Take& take, ReadOrder order = ReadOrder::kOfFile) {
    std::vector<decltype(parse(TextBlock()))> parsed(pieces_);
    Index total = 0;
    const auto gather = [&] {
      Index mine = 0;
      for (const auto& rows : parsed) mine += rows.size();
      const std::vector<Index> offsets = comm_.offsets(mine);
      Index first = std::exchange(total, total + offsets.back()) + offsets[comm_.rank()];
      for (auto& rows : parsed) take(rows, std::exchange(first, first + rows.size()));
    };
    read_text([&](const TextBlock& block, int piece) { parsed[piece] = parse(block); }, gather, order);
    return total;
  }

  /// For a `format` that is read by seeking. Fails unless the input is one regular file that is not packed.
  const Path& plain_file(std::string_view format) const;

  /// For a format that is not made of lines, on the root only.
  Stream& stream();

 private:
  class Rounds;

  Input(std::string name, Comm comm) : comm_(std::move(comm)), name_(std::move(name)), parts_{name_}, pieces_(1) {}

  Comm comm_;
  std::string name_;
  std::vector<Path> parts_;
  std::unique_ptr<Stream> first_;
  std::string head_;
  bool head_is_all_ = false;
  std::string member_name_;
  bool quotes_span_lines_ = false;
  bool plain_ = false;
  int pieces_;
};

Index count_lines(std::string_view text);

}  // namespace krein::io

#include "io/ordered_text.hpp"

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/read/input.hpp"

namespace krein::io {

void write_in_order(const Comm& comm, const Partition& rows, Index values_per_row, const FormatRow& format,
                    const TextSink& sink) {
  const Index per_round = divide_up(Index{1} << 20U, std::max<Index>(values_per_row, 1));
  Route to_root(comm);
  to_root.plan(thread_count(), [](Index /*thread*/) { return 0; });
  std::vector<std::string> pieces(thread_count());
  for (Index first = 0; first < rows.total(); first += per_round) {
    const Range mine = (rows.owned() & Range{first, first + per_round}) - rows.owned().begin;
    comm.agree([&] {
      parallel_for(std::ssize(pieces), [&](Index piece, int /*thread*/) {
        std::string text = std::move(pieces[piece]);  // off the cache line that the threads share
        text.clear();
        const Range some = mine.piece(piece, std::ssize(pieces));
        for (Index row = some.begin; row < some.end; ++row) format(row, text);
        pieces[piece] = std::move(text);
      });
    });
    const Strings text = to_root.send_strings([&](Index piece) { return std::string_view(pieces[piece]); });
    comm.on_root([&] { sink({text.bytes.data(), text.bytes.size()}); });
  }
}

RowFile::RowFile(const Comm& comm, const Path& path, std::string_view header, const Partition& rows,
                 Index values_per_row, const FormatRow& format)
    : comm_(comm) {
  comm.on_root([&] { file_.emplace(path).write(header); });
  write_in_order(comm, rows, values_per_row, format, [&](std::string_view text) { file_->write(text); });
}

void RowFile::commit() {
  comm_.on_root([&] { file_->commit(); });
}

std::string_view as_cell(std::string_view text) {
  if (std::ranges::any_of(text, [](char byte) { return byte == '\t' || byte == '\r' || byte == '\n'; }))
    fail("cannot write {} in a row of text, since it holds a tab or a line break; --format hdf5 exports any id",
         quote(text));
  return text;
}

}  // namespace krein::io

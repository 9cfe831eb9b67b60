#include "io/ordered_text.hpp"

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"

namespace krein::io {
namespace {

/// A text for each thread.
using Pieces = std::vector<std::string>;

Index rows_per_round(Index values_per_row) { return divide_up(Index{1} << 20U, std::max<Index>(values_per_row, 1)); }

void format_rows(Range rows, const FormatRow& format, Pieces& pieces) {
  pieces.resize(thread_count());
  parallel_for(std::ssize(pieces), [&](Index piece, int /*thread*/) {
    std::string text = std::move(pieces[piece]);  // off the cache line that the threads share
    text.clear();
    const Range some = rows.piece(piece, std::ssize(pieces));
    for (Index row = some.begin; row < some.end; ++row) format(row, text);
    pieces[piece] = std::move(text);
  });
}

}  // namespace

void write_in_order(const Comm& comm, const Partition& rows, Index values_per_row, const FormatRow& format,
                    const TextSink& sink) {
  const Index per_round = rows_per_round(values_per_row);
  Route to_root(comm);
  to_root.plan(thread_count(), [](Index /*thread*/) { return 0; });
  Pieces pieces;
  for (Index first = 0; first < rows.total(); first += per_round) {
    const Range mine = (rows.owned() & Range{first, first + per_round}) - rows.owned().begin;
    comm.agree([&] { format_rows(mine, format, pieces); });
    const Strings text = to_root.send_strings([&](Index piece) { return std::string_view(pieces[piece]); });
    comm.on_root([&] { sink({text.bytes.data(), text.bytes.size()}); });
  }
}

/// A rank learns where its text starts once all have measured theirs. What it cannot keep until then, it formats again.
RowFile::RowFile(const Comm& comm, const Path& path, std::string_view header, const Partition& rows,
                 Index values_per_row, const FormatRow& format)
    : file_(comm, path) {
  constexpr Index kKeptBytes = Index{1} << 25U;
  const Range mine{0, rows.owned().size()};
  const Index rounds = divide_up(mine.size(), rows_per_round(values_per_row));
  std::vector<Pieces> kept;
  Pieces pieces;
  Index size = 0;
  comm.agree([&] {
    for (Index round = 0; round < rounds && !comm.is_alone(); ++round) {
      format_rows(mine.piece(round, rounds), format, pieces);
      for (const std::string& text : pieces) size += std::ssize(text);
      if (size <= kKeptBytes) kept.push_back(pieces);
    }
  });
  Index offset = std::ssize(header) + comm.offsets(size)[comm.rank()];
  comm.agree([&] {
    if (comm.is_root()) file_.write(0, header);
    for (Index round = 0; round < rounds; ++round) {
      if (round >= std::ssize(kept)) format_rows(mine.piece(round, rounds), format, pieces);
      for (const std::string& text : round < std::ssize(kept) ? kept[round] : pieces) {
        file_.write(offset, text);
        offset += std::ssize(text);
      }
    }
  });
}

}  // namespace krein::io

#include "model/sparse_input.hpp"

#include "core/passes.hpp"
#include "kernel/vectorized.hpp"

namespace krein {

/// One pass counts what dropout keeps of each row, and another lays that end to end.
void SparseInput::take(const SparseRows& features, Range range, Index rows, Index inputs, kernel::Dropout dropout) {
  places_.resize(inputs);
  by_row_.offsets.assign(rows + 1, 0);
  parallel_ranges(range.size(), [&](Range mine, int /*thread*/) {
    kernel::vectorized([&](auto loops) {
      for (Index row = mine.begin; row < mine.end; ++row) {
        const std::span<const Node> columns = features.row(range.begin + row);
        const auto kept = [=, first = dropout.rate > 0 ? dropout.counter(row) : 0](Index i) {
          return dropout.passes(first + columns[i]) ? 1 : 0;
        };
        by_row_.offsets[row + 1] = 1 + (dropout.rate > 0 ? loops.sum(std::ssize(columns), kept) : std::ssize(columns));
      }
    });
  });
  lengths_to_offsets(by_row_.offsets);
  by_row_.make_room(true);

  parallel_ranges(range.size(), [&, gain = dropout.gain(), columns = by_row_.columns.data(),
                                 values = by_row_.values.data()](Range mine, int /*thread*/) {
    for (Index row = mine.begin, at = by_row_.offsets[row]; row < mine.end; ++row) {
      for (auto [entry, end] = features.range(range.begin + row); entry < end; ++entry) {
        columns[at] = features.columns[entry];
        values[at] = gain * features.value(entry);
        at += static_cast<Index>(dropout.keeps(row, features.columns[entry]));
      }
      columns[at] = static_cast<Node>(inputs - 1);
      values[at++] = 1;
    }
  });
}

/// A counting sort, in which each thread counts and then places the entries of its own rows.
const SparseRows& SparseInput::transpose(std::span<const Node> touched, Range band) {
  const Index count = std::ssize(touched);
  cursors_.resize_aligned(thread_count(), count);
  in_shares(count, [&](Range mine, int /*share*/) {
    for (Index place = mine.begin; place < mine.end; ++place) places_[touched[place]] = static_cast<Node>(place);
    cursors_.columns(mine).fill(0);
  });
  const auto each_entry = [&](const auto& visit) {
    parallel_ranges(band.size(), [&](Range rows, int thread) {
      Node* const cursors = &cursors_(thread, 0);
      for (Index row = rows.begin; row < rows.end; ++row) {
        for (auto [entry, end] = by_row_.range(band.begin + row); entry < end; ++entry) {
          const Node place = places_[by_row_.columns[entry]];
          visit(row, entry, place, cursors[place]++);
        }
      }
    });
  };
  each_entry([](Index /*row*/, Index /*entry*/, Node /*place*/, Index /*count*/) {});
  by_input_.offsets.resize(count + 1);
  in_shares(count, [&](Range mine, int /*share*/) {
    Index* const totals = by_input_.offsets.data() + 1;
    std::fill(totals + mine.begin, totals + mine.end, 0);
    for (Index thread = 0; thread < cursors_.rows; ++thread) {
      for (Index place = mine.begin; place < mine.end; ++place)
        totals[place] += std::exchange(cursors_(thread, place), static_cast<Node>(totals[place]));
    }
  });
  lengths_to_offsets(by_input_.offsets);
  by_input_.make_room(true);
  each_entry([&](Index row, Index entry, Node place, Index earlier) {
    const Index to = by_input_.offsets[place] + earlier;
    // The rows are too many streams for the processor to foresee.
    __builtin_prefetch(by_input_.columns.data() + to + 16, 1);
    __builtin_prefetch(by_input_.values.data() + to + 16, 1);
    by_input_.columns[to] = static_cast<Node>(row);
    by_input_.values[to] = by_row_.values[entry];
  });
  return by_input_;
}

}  // namespace krein

#include "model/sparse_input.hpp"

#include "core/parallel.hpp"

namespace krein {

void SparseInput::take(const SparseRows& features, Range range, Index rows, Index inputs, kernel::Dropout dropout) {
  places_.resize(inputs);
  by_row_.columns.resize(features.offsets[range.end] - features.offsets[range.begin] + range.size());
  by_row_.values.resize(by_row_.columns.size());
  by_row_.offsets.assign(1, 0);
  const float gain = dropout.gain();
  Index kept = 0;
  for (Index row = 0; row < range.size(); ++row) {
    const auto [begin, end] = features.range(range.begin + row);
    for (Index entry = begin; entry < end; ++entry) {
      by_row_.columns[kept] = features.columns[entry];
      by_row_.values[kept] = gain * features.value(entry);
      kept += static_cast<Index>(dropout.keeps(row, features.columns[entry]));
    }
    by_row_.columns[kept] = static_cast<Node>(inputs - 1);
    by_row_.values[kept] = 1;
    by_row_.offsets.push_back(++kept);
  }
  by_row_.offsets.resize(rows + 1, kept);
  by_row_.columns.resize(kept);
  by_row_.values.resize(kept);
}

/// A counting sort, in which each thread counts and then places the entries of its own rows.
const SparseRows& SparseInput::transpose(std::span<const Node> touched) {
  for (Node place = 0; place < touched.size(); ++place) places_[touched[place]] = place;
  const auto each_entry = [&](const auto& visit) {
    parallel_ranges(by_row_.rows(), [&](Range rows, int thread) {
      Index* const cursors = &cursors_(thread, 0);
      for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index entry = by_row_.offsets[row], end = by_row_.offsets[row + 1]; entry < end; ++entry)
          visit(row, entry, cursors[places_[by_row_.columns[entry]]]++);
      }
    });
  };
  cursors_.resize_aligned(thread_count(), std::ssize(touched));
  cursors_.fill(0);
  each_entry([](Index /*row*/, Index /*entry*/, Index /*count*/) {});
  by_input_.offsets.assign(1, 0);
  for (Index input = 0, total = 0; input < cursors_.cols; ++input) {
    for (Index thread = 0; thread < cursors_.rows; ++thread) total += std::exchange(cursors_(thread, input), total);
    by_input_.offsets.push_back(total);
  }
  by_input_.columns.resize(by_row_.entries());
  by_input_.values.resize(by_row_.entries());
  each_entry([&](Index row, Index entry, Index to) {
    by_input_.columns[to] = static_cast<Node>(row);
    by_input_.values[to] = by_row_.values[entry];
  });
  return by_input_;
}

}  // namespace krein

#include "model/neighborhood.hpp"

#include <numeric>

#include "core/random.hpp"

namespace krein {

void sample_neighbors(const SparseRows& whole, Index most, std::uint64_t key, SparseRows& sampled) {
  sampled.offsets.resize(whole.rows() + 1);
  each_item(whole.rows(), [&](Index row) { sampled.offsets[row + 1] = std::min(whole.degree(row), most + 1); });
  lengths_to_offsets(sampled.offsets);
  sampled.make_room(true);
  each_item(whole.rows(), [&](Index row) {
    const Range from = whole.range(row);
    const Range to = sampled.range(row);
    const Index kept = from.size() == to.size() ? to.size() : 1;
    std::copy_n(&whole.columns[from.begin], kept, &sampled.columns[to.begin]);
    std::copy_n(&whole.values[from.begin], kept, &sampled.values[to.begin]);
    if (kept == to.size()) return;

    const double share = (whole.row_sum(row) - whole.values[from.begin]) / static_cast<double>(most);
    double ahead = share * Random(key, whole.columns[from.begin]).uniform();  // to the next draw
    for (Index at = to.begin + 1, entry = from.begin + 1; at < to.end; ++at, ahead += share) {
      for (; entry + 1 < from.end && ahead >= whole.values[entry]; ++entry) ahead -= whole.values[entry];
      sampled.columns[at] = whole.columns[entry];
      sampled.values[at] = static_cast<float>(share);
    }
  });
}

void Neighborhood::find(SparseRows& filter) {
  meet(filter);
  unite();
  transpose(filter);
}

/// Each thread numbers and counts the nodes of its own rows.
void Neighborhood::meet(SparseRows& filter) {
  first_met_.assign(std::min<Index>(thread_count(), filter.rows()) + 1, 0);
  parallel_ranges(filter.rows(), [&](Range rows, int thread) {
    const std::span<Node> columns(filter.columns.data() + filter.offsets[rows.begin],
                                  filter.columns.data() + filter.offsets[rows.end]);
    auto& [groups, entries] = bands_[thread];
    groups.reset(std::ssize(columns));
    for (Index i = 0; i < std::ssize(columns); ++i) columns[i] = static_cast<Node>(groups.add(columns[i], i));
    entries.assign(groups.size(), 0);
    for (const Node group : columns) ++entries[group];
    first_met_[thread + 1] = groups.size();
  });
  std::partial_sum(first_met_.begin(), first_met_.end(), first_met_.begin());
  met_.resize(first_met_.back());
  each_in_runs(first_met_, [&](int thread, Index at) {
    const Index group = at - first_met_[thread];
    met_[at] = {bands_[thread].groups.key(group), bands_[thread].entries[group]};
  });
}

void Neighborhood::unite() {
  distinct_.find(
      std::ssize(met_), [&](Index at) { return met_[at].node; }, 1, [](Node /*node*/, Index /*at*/) { return 0; });
  sources_.resize(distinct_.size());
  by_source_.offsets.resize(distinct_.size() + 1);
  each_item(distinct_.size(), [&](Index source) {
    sources_[source] = distinct_.key(source);
    Node entries = 0;
    distinct_.each_member(source, [&](Index at) {
      entries += std::exchange(met_[at], {static_cast<Node>(source), entries}).entries;
    });
    by_source_.offsets[source + 1] = entries;
  });
  lengths_to_offsets(by_source_.offsets);
}

void Neighborhood::transpose(SparseRows& filter) {
  by_source_.make_room(true);
  parallel_ranges(filter.rows(), [&](Range rows, int thread) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (Index entry = filter.offsets[row], end = filter.offsets[row + 1]; entry < end; ++entry) {
        Met& met = met_[first_met_[thread] + filter.columns[entry]];
        const Index to = by_source_.offsets[met.node] + met.entries++;
        by_source_.columns[to] = static_cast<Node>(row);
        by_source_.values[to] = filter.values[entry];
        filter.columns[entry] = met.node;
      }
    }
  });
}

}  // namespace krein

#include "comm/route.hpp"

#include <numeric>

namespace krein {

void Route::plan_from_ranks() {
  const int ranks = comm_.size();
  std::ranges::fill(sent_, 0);
  for (const Index rank : places_) ++sent_[rank];
  comm_.all_to_all(std::span(sent_).first(ranks), std::span(arrived_).first(ranks));
  std::exclusive_scan(arrived_.begin(), arrived_.end(), arrived_.begin(), Index{0});
  // Filling each group from its end leaves `sent_` at the starts.
  std::inclusive_scan(sent_.begin(), sent_.end(), sent_.begin());
  for (Index i = std::ssize(places_) - 1; i >= 0; --i) places_[i] = --sent_[places_[i]];
}

void Route::move_offsets(const Buffer<Index>& out, const Offsets& to, Buffer<Index>& in, const Offsets& from) const {
  lengths_.resize(out.size());
  std::adjacent_difference(out.begin(), out.end(), lengths_.begin());
  in.assign(from.back() + 1, 0);
  move<Index>(std::span(lengths_).subspan(1), to, std::span(in).subspan(1), from, 1);
  std::inclusive_scan(in.begin(), in.end(), in.begin());
  entries_to_.resize(to.size());
  entries_from_.resize(from.size());
  std::ranges::transform(to, entries_to_.begin(), [&](Index row) { return out[row]; });
  std::ranges::transform(from, entries_from_.begin(), [&](Index row) { return in[row]; });
}

void Route::move(const SparseRows& out, const Offsets& to, SparseRows& in, const Offsets& from) const {
  move_offsets(out.offsets, to, in.offsets, from);
  in.columns.resize(in.entries());
  move<Node>(out.columns, entries_to_, in.columns, entries_from_, 1);
  in.values.clear();
  if (!comm_.any(!out.values.empty())) return;
  const Buffer<float> ones(out.values.empty() ? out.entries() : 0, 1.0F);
  in.values.resize(in.entries());
  move<float>(out.values.empty() ? ones : out.values, entries_to_, in.values, entries_from_, 1);
}

void Route::move(const Strings& out, const Offsets& to, Strings& in, const Offsets& from) const {
  move_offsets(out.offsets, to, in.offsets, from);
  in.bytes.resize(in.offsets.back());
  move<char>(out.bytes, entries_to_, in.bytes, entries_from_, 1);
}

}  // namespace krein

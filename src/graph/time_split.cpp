#include "graph/time_split.hpp"

#include <bit>
#include <cmath>

#include "core/error.hpp"

namespace krein {

TimeCuts cut_by_age(const Comm& comm, std::span<const float> ages, double valid, double test) {
  const auto count_up_to = [&](float cut) {
    return comm.sum<Index>(std::ranges::count_if(ages, [cut](float age) { return age <= cut; }));
  };
  // The age of the `place`-th youngest edge, by bisection over the bits, whose order is that of the numbers.
  const auto age_at = [&](Index place) {
    Range bits{0, std::bit_cast<std::int32_t>(INFINITY)};
    const auto as_age = [](Index value) { return std::bit_cast<float>(static_cast<std::int32_t>(value)); };
    while (bits.size() > 0) {
      const Index middle = bits.begin + (bits.size() / 2);
      bits = count_up_to(as_age(middle)) >= place ? Range{bits.begin, middle} : Range{middle + 1, bits.end};
    }
    return as_age(bits.begin);
  };
  const auto just_below = [](float age) { return std::nextafter(age, -1.0F); };
  const Index total = comm.sum(std::ssize(ages));
  const float oldest = age_at(total);
  // The cut after `previous`, which must stay below `limit`.
  const auto next_cut = [&](float previous, double share, float limit) {
    const Index before = count_up_to(previous);
    const Index wanted = std::min(total, before + std::max<Index>(1, std::lround(share * static_cast<double>(total))));
    const float age = age_at(wanted);
    const Index fewer = count_up_to(just_below(age));
    const bool rounds_down = fewer > before && wanted - fewer < count_up_to(age) - wanted;
    const float cut = std::min(rounds_down ? just_below(age) : age, just_below(limit));
    if (count_up_to(cut) <= before)
      fail("the edges have too few distinct times for split.kind=time to hold some out; use split.kind=edges");
    return cut;
  };
  TimeCuts cuts;
  if (test > 0) cuts.test = next_cut(-1, test, valid > 0 ? age_at(count_up_to(just_below(oldest))) : oldest);
  cuts.valid = valid > 0 ? next_cut(cuts.test, valid, oldest) : cuts.test;
  return cuts;
}

SparseRows ages_of(const SparseRows& edges, const Dataset& dataset, float hidden) {
  const SparseRows& known = dataset.ages;
  SparseRows ages{edges.offsets, edges.columns, Buffer<float>(edges.entries(), 0)};
  for (Index row = 0; row < edges.rows(); ++row) {
    auto [at, end] = known.range(row);
    for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry) {
      while (at < end && known.columns[at] < edges.columns[entry]) ++at;
      if (at == end || known.columns[at] != edges.columns[entry]) continue;
      ages.values[entry] = known.values[at] <= hidden ? dataset.first_ages.values[at] : known.values[at];
    }
  }
  return ages;
}

}  // namespace krein

#include "kernel/select.hpp"

#include <limits>

#define HWY_TARGET_INCLUDE "kernel/select.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

template <class T, class Lanes>
HWY_INLINE Vector<T> load_scores(Lanes lanes, const T* from) {
  return lanes.or_else(lanes.load(from), std::numeric_limits<T>::quiet_NaN());
}

template <class T>
Index Find(std::span<const T> scores, T bar) {
  Index at = 0;
  for (; at + kLanes<T> <= std::ssize(scores); at += kLanes<T>) {
    const auto found = hn::FindFirstTrue(Tag<T>(), hn::Ge(Whole<T>().load(&scores[at]), splat(bar)));
    if (found >= 0) return at + found;
  }
  while (at < std::ssize(scores) && !(scores[at] >= bar)) ++at;
  return at;
}

/// Past so many bars, a binary search for each score is quicker than a pass for each bar.
constexpr Index kMostPasses = 512;

template <class T>
void search(std::span<const T> scores, std::span<const T> bars, Tally* tallies) {
  for (const T score : scores) {
    if (!(score >= bars[0])) continue;
    const auto reached = std::ranges::upper_bound(bars, score);
    const auto passed = reached[-1] < score ? reached : std::lower_bound(bars.begin(), reached, score);
    ++tallies[reached - bars.begin() - 1].at_least;
    if (passed != bars.begin()) ++tallies[passed - bars.begin() - 1].above;
  }
}

/// Each pass counts against one bar and keeps only the scores that reach it. Few reach even the lowest bar of a good
/// model, so the passes shrink fast.
template <class T>
void Count(std::span<T> scores, std::span<const T> bars, Tally* tallies) {
  if (std::ssize(bars) > kMostPasses) return search<T>(scores, bars, tallies);
  const Tag<T> tag;
  Index left = std::ssize(scores);
  for (Index b = 0; b < std::ssize(bars) && left > 0; ++b) {
    const auto bar = splat(bars[b]);
    // Dropping costs more than counting, so after the first pass it is done only now and then.
    const bool drops = b % 16 == 0;
    Tally found;
    for_lanes<T>(left, [&](Index i, auto lanes) HWY_ATTR {
      const auto some = load_scores(lanes, &scores[i]);
      const auto reach = hn::Ge(some, bar);
      if (drops) lanes.store(hn::Compress(some, reach), &scores[found.at_least]);
      found.above += static_cast<Index>(hn::CountTrue(tag, hn::Gt(some, bar)));
      found.at_least += static_cast<Index>(hn::CountTrue(tag, reach));
    });
    if (drops) left = found.at_least;
    tallies[b] += found;
    if (b > 0) tallies[b - 1] += {-found.above, -found.at_least};
  }
}

constexpr auto& FindFloat = Find<float>;
constexpr auto& FindDouble = Find<double>;
constexpr auto& CountFloat = Count<float>;
constexpr auto& CountDouble = Count<double>;

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(FindFloat);
HWY_EXPORT(FindDouble);
HWY_EXPORT(CountFloat);
HWY_EXPORT(CountDouble);

Index find_at_least(std::span<const float> scores, float bar) { return HWY_DYNAMIC_DISPATCH(FindFloat)(scores, bar); }
Index find_at_least(std::span<const double> scores, double bar) {
  return HWY_DYNAMIC_DISPATCH(FindDouble)(scores, bar);
}
void tally(std::span<float> scores, std::span<const float> bars, Tally* tallies) {
  HWY_DYNAMIC_DISPATCH(CountFloat)(scores, bars, tallies);
}
void tally(std::span<double> scores, std::span<const double> bars, Tally* tallies) {
  HWY_DYNAMIC_DISPATCH(CountDouble)(scores, bars, tallies);
}

}  // namespace krein::kernel
#endif

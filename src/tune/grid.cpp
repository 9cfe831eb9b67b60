#include "tune/grid.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "plan/compatibility.hpp"

namespace krein::tune {

using config::Assignment;

Grid::Grid(std::vector<Assignment> assignments) : base_(std::move(assignments)) {
  for (Assignment axis : base_) {
    // A later list replaces an earlier one, and a plain `--set` pins a key that the file would vary.
    const bool is_list = axis.key.starts_with(config::kTuneSection);
    if (is_list) axis.key.erase(0, config::kTuneSection.size());
    Axes& axes = axis.key == "seed" || axis.key == "split.file" ? repeats_ : choices_;
    if (is_list || axis.origin.starts_with("--"))
      std::erase_if(axes, [&](const Assignment& earlier) { return earlier.key == axis.key; });
    if (!is_list) continue;
    if (axis.items.empty() || std::set(axis.items.begin(), axis.items.end()).size() < axis.items.size())
      fail("{}: tune.{} needs a list of one or more different values", axis.origin, axis.key);
    if (axis.key == "validate.metric" || axis.key == "threads" || axis.key == "device")
      fail("{}: {} must be the same for all runs, so it cannot be tuned", axis.origin, axis.key);
    axes.push_back(std::move(axis));
  }
  if (choices_.empty() && repeats_.empty()) fail("nothing to tune; list values, as in --set 'tune.model.dim=[16, 64]'");
  if (points() * repeats() > kMaxRuns) fail("the grid has more than the limit of {} runs", kMaxRuns);
  std::stable_partition(choices_.begin(), choices_.end(),
                        [](const Assignment& axis) { return axis.key.starts_with("data."); });
  for (Index run = 0; run < points() * repeats(); ++run) check_compatibility(trial(run / repeats(), run % repeats()));
}

Index Grid::combinations(const Axes& axes) {
  Index count = 1;
  for (const Assignment& axis : axes) count = std::min(count * std::ssize(axis.items), kMaxRuns + 1);
  return count;
}

std::vector<Assignment> Grid::combination(const Axes& axes, Index index) {
  std::vector<Assignment> values = axes;
  for (size_t i = axes.size(); i-- > 0; index /= std::ssize(axes[i].items))
    values[i].items = {axes[i].items[index % std::ssize(axes[i].items)]};
  return values;
}

Settings Grid::with(const std::vector<Assignment>& first, const std::vector<Assignment>& second) const {
  std::vector<Assignment> all = base_;
  all.insert(all.end(), first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  return config::make_settings(all);
}

Settings Grid::settings(Index point) const { return with(this->point(point), {}); }

Settings Grid::trial(Index point, Index repeat) const {
  Settings settings = with(this->point(point), this->repeat(repeat));
  SplitSettings& split = settings.split;
  if (split.kind.is("none") || split.valid.is(0)) fail("tune chooses on validation, and this split holds none out");
  if (!split.kind.is_set() && !split.test.is_set() && split.file.empty()) split.valid.otherwise(0.1);
  split.rejoin.otherwise(false);
  settings.validate.queries.otherwise(5000);
  return settings;
}

}  // namespace krein::tune

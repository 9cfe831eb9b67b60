#include "train/progress_display.hpp"

#include <fmt/ranges.h>

#include "core/log.hpp"

namespace krein {

ProgressDisplay::ProgressDisplay(const Plan& plan, const Progress& progress)
    : plan_(plan), progress_(progress), first_step_(progress.step) {}

std::string ProgressDisplay::pace() const {
  const SamplerSpec& sampler = plan_.towers.front().sampler;
  const double steps_per_second = static_cast<double>(progress_.step - first_step_) / since_start_.seconds();
  return fmt::format("{} {}/s, {} left",
                     format_count(static_cast<Index>(steps_per_second * static_cast<double>(sampler.batch))),
                     sampler.walks() ? "walks" : "edges",
                     format_seconds(static_cast<double>(progress_.schedule.end - progress_.step) / steps_per_second));
}

void ProgressDisplay::after_step() {
  if (since_shown_.seconds() < 0.2) return;
  since_shown_.lap();
  log_status(pace(), progress_.step, progress_.schedule.end);
}

void ProgressDisplay::show(const StepReport& report) {
  const std::string& metric = plan_.validation.metric;
  const std::string valid = !report.valid.values.contains(metric)
                                ? ""
                                : fmt::format("  valid {} {:.4g}{}", metric, report.valid.values.at(metric),
                                              report.valid.sampled ? " (sampled)" : "");
  note("step {} of {}  loss {:.4f}{}  {}", format_count(report.step), format_count(progress_.schedule.end), report.loss,
       valid, pace());
}

}  // namespace krein

#include "train/loop.hpp"

#include "core/log.hpp"
#include "core/surroundings.hpp"
#include "train/progress_display.hpp"

namespace krein {
namespace {

/// Five minutes, or as long as keeps saving to a hundredth of the time.
double interval(const CheckpointSchedule& schedule, double last_save_seconds) {
  return schedule.seconds.value_or(std::max(300.0, 100 * last_save_seconds));
}

}  // namespace

double run_steps(const Plan& plan, Trainer& trainer, Journal& journal) {
  const Progress& progress = trainer.progress();
  ProgressDisplay display(plan, progress);
  Stopwatch since_saved;
  double save_seconds = 0;
  double all_save_seconds = 0;
  while (!trainer.is_done()) {
    Votes& votes = trainer.votes();
    votes = {since_saved.seconds() >= interval(plan.checkpoints, save_seconds), is_asked_to_stop()};
    const std::optional<StepReport> report = trainer.advance();
    display.after_step();
    if (report) {
      display.show(*report);
      journal.log(*report);
    }
    const bool is_due = plan.checkpoints.steps > 0 && progress.step % plan.checkpoints.steps == 0;
    if (!votes.stop && (trainer.is_done() || !(votes.save || is_due))) continue;

    since_saved.lap();
    journal.save_checkpoint(trainer);
    save_seconds = since_saved.lap();
    all_save_seconds += save_seconds;
    if (!votes.stop) continue;
    throw Stopped(fmt::format("stopped at step {} of {}{}", format_count(progress.step),
                              format_count(progress.schedule.end),
                              journal.has_folder() ? " and saved; the same command resumes" : ""));
  }
  return all_save_seconds;
}

}  // namespace krein

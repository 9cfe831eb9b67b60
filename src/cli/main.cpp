#include <cstdlib>
#include <exception>
#include <new>

#include "cli/program.hpp"
#include "cli/signals.hpp"
#include "comm/job.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "train/stop.hpp"

namespace {

using namespace krein;

void add_commands(const cli::Command& program) {
  cli::add_train(program);
  cli::add_tune(program);
  cli::add_evaluate(program);
  cli::add_neighbors(program);
  cli::add_score(program);
  cli::add_embed(program);
  cli::add_export(program);
  cli::add_inspect(program);
  cli::add_propagate(program);
  cli::add_convert(program);
  cli::add_dataset(program);
  cli::add_report(program);
  cli::add_settings(program);
}

}  // namespace

int main(int argc, char** argv) {
  cli::handle_signals();
  const Job job;
  try {
    job.require_joined();
    set_thread_count(available_cores(job.comm()));
    cli::run_program(job.comm(), argc, argv, add_commands);
    return EXIT_SUCCESS;
  } catch (const Stopped& stop) {
    note("{}", stop.what());
    return cli::kStoppedStatus;
  } catch (const std::bad_alloc&) {
    job.report_failure("out of memory; spread the job over more hosts", EXIT_FAILURE);
  } catch (const std::exception& error) {
    job.report_failure(error.what(), EXIT_FAILURE);
  }
  return EXIT_FAILURE;
}

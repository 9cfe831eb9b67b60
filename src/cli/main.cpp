#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include "cli/console.hpp"
#include "cli/program.hpp"
#include "comm/job.hpp"

int main(int argc, char** argv) {
  using namespace krein;
  cli::handle_signals();
  cli::write_in_bulk();
  const Job job;
  const Context context = cli::console_context(job.comm());
  // Also takes a status off the line.
  const auto end_status = [&] { context.observer->progress(0, 0, ""); };
  try {
    job.require_joined();
    cli::run_program(context, argc, argv, [](const cli::Command& program) {
      cli::add_training(program);
      cli::add_queries(program);
      cli::add_graph_verbs(program);
      cli::add_report(program);
    });
    return EXIT_SUCCESS;
  } catch (const Stopped& stop) {
    // srun ends the other ranks when the first exits with this status, and would then report theirs.
    std::signal(SIGTERM, SIG_IGN);
    cli::say(context, stop.what());
    return cli::kStoppedStatus;
  } catch (const std::bad_alloc&) {
    end_status();
    job.report_failure("out of memory; spread the job over more hosts", EXIT_FAILURE);
  } catch (const std::exception& error) {
    end_status();
    job.report_failure(error.what(), EXIT_FAILURE);
  }
  return EXIT_FAILURE;
}

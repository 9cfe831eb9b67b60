#include "comm/launcher.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "core/error.hpp"

namespace krein::launcher {
namespace {

bool has(const char* name) { return std::getenv(name) != nullptr; }
long number(const char* name) { return has(name) ? std::strtol(std::getenv(name), nullptr, 10) : 0; }

/// Open MPI's `mpirun`, or MPICH's.
bool under_mpirun() { return has("OMPI_COMM_WORLD_SIZE") || has("MPI_LOCALNRANKS"); }

/// A command typed into `srun --pty bash` inherits the variables of a task, but the other tasks do not run it. The
/// tasks of an `srun` that is typed there have no terminal.
bool typed_into_a_task() {
  if (!has("SLURM_PTY_PORT") || number("SLURM_TASK_PID") == getpid()) return false;
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
  return terminal >= 0 && close(terminal) == 0;
}

}  // namespace

bool started_a_rank() { return under_mpirun() || ((has("PMIX_RANK") || has("PMI_RANK")) && !typed_into_a_task()); }

void require_single_copy() {
  if (!under_mpirun() && typed_into_a_task()) return;
  const char* name = has("OMPI_COMM_WORLD_SIZE") ? "OMPI_COMM_WORLD_SIZE"
                     : has("PMI_SIZE")           ? "PMI_SIZE"
                                                 : "SLURM_STEP_NUM_TASKS";
  if (number(name) <= 1) return;
  fail(
      "the launcher started {} copies ({}) but MPI did not join them; use the mpirun of the MPI that Krein was built "
      "with, or srun with --mpi=pmix for Open MPI and --mpi=pmi2 for MPICH",
      number(name), name);
}

bool bound_unasked() {
  if (!has("OMPI_MCA_orte_bound_at_launch") || number("OMPI_COMM_WORLD_SIZE") > 2) return false;
  // Each option of `mpirun` that places or binds ranks leaves a variable of one of these families.
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (text.find("oversubscribe=") != std::string_view::npos) continue;
    for (const char* family : {"OMPI_MCA_hwloc_", "OMPI_MCA_rmaps_", "OMPI_MCA_orte_rankfile"}) {
      if (text.starts_with(family)) return false;
    }
  }
  // More than the hardware threads of one core is the work of `numactl` or the like.
  cpu_set_t mine;
  return sched_getaffinity(0, sizeof mine, &mine) == 0 && CPU_COUNT(&mine) <= 2;
}

}  // namespace krein::launcher

#include "core/cores.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <vector>

namespace krein {

void undo_openmp_binding() {
  static std::atomic<bool> is_undone = false;
  if (is_undone || is_undone.exchange(true)) return;
  cpu_set_t all;
  CPU_ZERO(&all);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &all);
  }
  if (CPU_COUNT(&all) > 0) sched_setaffinity(0, sizeof all, &all);
}

void take_parents_cores() {
  cpu_set_t parents;
  if (sched_getaffinity(getppid(), sizeof parents, &parents) == 0) sched_setaffinity(0, sizeof parents, &parents);
}

}  // namespace krein

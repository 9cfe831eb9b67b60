#pragma once

namespace krein {

/// Under OMP_PROC_BIND or OMP_PLACES, OpenMP's runtime pins the first thread to one place as it loads, and every thread
/// started from there would share that place. The first call gives its thread all the places back.
void undo_openmp_binding();

/// Lets the calling thread, and those that it starts, run wherever the parent process may.
void take_parents_cores();

}  // namespace krein

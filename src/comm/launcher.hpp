#pragma once

// What the environment says of how this process was started.
namespace krein::launcher {

/// Whether it is a rank, so that MPI must start.
bool started_a_rank();

/// Fails if a launcher started several copies. For a process that MPI has left alone.
void require_single_copy();

/// Whether Open MPI has bound it to one core only because it does so to one or two ranks unless told otherwise.
bool bound_unasked();

}  // namespace krein::launcher

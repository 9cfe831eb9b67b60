#pragma once

#include "krein/krein.hpp"

namespace krein::cli {

/// EX_TEMPFAIL: the run is saved, and the same command continues it.
inline constexpr int kStoppedStatus = 75;

/// SIGUSR1 asks training to save and stop, whenever it comes. SIGTERM and Ctrl-C do so while there is something to
/// save, and otherwise end the process as usual; so does a second Ctrl-C.
void handle_signals();

/// mpirun gives a rank a pseudo-terminal for standard output, with output processing on but nothing to translate. The
/// kernel then passes on one line at a time, so this turns it off. No byte changes, and a real terminal is left alone.
void write_in_bulk();

/// Logs to standard error, with a bar on a terminal and plain lines in a batch log, and stops on those signals.
Context console_context(const Comm& comm);

}  // namespace krein::cli

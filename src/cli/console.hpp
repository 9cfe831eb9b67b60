#pragma once

#include "krein/krein.hpp"

namespace krein::cli {

/// EX_TEMPFAIL: the run is saved, and the same command continues it.
inline constexpr int kStoppedStatus = 75;

/// SIGUSR1 asks training to save and stop, whenever it comes. SIGTERM and Ctrl-C do so while there is something to
/// save, and otherwise end the process as usual; so does a second Ctrl-C.
void handle_signals();

/// Logs to standard error, with a bar on a terminal and plain lines in a batch log, and stops on those signals.
Context console_context(const Comm& comm);

}  // namespace krein::cli

#include "cli/signals.hpp"

#include <csignal>

#include "train/stop.hpp"

namespace krein::cli {
namespace {

void on_signal(int number) {
  request_stop();
  if (number == SIGINT) std::signal(number, SIG_DFL);
  if (number == SIGUSR1 || UnsavedWork::exists()) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void handle_signals() {
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) std::signal(number, on_signal);
  // A file past `ulimit -f` then fails as on a full disk, with a message.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace krein::cli

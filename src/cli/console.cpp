#include "cli/console.hpp"

#include <termios.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "core/log.hpp"
#include "core/stopwatch.hpp"

namespace krein::cli {
namespace {

std::atomic<bool> is_asked_to_stop = false;
std::atomic<bool> has_unsaved_steps = false;

void on_signal(int number) {
  is_asked_to_stop = true;
  if (number == SIGINT) std::signal(number, SIG_DFL);
  if (number == SIGUSR1 || has_unsaved_steps) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

bool is_watched() {
  if (isatty(STDERR_FILENO) != 0) return true;
  // mpirun gives a rank a pipe for standard error and forwards it to its own, which is the one that counts.
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return false;
  std::array<char, 64> target{};
  const ssize_t length = readlink(fmt::format("/proc/{}/fd/2", getppid()).c_str(), target.data(), target.size());
  const std::string_view device(target.data(), length < 0 ? 0 : length);
  return device.starts_with("/dev/pts/") || device.starts_with("/dev/tty");
}

class Console final : public Observer {
 public:
  void message(std::string_view line) override { write(line, false); }

  void progress(Index done, Index total, std::string_view status) override {
    constexpr Index kWidth = 24;
    if (total == 0) {
      if (is_watched_) write(status, true);
    } else if (is_watched_) {
      write(fmt::format("[{:-<{}}] {:3}%  {}", std::string(kWidth * done / total, '#'), kWidth, 100 * done / total,
                        status),
            true);
    } else if (since_written_.seconds() >= 60) {
      message(fmt::format("step {} of {}  {}", format_count(done), format_count(total), status));
    }
  }

  void unsaved(bool exists) override { has_unsaved_steps = exists; }

 private:
  void write(std::string_view line, bool is_status) {
    const std::string text = fmt::format("{}{}{}", status_drawn_ ? "\r\033[K" : "", line, is_status ? "" : "\n");
    std::fwrite(text.data(), 1, text.size(), stderr);
    status_drawn_ = is_status;
    since_written_.lap();
  }

  bool is_watched_ = is_watched();
  bool status_drawn_ = false;
  Stopwatch since_written_;
};

}  // namespace

void write_in_bulk() {
  termios mode{};
  if (tcgetattr(STDOUT_FILENO, &mode) != 0 || mode.c_oflag != OPOST) return;
  mode.c_oflag = 0;
  tcsetattr(STDOUT_FILENO, TCSANOW, &mode);
}

void handle_signals() {
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) std::signal(number, on_signal);
  // A file past `ulimit -f` then fails as on a full disk, with a message.
  std::signal(SIGXFSZ, SIG_IGN);
}

Context console_context(const Comm& comm) {
  return {.comm = Communicator(comm), .observer = std::make_shared<Console>(), .stop = [] {
            return is_asked_to_stop && has_unsaved_steps;
          }};
}

}  // namespace krein::cli

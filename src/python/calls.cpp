#include "python/calls.hpp"

#include <chrono>
#include <exception>

#include "python/text.hpp"

namespace nb = nanobind;

namespace krein::python {
namespace {

using Clock = std::chrono::steady_clock;

/// Taking the GIL from a busy thread costs 5 ms.
constexpr std::chrono::milliseconds kBetweenChecks(100);

struct CallState {
  std::exception_ptr raised;
  Clock::time_point checked = Clock::now();
};

/// None on the library's own threads.
thread_local CallState* current = nullptr;

void with_python(const std::function<void()>& work) {
  const nb::gil_scoped_acquire gil;
  try {
    work();
  } catch (nb::python_error& error) {
    if (current == nullptr) error.discard_as_unraisable("krein");
    if (current != nullptr && !current->raised) current->raised = std::current_exception();
  }
}

bool must_stop() {
  if (current == nullptr) return false;
  if (Clock::now() - current->checked > kBetweenChecks) {
    with_python([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    current->checked = Clock::now();
  }
  return current->raised != nullptr;
}

/// It is dropped by Python's objects, under the GIL.
class Callbacks final : public Observer {
 public:
  Callbacks(nb::object message, nb::object progress) : message_(std::move(message)), progress_(std::move(progress)) {}

  void message(std::string_view line) override {
    with_python([&] { message_(to_python(line, "backslashreplace")); });
  }

  void progress(std::int64_t done, std::int64_t total, std::string_view status) override {
    with_python([&] { progress_(done, total, to_python(status, "backslashreplace")); });
  }

 private:
  nb::object message_;
  nb::object progress_;
};

}  // namespace

Context make_context(std::optional<int> comm, nb::object message, nb::object progress) {
  return {.comm = comm ? released([&] { return Communicator::from_fortran(*comm); }) : Communicator(),
          .observer = std::make_shared<Callbacks>(std::move(message), std::move(progress)),
          .stop = must_stop};
}

void run_released(const std::function<void()>& call) {
  CallState mine;
  CallState* const outer = std::exchange(current, &mine);
  std::exception_ptr failure;
  std::string stop;
  try {
    const nb::gil_scoped_release free;
    call();
  } catch (const std::exception& error) {
    failure = std::current_exception();
    stop = error.what();
  }
  current = outer;
  try {
    if (mine.raised) std::rethrow_exception(mine.raised);
  } catch (const nb::python_error& error) {
    if (failure) error.value().attr("add_note")(to_python(stop, "backslashreplace"));
    throw;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace krein::python

#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>

#include "krein/krein.hpp"

namespace krein::python {

/// A context that reports to these two functions, and stops once Python has an exception to raise: that of a signal
/// handler, as after Ctrl-C, or of one of the functions. `comm` is a communicator's Fortran handle.
Context make_context(std::optional<int> comm, nanobind::object message, nanobind::object progress);

/// Runs a call of the library without the GIL, and then raises that exception if there is one.
void run_released(const std::function<void()>& call);

template <class Call>
auto released(const Call& call) {
  std::optional<decltype(call())> result;
  run_released([&] { result.emplace(call()); });
  return std::move(*result);
}

}  // namespace krein::python

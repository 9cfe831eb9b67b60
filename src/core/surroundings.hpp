#pragma once

#include <functional>
#include <utility>

#include "krein/observer.hpp"

namespace krein {

/// What a call of the library works with. Each thread has its own, and lends it to the threads that share its work.
struct Surroundings {
  int threads = 1;
  Observer* observer = nullptr;
  bool speaks = false;                          ///< whether this is the rank whose log the observer hears
  const std::function<bool()>* stop = nullptr;  ///< whether to stop
};

Surroundings& surroundings();

/// Gives the thread these surroundings until the end of its scope.
class Within {
 public:
  explicit Within(const Surroundings& inner) : outer_(std::exchange(surroundings(), inner)) {}
  Within(const Within&) = delete;
  Within& operator=(const Within&) = delete;
  ~Within() { surroundings() = outer_; }

 private:
  Surroundings outer_;
};

/// Whether this rank is asked to stop. Ranks must agree on the answer before they act on it.
inline bool is_asked_to_stop() { return surroundings().stop != nullptr && (*surroundings().stop)(); }

}  // namespace krein

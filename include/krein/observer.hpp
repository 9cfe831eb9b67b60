#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace krein {
inline namespace v1 {

/// Hears how a call is getting on, on the first rank only. It may be called from any of the call's threads.
class Observer {
 public:
  virtual ~Observer() = default;

  /// A line of the log: how a file was read, what was chosen, a validation's figure.
  virtual void message(std::string_view /*line*/) {}

  /// A status that the next one replaces. `total` is 0 where the amount of work is not known.
  virtual void progress(std::int64_t /*done*/, std::int64_t /*total*/, std::string_view /*status*/) {}

  /// Whether there are steps that are not yet on disk, so that ending the process would lose them. On all ranks.
  virtual void unsaved(bool /*exists*/) {}
};

/// Thrown on all ranks once a call has stopped on request; training has then saved, if it has a folder. It is no
/// `Error`, since nothing has failed.
struct Stopped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace v1
}  // namespace krein

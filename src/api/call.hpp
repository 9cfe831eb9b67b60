#pragma once

#include "config/config.hpp"
#include "core/surroundings.hpp"
#include "io/load.hpp"
#include "krein/krein.hpp"

namespace krein::api {

/// One call of the library: until it ends, the thread works as the context says. Making one is collective.
class Call {
 public:
  explicit Call(const Context& context);

  /// The same for a verb that reads a graph. Fails unless all ranks pass the same settings and `out`.
  Call(const Context& context, const GraphInput& graph, const Path& out);

  /// Reads the graph. `chosen` are its settings, or a variant of them, and take what the input says of itself.
  Dataset load(Settings& chosen, io::EdgeCounts* counts = nullptr) const;

  const Comm& comm;
  std::vector<config::Assignment> assignments;  ///< the context's, and then the graph's
  Settings settings;

 private:
  Within within_;
  const GraphInput* graph_ = nullptr;
};

/// Those of the file, of the overrides, and of the names of the files.
std::vector<config::Assignment> assignments_of(const GraphInput& graph);

SettingValues values_of(Settings settings);

/// Ranks that disagreed would wait for each other for ever.
void require_same(const Comm& comm, const std::string& mine, std::string_view what);

}  // namespace krein::api

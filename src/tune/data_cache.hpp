#pragma once

#include "core/settings.hpp"
#include "graph/dataset.hpp"

namespace krein::tune {

/// Keeps the last dataset that was read, for runs that differ in other settings.
class DataCache {
 public:
  /// As `io::load_dataset`. Collective.
  Dataset load(const Comm& comm, Settings& settings);

 private:
  std::string key_;
  DataSettings resolved_;
  Dataset dataset_;
};

}  // namespace krein::tune

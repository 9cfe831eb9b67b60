#pragma once

#include <memory>

#include "core/parallel.hpp"
#include "core/settings.hpp"
#include "graph/dataset.hpp"
#include "optim/update.hpp"
#include "sample/batch.hpp"
#include "support/formulas.hpp"

namespace krein::test {

using Assignments = std::vector<std::string>;

/// Splits words at spaces, and adds them.
Assignments operator+(Assignments assignments, const std::string& words);

/// Settings for a test of one stage. Besides these words, every `auto` has a plain value that no tuning changes.
Settings plain_settings(const std::string& words);

std::unique_ptr<Sampler> sampler_for(const Comm& comm, const Settings& settings, const Dataset& dataset);

Vectors tensor_named(const Tensors& tensors, const std::string& name);

/// Gives the rank this many threads until the end of its scope.
class Threads {
 public:
  explicit Threads(int count) { set_thread_count(count); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { set_thread_count(1); }
};

/// Checks that counts, summed over the ranks, could come from independent draws with these relative chances.
void check_frequencies(std::vector<double> counts, const std::vector<double>& chances);

}  // namespace krein::test

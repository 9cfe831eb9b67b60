#include "query/served.hpp"

#include "core/error.hpp"
#include "io/graph_file.hpp"
#include "run/folder.hpp"

namespace krein::query {

const KnownGraph& Served::graph() const {
  const std::scoped_lock lock(reading_);
  if (!graph_) {
    auto [dataset, held] = io::GraphFile(comm, open_run(comm, folder, &RunPaths::graph)).read_split(model.nodes);
    graph_ = {std::move(dataset), std::move(held)};
  }
  return *graph_;
}

bool Served::uses_ranker(std::string_view by) const {
  if (!by.empty() && by != "similarity" && by != "ranker") fail("--by {}: expected similarity or ranker", by);
  if (by == "ranker") fail("--by ranker: {} has no ranker", name());
  return false;
}

}  // namespace krein::query

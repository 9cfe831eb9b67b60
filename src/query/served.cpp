#include "query/served.hpp"

#include "config/config.hpp"
#include "core/error.hpp"
#include "core/footprint.hpp"
#include "eval/sketch.hpp"
#include "io/file.hpp"
#include "io/graph_file.hpp"
#include "io/shared_file.hpp"
#include "query/id_table.hpp"
#include "run/export.hpp"
#include "run/folder.hpp"
#include "run/manifest.hpp"

namespace krein::query {

namespace {

Model with_sketch(Model model) {
  model.sketch = std::make_shared<Sketch>();
  return model;
}

}  // namespace

ServedModel::ServedModel(Comm ranks, Model trained, Path its_folder, DataSettings for_lists,
                         std::optional<KnownGraph> graph)
    : comm(std::move(ranks)),
      model(with_sketch(std::move(trained))),
      folder(std::move(its_folder)),
      lists(std::move(for_lists)),
      graph_(std::move(graph)),
      id_tables_(std::make_shared<IdTables>(comm, model.nodes, bytes_of(model.outputs.flat()))) {}

const KnownGraph& ServedModel::graph() const {
  const std::scoped_lock lock(reading_);
  if (!graph_) {
    const io::GraphFile file(comm, open_run(comm, folder, &RunPaths::graph));
    auto [dataset, held] = file.read_split(model.nodes);
    if (model.keeps_features()) dataset.features = file.read_features(model.nodes.owned());
    graph_ = {std::move(dataset), std::move(held)};
  }
  return *graph_;
}

void ServedModel::save(const Path& to, std::string_view history) const {
  const RunPaths paths{to};
  const Path stored = folder.empty() ? Path() : open_run(comm, folder, &RunPaths::graph);
  comm.on_root([&] {
    if (exists(to) && !(is_directory(to) && is_empty(to))) fail("{} exists; choose a new folder", to.string());
    io::make_folder(to);
    io::write_file(paths.config(), config::to_yaml(model.settings));
    io::write_file(paths.metrics(), history);
  });
  const std::vector<WrittenFile> results{
      {paths.graph(),
       stored.empty() ? io::write_graph_file(comm, paths.graph(), graph().dataset, graph().held, model.keeps_features())
                      : io::copy_in_shares(comm, stored, paths.graph())},
      {paths.model(), save_model(comm, model, paths.model())},
      {paths.embeddings(), export_hdf5(comm, model, model.nodes, model.outputs, paths.embeddings())}};
  comm.on_root([&] { write_manifest(paths.manifest(), results); });
}

bool ServedModel::uses_ranker(std::string_view by) const {
  if (!by.empty() && by != "similarity" && by != "ranker") fail("--by {}: expected similarity or ranker", by);
  const bool has_ranker = model.plan.has_ranker && model.ranker.is_fitted();
  if (by == "ranker" && !has_ranker) fail("--by ranker: {} has no ranker", name());
  return has_ranker && by != "similarity";
}

std::shared_ptr<const Paths> ServedModel::paths() const {
  const std::scoped_lock lock(reading_);
  if (!paths_) paths_ = model.paths(comm, graph().dataset);
  return paths_;
}

const Ranking& ServedModel::ranking() const {
  const std::scoped_lock lock(reading_);
  if (ranking_) return *ranking_;
  featurizer_ = model.featurizer(comm, graph().dataset, model.outputs, paths());
  return ranking_.emplace(comm, model.ranker, *featurizer_, graph().dataset);
}

}  // namespace krein::query

#include "run/model.hpp"

#include "config/config.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/scaling_file.hpp"
#include "io/typed_file.hpp"
#include "plan/plan.hpp"
#include "rank/featurizer.hpp"
#include "run/folder.hpp"
#include "run/format.hpp"

namespace krein {
namespace {

void shift_rows(const Similarity& similarity, kernel::In mean, View<float> rows) {
  const Index width = similarity.shape.width;
  parallel_for(rows.rows, [&](Index row, int /*thread*/) {
    for (Index at = 0; at < rows.cols; at += width) similarity.centre(mean, rows.row(row).subspan(at, width));
  });
}

}  // namespace

Model::Model(const Comm& comm, Settings resolved)
    : settings(std::move(resolved)),
      plan(make_plan(settings)),
      towers(comm, plan.towers),
      similarity(towers.similarity),
      ranker(prior_of_pair_features(plan.is_typed())) {}

std::shared_ptr<const Paths> Model::paths(const Comm& comm, const Dataset& dataset) const {
  return make_paths(comm, dataset, plan.towers.front().sampler.half_life);
}

std::unique_ptr<PairFeaturizer> Model::featurizer(const Comm& comm, const Dataset& dataset, View<const float> rows,
                                                  std::shared_ptr<const Paths> known) const {
  std::vector<Index> starts;
  for (size_t tower = 0; tower < towers.all.size(); ++tower) starts.push_back(towers.columns_of(tower).begin);
  VectorFeatures vectors(comm, dataset, embedding(dataset.nodes.partition, rows), std::move(starts));
  return std::make_unique<PairFeaturizer>(comm, std::move(vectors), known ? std::move(known) : paths(comm, dataset),
                                          ranker.width());
}

void Model::centre_rows(View<float> rows) const { shift_rows(*similarity, centre.flat(), rows); }

Predictions Model::predict(View<const float> rows) const {
  Matrix<float> sources(rows.columns({0, similarity->shape.width}));
  Buffer<float> back(centre.cols);
  kernel::scale(back, -1, centre.flat());
  shift_rows(*similarity, back, sources);
  return classifier.predict(std::move(sources));
}

void Model::level_on(const Comm& comm, const Dataset& dataset) {  // NOLINT(readability-make-member-function-const)
  const Tower& tower = towers.all.front();
  if (!similarity->is_centred || !plan.protocol.measures_error || tower.spec.sampler.negatives > 0 ||
      tower.row_decay() == 0)
    return;
  double error = 0;
  in_rounds(comm, dataset, [&](Index first, const Buffer<Arc>& arcs) {
    for (const float score : score_pairs(comm, embedding(), arcs)) error += dataset.edges.value(first++) - score;
  });
  error = comm.sum(error);
  const auto half = static_cast<float>(error / real(2 * comm.sum(dataset.edges.entries())));
  for (Index row = 0; row < outputs.rows; ++row) {
    for (Index bias = tower.shape.width - 1; bias < outputs.cols; bias += tower.shape.width) outputs(row, bias) += half;
  }
}

void Model::centre_on(const Comm& comm, std::span<const Role> roles) {
  centre = Matrix<float>(1, similarity->shape.width);
  std::vector<double> sum(centre.cols, 0);
  for (Index row = 0; row < outputs.rows; ++row) {
    if (roles[row] == Role::kTrain) std::ranges::transform(sum, outputs.row(row), sum.begin(), std::plus());
  }
  comm.all_reduce(std::span(sum));
  const auto count = static_cast<double>(comm.sum<Index>(std::ranges::count(roles, Role::kTrain)));
  std::ranges::transform(sum, centre.data, [&](double total) { return static_cast<float>(total / count); });
  centre_rows(outputs);
}

Matrix<float> Model::encode(Features& features) const {
  scaling.apply(features);
  Matrix<float> rows = towers.infer(features, nullptr);
  centre_rows(rows);
  return rows;
}

io::Checksum save_model(const Comm& comm, const Model& model, const Path& path) {
  io::Hdf5Writer file(comm, path);
  write_format(file);
  file.write_text("config", config::to_yaml(model.settings));
  const DataForm& data = model.data;
  file.write_root_list<Index>("data_form", std::array<Index, 3>{data.feature_dim, data.is_sparse, data.is_weighted});
  file.write_strings("ids", model.nodes.ids);
  io::write_node_types(file, model.nodes);
  io::write_relations(file, model.relations);
  file.write_rows<float>("outputs", model.outputs);
  file.write_rows<float>("exposure", model.exposure);

  file.write_root_list<double>("eigenvalues", model.eigenvalues);
  file.write_root_rows<float>("centre", model.centre);
  model.towers.save(file);
  model.classifier.save(file);
  if (model.plan.has_ranker) model.ranker.save(file);
  io::write_scaling(file, model.scaling);
  return file.commit();
}

Model load_model(const Comm& comm, const Path& path) {
  const io::Hdf5Reader file(path);
  Model model(comm, read_settings(file, "config"));
  const Buffer<Index> form = file.read_list<Index>("data_form", {0, 3});
  model.data = {form[0], form[1] != 0, form[2] != 0};
  model.nodes.partition = Partition::even(comm, file.rows("ids"));
  model.nodes.ids = file.read_strings("ids", model.nodes.owned());
  model.nodes.types = io::read_node_types(file, model.nodes.total());
  model.relations = io::read_relations(file, model.nodes.types);
  model.towers.load(file, model.nodes.owned());
  model.eigenvalues = file.read_list<double>("eigenvalues");
  model.outputs = file.read_rows<float>("outputs", model.nodes.owned());
  model.exposure = file.read_rows<float>("exposure", model.nodes.owned());
  model.scaling = io::read_scaling(file);
  model.centre = file.read_rows<float>("centre");
  model.classifier = Classifier::load(file);
  if (model.plan.has_ranker) model.ranker.load(file);
  return model;
}

Model load_run(const Comm& comm, const Path& folder) {
  const Path path = open_run(comm, folder, &RunPaths::model);
  Model model;
  comm.agree([&] { model = load_model(comm, path); });
  model.folder = folder;
  return model;
}

}  // namespace krein

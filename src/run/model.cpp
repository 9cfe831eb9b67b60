#include "run/model.hpp"

#include "config/config.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/scaling_file.hpp"
#include "plan/plan.hpp"
#include "run/folder.hpp"

namespace krein {
namespace {

constexpr Index kFormat = 1;

std::string layer_name(size_t layer) { return fmt::format("layers/{}", layer); }

void shift_rows(const Similarity& similarity, kernel::In mean, View<float> rows) {
  const Index width = similarity.shape.width;
  parallel_for(rows.rows, [&](Index row, int /*thread*/) {
    for (Index at = 0; at < rows.cols; at += width) similarity.centre(mean, rows.row(row).subspan(at, width));
  });
}

}  // namespace

void Model::centre_rows(View<float> rows) const { shift_rows(*similarity, centre.flat(), rows); }

Predictions Model::predict(View<const float> rows) const {
  Matrix<float> sources(rows.columns({0, similarity->shape.width}));
  Buffer<float> back(centre.cols);
  kernel::scale(back, -1, centre.flat());
  shift_rows(*similarity, back, sources);
  return classifier.predict(sources);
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

Matrix<float> Model::encode(Features features) const {
  scaling.apply(features);
  Matrix<float> rows;
  krein::encode(Layers(layers.begin(), layers.end()), features, rows);
  centre_rows(rows);
  return rows;
}

void save_model(const Comm& comm, const Model& model, const Path& path) {
  io::Hdf5Writer file(comm, path);
  const auto write_once = [&](const std::string& name, View<const float> matrix) {
    file.write_rows<float>(name, matrix.slice({0, comm.is_root() ? matrix.rows : 0}));
  };
  file.write_root_list<Index>("format", std::array{kFormat});
  file.write_text("config", config::to_yaml(model.settings));
  const DataForm& data = model.data;
  file.write_root_list<Index>("data_form", std::array<Index, 3>{data.feature_dim, data.is_sparse, data.is_weighted});
  file.write_strings("ids", model.nodes.ids);
  file.write_root_list<Index>("first_target", std::array{model.nodes.targets().begin});
  file.write_rows<float>("outputs", model.outputs);
  file.write_rows<float>("exposure", model.exposure);
  file.write_root_list<float>("lambda", model.similarity->lambda);
  file.write_root_list<double>("eigenvalues", model.eigenvalues);
  write_once("centre", model.centre);
  for (size_t layer = 0; layer < model.layers.size(); ++layer) write_once(layer_name(layer), model.layers[layer]);
  if (!model.classifier.classes.empty()) {
    Strings classes;
    for (const std::string& name : model.classifier.classes) classes.push_back(name);
    file.write_strings("classifier/classes", comm.is_root() ? classes : Strings());
    file.write_root_list<Index>("classifier/multiple", std::array{Index{model.classifier.multiple}});
    write_once("classifier/weights", model.classifier.weights);
  }
  io::write_scaling(file, model.scaling);
  file.commit();
}

Model load_model(const Comm& comm, const Path& path) {
  const io::Hdf5Reader file(path);
  const auto read_whole = [&](const std::string& name) { return file.read_rows<float>(name, {0, file.rows(name)}); };
  io::require_format(file, kFormat);
  Model model;
  model.settings = config::make_settings(config::parse_yaml(file.read_text("config"), path));
  const Buffer<Index> form = file.read_list<Index>("data_form", {0, 3});
  model.data = {form[0], form[1] != 0, form[2] != 0};
  model.nodes.partition = Partition::even(comm, file.rows("ids"));
  model.nodes.ids = file.read_strings("ids", model.nodes.owned());
  model.nodes.types = NodeTypes::with_first_target(file.read_list<Index>("first_target").at(0));
  model.similarity = make_similarity(similarity_spec(model.settings.model));
  model.similarity->lambda = file.read_list<float>("lambda");
  model.eigenvalues = file.read_list<double>("eigenvalues");
  model.outputs = file.read_rows<float>("outputs", model.nodes.owned());
  model.exposure = file.read_rows<float>("exposure", model.nodes.owned());
  model.scaling = io::read_scaling(file);
  model.centre = read_whole("centre");
  if (file.has("classifier")) {
    const Strings classes = file.read_strings("classifier/classes", {0, file.rows("classifier/classes")});
    for (Index i = 0; i < classes.size(); ++i) model.classifier.classes.emplace_back(classes[i]);
    model.classifier.multiple = file.read_list<Index>("classifier/multiple").at(0) != 0;
    model.classifier.weights = read_whole("classifier/weights");
  }
  while (file.has(layer_name(model.layers.size()))) model.layers.push_back(read_whole(layer_name(model.layers.size())));
  return model;
}

Model load_run(const Comm& comm, const Path& folder) {
  const Path path = open_run(comm, folder, &RunPaths::model);
  Model model;
  comm.agree([&] { model = load_model(comm, path); });
  if (model.settings.model.encoder.is("gcn")) model.graph_file = open_run(comm, folder, &RunPaths::graph);
  return model;
}

}  // namespace krein

#include "train/pipeline.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "eval/format.hpp"
#include "eval/protocol.hpp"
#include "graph/split.hpp"
#include "io/graph_file.hpp"
#include "io/load.hpp"
#include "io/predictions.hpp"
#include "run/export.hpp"
#include "solve/solve.hpp"
#include "train/compatibility.hpp"
#include "train/defaults.hpp"
#include "train/divergence.hpp"
#include "train/progress_display.hpp"

namespace krein {
namespace {

/// One run, from the split to the files.
class Pipeline {
 public:
  Pipeline(const Comm& comm, Settings settings, Dataset dataset, const RunFolder& folder, double load_seconds)
      : comm_(comm),
        settings_(std::move(settings)),
        dataset_(std::move(dataset)),
        folder_(folder),
        load_seconds_(load_seconds) {}

  Outcome run() {
    prepare();
    settings_.takes_steps() ? take_steps() : solve();
    finish_model();
    evaluate();
    save();
    return std::move(outcome_);
  }

 private:
  double seconds() const { return load_seconds_ + watch_.seconds(); }

  void prepare() {
    choose_split(comm_, dataset_, settings_);
    if (*settings_.model.encoder != "table" && dataset_.features.dim == 0)
      fail("{} needs --features",
           settings_.takes_steps() ? "model.encoder: " + *settings_.model.encoder : "method: lpp");
    check_compatibility(settings_);
    held_ = split_dataset(comm_, settings_, dataset_);
    choose_training(comm_, dataset_, settings_);
    check_compatibility(settings_);
    outcome_.model.scaling = Scaling::fit(comm_, *settings_.data.scaling, dataset_.features, dataset_.roles);
    outcome_.model.scaling.apply(dataset_.features);
    times_["load"] = seconds();
  }

  /// Once all settings are settled.
  void begin() {
    describe_plan(comm_, settings_, dataset_, held_);
    outcome_.model.similarity = make_similarity(settings_.model);
    folder_.begin(settings_);
  }

  void solve() {
    const Stopwatch watch;
    solve::Solution solution = solve::by_method(comm_, settings_, dataset_);
    times_["solve"] = watch.seconds();
    begin();
    Model& model = outcome_.model;
    model.outputs = std::move(solution.vectors);
    model.eigenvalues.assign(solution.eigenvalues.begin(), solution.eigenvalues.end());
    model.exposure = Matrix<float>(model.outputs.rows, 0);
    if (solution.map.rows > 0) model.layers.push_back(std::move(solution.map));
    if (!solution.stress.empty()) summary_["stress"] = solution.stress.back();
    const Question question =
        question_for(comm_, settings_, dataset_, held_, Role::kValid, *settings_.validate.queries);
    if (!comm_.any(!question.queries.empty())) return;
    const Embedding embedding = embedding_of(settings_, *model.similarity, dataset_.nodes.partition, model.outputs);
    outcome_.metrics["valid"] = measure(comm_, embedding, question);
  }

  void take_steps() {
    begin();
    Model& model = outcome_.model;
    Trainer trainer(comm_, settings_, dataset_, held_, *model.similarity);
    ProgressDisplay display(settings_, trainer.progress());
    while (!trainer.is_done()) {
      const std::optional<Report> report = trainer.advance();
      display.after_step();
      if (!report) continue;
      display.show(*report);
      Json row{{"step", report->step}, {"seconds", seconds()}, {"loss", report->loss}, {"rate", report->rate}};
      if (!report->valid.values.empty()) row["valid"] = to_json(report->valid);
      folder_.append_metrics(row.dump());
    }

    summary_["step"] = trainer.progress().step;
    summary_["selected_step"] = trainer.select();
    if (trainer.progress().best_step > 0) outcome_.metrics["valid"] = trainer.progress().best;
    account_for(trainer.effort(), trainer.step().flops());
    for (const Tensor& tensor : trainer.step().tensors()) {
      if (tensor.is_weight && tensor.name.starts_with("layer")) model.layers.emplace_back(tensor.rows);
    }
    model.exposure = trainer.exposure();
    model.classifier = trainer.step().classifier();
    model.outputs = trainer.step().encoder().release_owned();
  }

  /// Times are means over the ranks.
  void account_for(const Effort& effort, double flops) {
    double stepping = 0;
    for (const auto& [name, spent] : {std::pair{"sample", effort.sample},
                                      {"compute", effort.compute},
                                      {"communicate", effort.traffic.transfer_seconds},
                                      {"wait", effort.traffic.wait_seconds}}) {
      stepping += (times_[name] = comm_.sum(spent) / comm_.size()).get<double>();
    }
    times_["validate"] = effort.validate;
    if (effort.steps == 0) return;
    summary_["edges_per_second"] = static_cast<double>(effort.steps * settings_.samples_per_step()) / stepping;
    summary_["gflops"] = comm_.sum(flops) / stepping / 1e9;
    summary_["bytes_per_step"] = comm_.sum(effort.traffic.bytes_sent) / comm_.size() / effort.steps;
  }

  void finish_model() {
    Model& model = outcome_.model;
    const auto is_finite = [](const Matrix<float>& matrix) {
      return std::ranges::all_of(matrix.flat(), [](float value) { return std::isfinite(value); });
    };
    if (comm_.any(!is_finite(model.outputs) || !std::ranges::all_of(model.layers, is_finite))) {
      throw Divergence("the model is not finite; lower train.rate, or scale the features or weights");
    }
    model.settings = settings_;
    model.data = DataForm::of(dataset_);
    model.nodes = dataset_.nodes;
    model.graph_file = folder_.paths().graph();
    model.centre_on(comm_, dataset_.roles);
    if (!model.similarity->learns_lambda) return;
    const auto positive = std::ranges::count_if(model.similarity->lambda, [](float weight) { return weight > 0; });
    const auto negative = std::ranges::count_if(model.similarity->lambda, [](float weight) { return weight < 0; });
    summary_["signature"] = {{"positive", positive}, {"negative", negative}};
    note("signature: {} positive and {} negative lambdas", positive, negative);
  }

  /// The test edges if there are any, and otherwise reconstruction, unless validation has said enough.
  void evaluate() {
    const Stopwatch watch;
    const bool has_test = comm_.any(held_.test.entries() > 0);
    if (*settings_.evaluate.queries > 0 && (has_test || !outcome_.metrics.contains("valid"))) {
      const Question question = question_for(comm_, settings_, dataset_, held_, has_test ? Role::kTest : Role::kTrain,
                                             *settings_.evaluate.queries);
      outcome_.metrics[has_test ? "test" : "train"] = measure(comm_, outcome_.model.embedding(), question);
    }
    if (settings_.loss.label_weight > 0) predict_labels();
    for (const auto& [name, metrics] : outcome_.metrics) summary_[name] = to_json(metrics);
    times_["evaluate"] = watch.seconds();
  }

  void predict_labels() {
    const Predictions predictions = outcome_.model.predict(outcome_.model.outputs);
    io::write_predictions(comm_, folder_.paths().predictions(), dataset_.nodes, predictions);
    for (const auto& [role, name] :
         {std::pair{Role::kTrain, "train"}, {Role::kValid, "valid"}, {Role::kTest, "test"}}) {
      const LabelMetrics labels = measure_labels(comm_, predictions, dataset_, role);
      if (labels.nodes == 0) continue;
      Metrics& metrics = outcome_.metrics.try_emplace(name, Metrics{.queries = labels.nodes}).first->second;
      metrics.values["accuracy"] = labels.accuracy;
      if (predictions.multiple) metrics.values["micro_f1"] = labels.micro_f1;
    }
  }

  void save() {
    const Stopwatch watch;
    const Model& model = outcome_.model;
    io::write_graph_file(comm_, folder_.paths().graph(), dataset_, held_, *settings_.model.encoder == "gcn");
    save_model(comm_, model, folder_.paths().model());
    export_hdf5(comm_, model, model.nodes, model.outputs, folder_.paths().embeddings());
    times_["save"] = watch.seconds();
    times_["total"] = seconds();
    summary_["time"] = times_;
    folder_.append_metrics(summary_.dump());

    std::string spent;
    for (const auto& [name, value] : times_.items())
      spent += fmt::format("{}{} {}", spent.empty() ? "" : ", ", name, format_seconds(value.get<double>()));
    note("time: {}; {} sent a step by each rank", spent, format_bytes(summary_.value("bytes_per_step", 0.0)));
  }

  const Comm& comm_;
  Settings settings_;
  Dataset dataset_;
  HeldOut held_;
  const RunFolder& folder_;
  double load_seconds_;
  Stopwatch watch_;
  Outcome outcome_;
  Json summary_{{"final", true}};
  Json times_;
};

}  // namespace

Outcome train(const Comm& comm, Settings settings, const Path& folder) {
  const Stopwatch watch;
  check_compatibility(settings);
  const RunFolder run(comm, folder);
  Dataset dataset = io::load_dataset(comm, settings);
  return train(comm, std::move(settings), std::move(dataset), run, watch.seconds());
}

Outcome train(const Comm& comm, Settings settings, Dataset dataset, const RunFolder& folder, double load_seconds) {
  return Pipeline(comm, std::move(settings), std::move(dataset), folder, load_seconds).run();
}

}  // namespace krein

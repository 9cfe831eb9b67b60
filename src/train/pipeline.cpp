#include "train/pipeline.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "eval/format.hpp"
#include "eval/protocol.hpp"
#include "graph/split.hpp"
#include "io/load.hpp"
#include "io/predictions.hpp"
#include "model/feature_encoder.hpp"
#include "plan/compatibility.hpp"
#include "plan/defaults.hpp"
#include "plan/description.hpp"
#include "plan/plan.hpp"
#include "plan/relevance.hpp"
#include "plan/solvers.hpp"
#include "run/warm_start.hpp"
#include "sample/edges.hpp"
#include "train/assessment.hpp"
#include "train/diagnosis.hpp"
#include "train/finite.hpp"
#include "train/loop.hpp"
#include "train/memory.hpp"
#include "train/placing.hpp"
#include "train/stop.hpp"
#include "train/summary.hpp"

namespace krein {
namespace {

/// One run, from the data to the files.
class TrainingRun {
 public:
  TrainingRun(const Comm& comm, Settings settings, const Path& folder)
      : comm_(comm), settings_(std::move(settings)), journal_(comm, folder, settings_) {}

  Outcome run(const std::function<Dataset(Settings&)>& load) {
    if (!settings_.warm_start.from.empty() && !journal_.stored()) warm_start_.emplace(comm_, settings_);
    if (!learns_relations(settings_)) settings_.data.relation.otherwise("none");
    dataset_ = load(settings_);
    plan();
    if (journal_.is_complete(settings_)) return stored_outcome();
    scale_features();
    summary_.times["load"] = journal_.job_seconds();
    try {
      settings_.takes_steps() ? take_steps() : solve();
      finish_model();
      evaluate();
      save();
    } catch (...) {
      journal_.rescue();
      throw;
    }
    outcome_.history = journal_.history();
    outcome_.dataset = std::move(dataset_);
    outcome_.held = std::move(held_);
    return std::move(outcome_);
  }

 private:
  void plan() {
    const Settings request = settings_;
    journal_.identify(dataset_);
    check_relations(settings_, dataset_.relations.any());
    choose_split(comm_, dataset_, settings_);
    if (!is_table(settings_.model) && dataset_.features.dim == 0)
      fail("{} needs --features",
           settings_.takes_steps() ? "model.encoder: " + *settings_.model.encoder : "method: lpp");
    if (warm_start_) warm_start_->check(dataset_);
    check_compatibility(settings_);
    if (warm_start_ && *settings_.split.kind != "none") journal_.pinned() = warm_start_->seen_edges(dataset_);
    held_ = split_dataset(comm_, split_spec(settings_), dataset_, &journal_.pinned());
    if (comm_.any(!journal_.pinned().empty())) note("warm start: what the old run trained on is not held out");
    choose_training(comm_, dataset_, request, settings_);

    check_compatibility(settings_);
    drop_oversized_ranker(comm_, dataset_, request, settings_);
    // What continues a stored run has that run's choices, which this machine may have to adapt.
    if (!journal_.stored()) require_honoured(request, settings_);
    drop_ignored(settings_);
  }

  Outcome stored_outcome() const {
    note("{} is finished already{}", journal_.paths().folder.string(),
         settings_.takes_steps() ? "; a larger train.steps would extend it" : "");
    Outcome outcome{load_run(comm_, journal_.paths().folder)};
    outcome.history = journal_.history();
    const Json summary = Json::parse(journal_.stored()->record.summary);
    log_warning(summary);
    outcome.metrics = metrics_by_role(summary);
    return outcome;
  }

  /// A resumed run does not fit them again: sums over other ranks would round differently.
  void scale_features() {
    scaling_ = journal_.stored() ? journal_.stored()->record.scaling : fit_scaling();
    form_ = DataForm::of(dataset_, scaling_);
    scaling_.apply(dataset_.features);
  }

  Scaling fit_scaling() const {
    Scaling scaling = Scaling::fit(comm_, *settings_.data.scaling, dataset_.features, dataset_.roles,
                                   *settings_.split.rejoin ? Role::kValid : Role::kTrain,
                                   warm_start_ ? warm_start_->known_columns() : std::span<const Node>());
    if (warm_start_) warm_start_->keep_scaling(scaling);
    return scaling;
  }

  /// Once all settings are settled.
  Model& make_model() {
    describe_plan(comm_, settings_, dataset_, held_);
    Model& model = outcome_.model = Model(comm_, settings_);
    model.data = form_;
    model.scaling = scaling_;
    return model;
  }

  void solve() {
    journal_.begin(settings_, scaling_, nullptr);
    const Stopwatch watch;
    solve::Solution solution = solve::by_method(comm_, solver_spec(settings_), dataset_);
    record_choices(solution.chosen, settings_);
    summary_.times["solve"] = watch.seconds();
    journal_.begin(settings_, scaling_, nullptr);  // with what the solver chose

    Model& model = make_model();
    model.outputs = std::move(solution.vectors);
    model.eigenvalues.assign(solution.eigenvalues.begin(), solution.eigenvalues.end());
    model.exposure = Matrix<float>(model.outputs.rows, 0);
    if (solution.map.rows > 0)
      dynamic_cast<FeatureEncoder&>(*model.towers.all.front().encoder).adopt(std::move(solution.map));
    if (!solution.stress.empty()) summary_.row["stress"] = solution.stress.back();
    const RankingTask task =
        ranking_task(comm_, model.plan.protocol, dataset_, held_, Role::kValid, model.plan.validation.queries);
    if (!comm_.any(!task.queries.empty())) return;
    outcome_.metrics["valid"] = measure(comm_, model.embedding(dataset_.nodes.partition, model.outputs), task);
  }

  void take_steps() {
    Model& model = make_model();
    const std::optional<Placement> placement = choose_placement(comm_, model, dataset_);
    require_memory(comm_, model, dataset_, find_headroom(), placement.has_value());
    train(model, placement ? &*placement : nullptr);

    const Tower& tower = model.towers.all.front();
    if (tower.labels) model.classifier = tower.labels->classifier();
    model.exposure = tower.spec.sampler.walks() || tower.relations
                         ? Matrix<float>(dataset_.edges.rows(), 0)
                         : EdgeSampler(comm_, tower.spec.sampler, dataset_).exposure();
    model.outputs = model.towers.finish();
  }

  void train(Model& model, const Placement* placement) {
    Trainer trainer(comm_, model, dataset_, held_, placement);
    if (warm_start_) {
      warm_start_->fill(dataset_, model);
      warm_start_.reset();
      trainer.weights_changed();
    }
    journal_.begin(settings_, scaling_, &trainer);
    unsaved_.emplace();
    summary_.times["checkpoint"] = run_steps(model.plan, trainer, journal_);
    journal_.secure(trainer);

    summary_.row["step"] = trainer.progress().step;
    summary_.row["selected_step"] = trainer.select();
    if (!trainer.progress().best.values.empty()) outcome_.metrics["valid"] = trainer.progress().best;
    summary_.add_effort(comm_, trainer.effort(), model.plan);
    paths_ = trainer.paths();
    journal_.save_last_state(trainer, model);
  }

  void finish_model() {
    Model& model = outcome_.model;
    require_finite(comm_, model.outputs, "the embedding");
    require_finite(comm_, as_column(model.similarity->lambda), "lambda");

    model.nodes = dataset_.nodes;
    model.relations = dataset_.relations;
    if (journal_.has_folder()) model.folder = journal_.paths().folder;
    model.centre = Matrix<float>(1, model.similarity->shape.width);
    if (!settings_.warm_start.freeze) model.level_on(comm_, dataset_);
    // Centring changes no score of a pair, but it would change those of triples, and the cosines that a ranker knows.
    if (!settings_.warm_start.freeze && !model.plan.has_ranker && !model.plan.is_typed())
      model.centre_on(comm_, dataset_.roles);
    summary_.add_signature(*model.similarity);
  }

  void evaluate() {
    const Stopwatch watch;
    const Model& model = outcome_.model;
    assess_links(comm_, model, dataset_, held_, std::move(paths_), outcome_.metrics);
    if (settings_.loss.label_weight > 0) {
      const Predictions predictions = model.predict(model.outputs);
      if (journal_.has_folder())
        io::write_predictions(comm_, journal_.paths().predictions(), dataset_.nodes, predictions);
      assess_labels(comm_, predictions, dataset_, outcome_.metrics);
    }
    for (const auto& [name, metrics] : outcome_.metrics) summary_.row[name] = to_json(metrics);
    if (const std::string doubt = diagnose(comm_, outcome_.model, outcome_.metrics); !doubt.empty())
      summary_.row["warning"] = doubt;
    summary_.times["evaluate"] = watch.seconds();
  }

  void save() {
    const Stopwatch watch;
    journal_.save_results(outcome_.model, dataset_, held_);
    summary_.times["save"] = watch.seconds();
    summary_.times["total"] = journal_.job_seconds();
    summary_.row["time"] = summary_.times;
    journal_.finish(summary_.row);
    summary_.log_times();
    log_warning(summary_.row);
  }

  const Comm& comm_;
  Settings settings_;
  Dataset dataset_;
  HeldOut held_;
  Scaling scaling_;
  DataForm form_;
  Journal journal_;
  std::optional<WarmStart> warm_start_;
  std::optional<UnsavedWork> unsaved_;
  Outcome outcome_;
  std::shared_ptr<const Paths> paths_;  ///< from fitting the ranker, for the evaluation
  Summary summary_;
};

}  // namespace

Outcome train(const Comm& comm, Settings settings, const Path& folder, const std::function<Dataset(Settings&)>& load) {
  check_compatibility(settings);
  return TrainingRun(comm, std::move(settings), folder).run(load);
}

Outcome train(const Comm& comm, Settings settings, const Path& folder) {
  return train(comm, std::move(settings), folder, [&](Settings& chosen) { return io::load_dataset(comm, chosen); });
}

Outcome train(const Comm& comm, Settings settings, Dataset dataset, const Path& folder) {
  return train(comm, std::move(settings), folder, [&](Settings& /*chosen*/) { return std::move(dataset); });
}

}  // namespace krein

#include <nlohmann/json.hpp>

#include "api/call.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "eval/format.hpp"
#include "graph/fetch.hpp"
#include "io/file.hpp"
#include "query/input.hpp"
#include "query/nodes.hpp"
#include "query/results.hpp"
#include "query/verbs.hpp"
#include "run/export.hpp"
#include "run/folder.hpp"
#include "run/likelihood.hpp"
#include "train/pipeline.hpp"

namespace krein {

struct Run::State {
  Context context;  ///< with the number of threads settled
  query::ServedModel served;
  std::string history;  ///< the rows of metrics.jsonl
};

namespace {

Run serve(Context context, Outcome outcome, const Path& folder, const DataSettings& lists) {
  context.threads = thread_count();
  const Comm& comm = *context.comm;
  std::optional<query::KnownGraph> graph;
  if (folder.empty()) graph = {std::move(outcome.dataset), std::move(outcome.held)};
  if (graph && !outcome.model.keeps_features()) graph->dataset.features = {};
  // NOLINTNEXTLINE(modernize-make-shared): `served` can be neither copied nor moved
  return Run(std::shared_ptr<Run::State>(new Run::State{
      context, {comm, std::move(outcome.model), folder, lists, std::move(graph)}, std::move(outcome.history)}));
}

/// Appends the overrides to `assignments`.
Settings overridden(std::vector<config::Assignment> assignments, const std::vector<std::string>& overrides) {
  for (const std::string& text : overrides) {
    const std::string& key = assignments.emplace_back(config::parse_option(text)).key;
    const bool is_the_models =
        key == "data.directed" || key == "data.bipartite" || key == "data.ancestors" || key == "data.scaling";
    if (is_the_models || (key != "threads" && !key.starts_with("data.")))
      fail("--set {}: a trained model takes only threads, and the data.* settings that say how to read a file", text);
  }
  return config::make_settings(assignments);
}

/// What of a source decides which collective calls are made.
template <class Arrays>
std::string form_of(const Source<Arrays>& source) {
  return query::name_of(source, "arrays") + '\n';
}
std::string form_of(const NewNodeInput& input) { return form_of(input.features) + form_of(input.edges); }

template <class... Parts>
void require_same_request(const api::Call& call, const Parts&... parts) {
  if (!call.comm.is_alone())
    api::require_same(call.comm, (fmt::format("{}\n", parts) + ...), "request, but for its arrays");
}

}  // namespace

Run Context::train(const TrainRequest& request) const {
  const api::Call call(*this, request.graph, request.out);
  Outcome outcome =
      krein::train(call.comm, call.settings, request.out, [&](Settings& chosen) { return call.load(chosen); });
  return serve(*this, std::move(outcome), request.out, config::make_settings().data);
}

Run Context::load(const Path& folder, const std::vector<std::string>& settings) const {
  const api::Call call(*this);
  Settings given;
  call.comm.agree([&] { given = overridden({}, settings); });
  api::require_same(call.comm, folder.string() + config::to_yaml(given), "folder and settings");
  if (given.threads.is_set()) set_thread_count(static_cast<int>(*given.threads));
  Model model = load_run(call.comm, folder);
  model.settings = overridden(config::parse_yaml(config::to_yaml(model.settings), folder), settings);
  std::string history;
  call.comm.on_root([&] {
    constexpr Index kMaxBytes = Index{1} << 30U;
    if (const Path log = RunPaths{folder}.metrics(); exists(log)) history = io::read_file(log, kMaxBytes);
  });
  call.comm.broadcast(history);
  return serve(*this, {.model = std::move(model), .history = std::move(history)}, folder.empty() ? "." : folder,
               given.data);
}

size_t Run::size() const { return state_->served.model.nodes.total(); }
size_t Run::dim() const { return state_->served.model.similarity->shape.published; }
size_t Run::sources() const { return state_->served.model.nodes.sources().size(); }
size_t Run::first() const { return state_->served.model.nodes.owned().begin; }
SettingValues Run::settings() const { return api::values_of(state_->served.model.settings); }
std::string Run::estimand(std::string_view by) const {
  return std::string(state_->served.uses_ranker(by) ? "" : estimand_of(state_->served.model));
}
const std::string& Run::history() const { return state_->history; }

Ids Run::ids() const {
  const Strings& ids = state_->served.model.nodes.ids;
  return {ids.offsets, ids.bytes.data(), state_};
}

const std::vector<std::string>& Run::relations() const { return state_->served.model.relations.names; }

NumberRows Run::own_vectors() const {
  const api::Call call(state_->context);
  return query::published(*state_->served.model.similarity, state_->served.model.outputs, state_);
}

LabelScores Run::own_labels() const {
  const api::Call call(state_->context);
  const Model& model = state_->served.model;
  if (model.classifier.classes.empty()) fail("predictions need a model that was trained with loss.label_weight");
  return query::published(model.predict(model.outputs));
}

std::vector<Measurement> Run::metrics() const {
  const std::string& rows = history();
  const Json last = Json::parse(rows.substr(rows.rfind('\n', rows.size() - 2) + 1), nullptr, false);
  std::vector<Measurement> found;
  for (const char* role : {"train", "valid", "test"}) {
    if (last.contains("final") && last.contains(role))
      found.push_back(query::published(role, metrics_from(last.at(role))));
  }
  return found;
}

NumberRows Run::vectors_of(const Ids& ids) const {
  const api::Call call(state_->context);
  const Model& model = state_->served.model;
  const Buffer<Node> nodes = query::require_on_side(state_->served, ids, io::GraphSide::kEither, "vectors");
  const View<const float> vectors = model.embedding().source;
  return query::published(*model.similarity, fetch_rows(call.comm, model.nodes.partition, vectors, nodes));
}

void Run::neighbors(const NeighborsRequest& request, const Sink<NeighborsResult>& sink) const {
  const api::Call call(state_->context);
  if (!call.comm.is_alone()) api::require_same(call.comm, std::to_string(request.k), "k");
  require_same_request(call, request.ids.has_value(), form_of(request.new_nodes), form_of(request.candidates),
                       form_of(request.new_candidates), request.exclude_known, form_of(request.exclude), request.side,
                       request.similar, request.by, request.relation);
  query::neighbors(state_->served, request, sink);
}

void Run::score(const ScoreRequest& request, const Sink<ScoreResult>& sink) const {
  const api::Call call(state_->context);
  require_same_request(call, form_of(request.pairs), request.by, request.estimates);
  query::score(state_->served, request, sink);
}

Measurement Run::evaluate(const EvaluateRequest& request) const {
  const api::Call call(state_->context);
  require_same_request(call, form_of(request.edges), request.split, request.queries.value_or(-1), request.by);
  return query::evaluate(state_->served, request);
}

EmbedResult Run::embed_nodes(const EmbedRequest& request) const {
  const api::Call call(state_->context);
  require_same_request(call, form_of(request.nodes), request.file.out.string(), request.file.format,
                       request.file.relation, request.file.side, request.predictions.string(), request.labels);
  return query::embed(state_->served, request);
}

void Run::export_vectors(const ExportRequest& request) const {
  const api::Call call(state_->context);
  require_same_request(call, request.out.string(), request.format, request.relation, request.side);
  const Model& model = state_->served.model;
  query::export_target(state_->served, request).write(model, model.nodes, model.outputs);
}

void Run::save(const Path& folder) const {
  const api::Call call(state_->context);
  require_same_request(call, folder.string());
  state_->served.save(folder, history());
}

}  // namespace krein

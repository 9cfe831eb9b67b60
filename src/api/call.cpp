#include "api/call.hpp"

#include <list>

#include "comm/job.hpp"
#include "config/field.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "query/input.hpp"
#include "query/results.hpp"

namespace krein {
namespace {

template <class List>
Ids copy_of(const List& ids) {
  Strings copies;
  for (const std::string_view id : ids) copies.push_back(id);
  return query::owned(std::move(copies));
}

Surroundings surroundings_of(const Context& context) {
  const Comm& comm = *context.comm;
  if (context.threads < 0) fail("threads is {}, expected a count, or 0 for the rank's share", context.threads);
  return {context.threads > 0 ? context.threads : available_cores(comm), context.observer.get(),
          context.observer && comm.is_root(), context.stop ? &context.stop : nullptr};
}

}  // namespace

Ids::Ids(std::initializer_list<std::string_view> ids) : Ids(copy_of(ids)) {}
Ids::Ids(const std::vector<std::string>& ids) : Ids(copy_of(ids)) {}

Communicator::Communicator() : Communicator(Comm()) {}
Communicator::Communicator(const Comm& comm) : comm_(std::make_shared<Comm>(comm)) {}

#ifdef KREIN_WITHOUT_MPI
Communicator Communicator::from_fortran(int /*handle*/) {
  fail("this Krein was built without MPI; for several ranks, build it from source where MPI is installed");
}
#else
namespace {

void require_mpi() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) fail("call Krein between MPI_Init_thread and MPI_Finalize");
}

}  // namespace

Communicator::Communicator(MPI_Comm comm) {
  require_mpi();
  if (comm == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
  comm_ = std::make_shared<Comm>(MPI_Comm_c2f(comm));
}

Communicator Communicator::from_fortran(int handle) {
  require_mpi();
  return {MPI_Comm_f2c(handle)};
}
#endif

namespace api {

Call::Call(const Context& context) : comm(*context.comm), within_(surroundings_of(context)) {}

Call::Call(const Context& context, const GraphInput& graph, const Path& out) : Call(context) {
  graph_ = &graph;
  comm.agree([&] {
    assignments = assignments_of(graph);
    if (!context.device.empty())
      assignments.insert(assignments.begin(), {"device", {context.device}, "the context", {}});
    settings = config::make_settings(assignments);
  });
  require_same(comm,
               fmt::format("{}{}{}{}{}", graph.types.index(), graph.edges.index(), graph.features.index(),
                           graph.labels.index(), graph.nodes.index()),
               "parts of the graph as arrays, if only empty ones");
  // Paths as they were given: a relative one may name a copy on each host, which the readers compare.
  std::string given = out.string();
  for (const auto& [key, value] : values_of(settings)) given.append("\n").append(value);
  require_same(comm, given, "folder and settings");
  const auto* features = std::get_if<FeatureArrays>(&graph.features);
  std::string types = features != nullptr ? features->type : "";
  for (const FeatureArrays& part : graph.features_of_types) types.append("\n").append(part.type);
  require_same(comm, types, "types of features");
  if (settings.threads.is_set()) set_thread_count(static_cast<int>(*settings.threads));
}

Dataset Call::load(Settings& chosen, io::EdgeCounts* counts) const {
  const auto* edges = std::get_if<EdgeArrays>(&graph_->edges);
  if (edges == nullptr && graph_->nodes.index() != 0) fail("the edges are in a file, so a list of nodes must be too");
  if (edges == nullptr && chosen.data.edges.empty()) fail("no edges to read; pass --edges, or set data.edges");

  query::GraphViews arrays;
  if (edges != nullptr) {
    arrays.take(*edges);
    arrays.target_nodes = arrays.view(graph_->target_nodes);
    if (comm.any(edges->bipartite)) chosen.data.bipartite.otherwise(true);
    if (comm.any(edges->directed) && !chosen.data.bipartite.is(true)) chosen.data.directed.otherwise(true);
  }
  if (const auto* features = std::get_if<FeatureArrays>(&graph_->features)) arrays.take(comm, *features);
  std::list<query::GraphViews> of_types;
  for (const FeatureArrays& features : graph_->features_of_types) {
    of_types.emplace_back().take(comm, features);
    arrays.features_of_types.push_back(std::move(static_cast<io::GraphArrays&>(of_types.back())));
  }
  if (const auto* nodes = std::get_if<Ids>(&graph_->nodes)) arrays.nodes = arrays.view(*nodes);
  if (const auto* labels = std::get_if<LabelArrays>(&graph_->labels)) {
    arrays.label_ids = arrays.view(labels->ids);
    arrays.labels = arrays.view(labels->labels);
  }
  if (const auto* types = std::get_if<TypeArrays>(&graph_->types)) {
    arrays.typed_ids = arrays.view(types->ids);
    arrays.types = arrays.view(types->types);
  }
  return io::load_dataset(comm, std::move(static_cast<io::GraphArrays&>(arrays)), chosen, counts);
}

std::vector<config::Assignment> assignments_of(const GraphInput& graph) {
  std::vector<config::Assignment> all;
  if (!graph.config.empty()) all = config::read_yaml(graph.config);
  for (const std::string& text : graph.settings) all.push_back(config::parse_option(text));
  const auto name = [&](const std::string& part, const auto& source) {
    if (source.index() == 0 && query::is_given(source))
      all.push_back({"data." + part, {std::get<Path>(source).string()}, "--" + part, {}});
  };
  name("edges", graph.edges);
  name("features", graph.features);
  name("labels", graph.labels);
  name("nodes", graph.nodes);
  name("types", graph.types);
  return all;
}

SettingValues values_of(Settings settings) {
  SettingValues values;
  for (const config::Field& field : config::fields(settings)) values.emplace(field.key, field.text());
  return values;
}

void require_same(const Comm& comm, const std::string& mine, std::string_view what) {
  std::string roots = mine;
  comm.broadcast(roots);
  if (comm.any(roots != mine)) fail("all ranks must pass the same {}", what);
}

}  // namespace api
}  // namespace krein

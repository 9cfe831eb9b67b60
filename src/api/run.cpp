#include "api/graph.hpp"
#include "comm/job.hpp"
#include "config/config.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "eval/top_k.hpp"
#include "graph/fetch.hpp"
#include "plan/compatibility.hpp"
#include "run/neighbors.hpp"
#include "run/new_nodes.hpp"
#include "train/pipeline.hpp"

namespace krein {
namespace {

using Neighbors = std::vector<std::vector<Neighbor>>;

Comm adopt(MPI_Comm comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) fail("call Krein between MPI_Init_thread and MPI_Finalize");
  if (comm == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
  return Comm(MPI_Comm_c2f(comm));
}

/// Ranks that disagreed would wait for each other for ever.
void require_same(const Comm& comm, const std::string& mine, std::string_view what) {
  std::string roots = mine;
  comm.broadcast(roots);
  if (comm.any(roots != mine)) fail("all ranks must pass the same {}", what);
}

Vectors published(const Similarity& similarity, View<const float> outputs) {
  const Similarity::Shape& shape = similarity.shape;
  Vectors vectors{static_cast<size_t>(shape.published), std::vector<float>(outputs.rows * shape.published)};
  const View<float> out(vectors.values.data(), outputs.rows, shape.published);
  parallel_ranges(outputs.rows, [&](Range rows, int /*thread*/) {
    std::vector<double> row(shape.published + shape.variances);
    for (Index i = rows.begin; i < rows.end; ++i) {
      similarity.publish(outputs.row(i).first(shape.width), row);
      kernel::convert(out.row(i), row);
    }
  });
  return vectors;
}

}  // namespace

struct Run::State {
  Comm comm;
  int threads;
  Model model;

  /// The number of threads belongs to the process, and another run may have changed it.
  const Model& use() const {
    set_thread_count(threads);
    return model;
  }

  Matrix<float> encode(const Vectors& features) const {
    require_encoder(use());
    Matrix<float> outputs;
    comm.agree([&] {
      outputs = encode_checked(model, api::checked_features(features, model.data.feature_dim, model.data.is_sparse));
    });
    return outputs;
  }

  Neighbors find(View<const float> queries, SparseRows excluded, size_t k) const {
    require_same(comm, std::to_string(k), "k");
    if (k == 0) fail("k is 0, expected at least 1");
    const Search search{queries.columns({0, model.similarity->shape.width}), std::move(excluded),
                        owned_rows(model.nodes, nodes_on(model.nodes, io::Side::kTarget)),
                        static_cast<Index>(std::min<size_t>(k, kMaxNodes))};
    Neighbors neighbors(queries.rows);
    top_k(comm, model.embedding(), search, [&](Range some, const SparseRows& best) {
      const Strings ids = fetch_ids(comm, model.nodes, best.columns);
      for (Index row = 0; row < some.size(); ++row) {
        for (Index entry = best.offsets[row]; entry < best.offsets[row + 1]; ++entry)
          neighbors[some.begin + row].push_back({std::string(ids[entry]), best.values[entry]});
      }
    });
    return neighbors;
  }
};

Run Run::train(MPI_Comm comm, const Graph& graph, const Path& folder, const std::vector<std::string>& settings) {
  const Comm ranks = adopt(comm);
  Settings chosen;
  ranks.agree([&] {
    std::vector<config::Assignment> assignments(settings.size());
    std::ranges::transform(settings, assignments.begin(), config::parse_option);
    chosen = config::make_settings(assignments);
  });
  require_same(ranks, folder.string() + config::to_yaml(chosen), "folder and settings");
  check_compatibility(chosen);
  const int threads = chosen.threads.is_set() ? static_cast<int>(*chosen.threads) : available_cores(ranks);
  set_thread_count(threads);
  Dataset dataset = api::assemble(ranks, graph, chosen);
  Outcome outcome = krein::train(ranks, std::move(chosen), std::move(dataset), folder);
  return Run(std::make_shared<State>(State{ranks, threads, std::move(outcome.model)}));
}

Run Run::load(MPI_Comm comm, const Path& folder) {
  const Comm ranks = adopt(comm);
  require_same(ranks, folder.string(), "folder");
  return Run(std::make_shared<State>(State{ranks, available_cores(ranks), load_run(ranks, folder)}));
}

size_t Run::size() const { return state_->model.nodes.total(); }
size_t Run::dim() const { return state_->model.similarity->shape.published; }

Vectors Run::vectors(const std::vector<std::string>& ids) const {
  const Model& model = state_->use();
  const Buffer<Node> nodes = io::require_nodes(state_->comm, model.nodes, api::to_strings(ids), "vectors");
  return published(*model.similarity, fetch_rows(state_->comm, model.nodes.partition, model.outputs, nodes));
}

Vectors Run::embed(const Vectors& features) const {
  return published(*state_->model.similarity, state_->encode(features));
}

std::vector<float> Run::score(const std::vector<std::pair<std::string, std::string>>& pairs) const {
  const Model& model = state_->use();
  Strings sources;
  Strings targets;
  for (const auto& [source, target] : pairs) {
    sources.push_back(source);
    targets.push_back(target);
  }
  const Buffer<Arc> arcs = require_pairs(state_->comm, model.nodes, sources, targets, "score");
  const Buffer<float> scores = score_pairs(state_->comm, model.embedding(), arcs);
  return {scores.begin(), scores.end()};
}

Neighbors Run::neighbors(const std::vector<std::string>& ids, size_t k) const {
  const Model& model = state_->use();
  const Comm& comm = state_->comm;
  const Buffer<Node> asked = require_on_side(comm, model.nodes, api::to_strings(ids), io::Side::kSource, "neighbors");
  const Matrix<float> queries = fetch_rows(comm, model.nodes.partition, model.outputs, asked);
  return state_->find(queries, with_neighbors(comm, model.nodes, asked, {}), k);
}

Neighbors Run::neighbors_of_features(const Vectors& features, size_t k) const {
  const Matrix<float> queries = state_->encode(features);
  return state_->find(queries, {.offsets = Buffer<Index>(queries.rows + 1, 0)}, k);
}

}  // namespace krein

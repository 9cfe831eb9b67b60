// Times each call of the library on a graph of pairs with random features, for the sweep. It prints, as JSON, each
// call's seconds with the operations and the bytes of memory that it cannot do without.
//
//   krein_time_api EDGES [KEY=VALUE]...
#include <krein/krein.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <random>
#include <set>

namespace {

constexpr size_t kFeatures = 64;
constexpr double kHidden = 512;  // by default
constexpr size_t kQueries = 2000;

krein::Graph read_part(const char* path, int rank, int ranks) {
  krein::Graph graph;
  std::set<std::string> ids;
  std::ifstream file(path);
  krein::Edge edge;
  for (int row = 0; file >> edge.source >> edge.target; ++row) {
    ids.insert({edge.source, edge.target});
    if (row % ranks == rank) graph.edges.push_back(edge);
  }
  for (int row = 0; const std::string& id : ids) {
    if (row++ % ranks == rank) graph.feature_ids.push_back(id);
  }
  graph.features = {kFeatures, std::vector<float>(kFeatures * graph.feature_ids.size())};
  std::mt19937 engine(rank);
  std::ranges::generate(graph.features.values, [&] { return std::uniform_real_distribution<float>(-1, 1)(engine); });
  return graph;
}

void time_calls(const char* edges, const std::vector<std::string>& settings) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const krein::Graph graph = read_part(edges, rank, ranks);
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const krein::Edge& edge : graph.edges) pairs.emplace_back(edge.source, edge.target);
  const std::vector<std::string>& ids = graph.feature_ids;
  std::vector<std::string> queries = ids;
  queries.resize(std::min(kQueries / ranks, ids.size()));

  std::string json;
  const auto time = [&](const std::string& name, double operations, double bytes, const auto& call) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    auto result = call();
    json += (json.empty() ? "{\"" : ", \"") + name + "\": [" + std::to_string(MPI_Wtime() - start) + ", " +
            std::to_string(operations) + ", " + std::to_string(bytes) + "]";
    return result;
  };
  const krein::Run run = time("train", 0, 0, [&] { return krein::Run::train(MPI_COMM_WORLD, graph, "", settings); });
  const auto nodes = static_cast<double>(run.size());
  const auto dim = static_cast<double>(run.dim());
  time("vectors", 0, 8 * nodes * dim, [&] { return run.vectors(ids); });
  time("embed", 2 * nodes * kHidden * (kFeatures + dim), 0, [&] { return run.embed(graph.features); });
  time("score", 0, 8 * dim * static_cast<double>(pairs.size() * ranks), [&] { return run.score(pairs); });
  time("neighbors", 2 * kQueries * nodes * dim, 0, [&] { return run.neighbors(queries); });
  krein::Vectors fresh = graph.features;
  fresh.values.resize(queries.size() * kFeatures);
  time("neighbors of new features", 2 * kQueries * (nodes * dim + kHidden * (kFeatures + dim)), 0,
       [&] { return run.neighbors_of_features(fresh); });
  // The second small search rounds the keys to bytes, which the later ones read.
  for (int call = 0; call < 2; ++call) run.neighbors({ids[call]});
  time("neighbors of one", 0, nodes * dim, [&] { return run.neighbors({ids[2]}); });
  if (rank == 0) std::cout << json << "}\n";
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (argc > 1) time_calls(argv[1], {argv + 2, argv + argc});
  MPI_Finalize();
}

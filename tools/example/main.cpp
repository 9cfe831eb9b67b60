// Trains on a ring of nodes whose features are their positions, and then places a node that was not in it.
//
//   mpirun -np 2 example [RUN_FOLDER]
#include <krein/krein.hpp>

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numbers>

namespace {

constexpr int kNodes = 100;

std::string name(int node) { return "n" + std::to_string(node % kNodes); }

void add_position(krein::Vectors& features, double place) {
  const double angle = 2 * std::numbers::pi * place / kNodes;
  features.dim = 2;
  features.values.push_back(static_cast<float>(std::cos(angle)));
  features.values.push_back(static_cast<float>(std::sin(angle)));
}

void run(const char* folder) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  krein::Graph graph;  // each rank brings a part
  for (int node = rank; node < kNodes; node += ranks) {
    for (const int step : {1, 2, 3}) graph.edges.push_back({name(node), name(node + step)});
    graph.feature_ids.push_back(name(node));
    add_position(graph.features, node);
  }
  krein::Run::train(MPI_COMM_WORLD, graph, folder, {"model.similarity=cosine", "model.dim=8", "train.steps=200"});

  const krein::Run model = krein::Run::load(MPI_COMM_WORLD, folder);
  krein::Vectors newcomer;
  add_position(newcomer, 41.5);
  const krein::Vectors vector = model.embed(newcomer);
  const auto neighbors = model.neighbors_of_features(newcomer, 4);
  const std::vector<float> scores = model.score({{"n0", "n1"}, {"n0", "n50"}});
  if (rank != 0) return;
  std::cout << "n0 scores " << scores[0] << " with n1, and " << scores[1] << " with n50\n";
  std::cout << "A new node at 41.5 gets " << vector.dim << " numbers, and is closest to";
  for (const krein::Neighbor& neighbor : neighbors[0]) std::cout << ' ' << neighbor.id;
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = EXIT_SUCCESS;
  try {
    run(argc > 1 ? argv[1] : "ring-run");
  } catch (const krein::Error& error) {
    std::cerr << error.what() << '\n';
    status = EXIT_FAILURE;
  }
  MPI_Finalize();
  return status;
}

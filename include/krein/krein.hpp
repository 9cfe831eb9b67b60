#pragma once

#include <mpi.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "krein/error.hpp"

// Krein as a library; docs/api.md is its manual.
//
// Every call but `dim` and `size` is collective: all ranks of the communicator make it, in the same order, from the
// thread that initialised MPI. Each rank passes its own list, possibly empty, and gets the answers to that. Bad input
// on any rank throws `krein::Error` on all of them.
namespace krein {
inline namespace v1 {

struct Edge {
  std::string source;
  std::string target;
  float weight = 1;
};

/// Rows of `dim` numbers, end to end. Features may be sparse instead, as in SciPy's CSR: row i then has
/// `values[offsets[i]]` up to `values[offsets[i + 1]]`, in the ascending `columns` at the same positions.
struct Vectors {
  std::size_t dim = 0;
  std::vector<float> values;
  std::vector<std::size_t> offsets = {};  // NOLINT(readability-redundant-member-init): so that {dim, values} is whole
  std::vector<std::size_t> columns = {};  // NOLINT(readability-redundant-member-init)
};

/// This rank's part of a graph. Any rank may hold any edge and any row of features.
struct Graph {
  std::vector<Edge> edges;
  std::vector<std::string> feature_ids;  ///< over all ranks, none, or every node once
  Vectors features;                      ///< a row for each of them
};

struct Neighbor {
  std::string id;
  float score = 0;
};

/// A trained model, spread over the ranks. Copies share it.
class Run {
 public:
  /// As `krein train --out folder`, with each of the `settings` a `key=value` as for `--set`.
  static Run train(MPI_Comm comm, const Graph& graph, const std::filesystem::path& folder,
                   const std::vector<std::string>& settings = {});

  /// A finished run, whether the library or the program trained it, and on however many ranks.
  static Run load(MPI_Comm comm, const std::filesystem::path& folder);

  std::size_t size() const;  ///< the nodes, over all ranks
  std::size_t dim() const;   ///< of their vectors

  /// As /vectors of embeddings.h5 has them, rounded to float.
  Vectors vectors(const std::vector<std::string>& ids) const;

  /// The same for new nodes, from their features.
  Vectors embed(const Vectors& features) const;

  /// The model's score for each pair of a source and a target.
  std::vector<float> score(const std::vector<std::pair<std::string, std::string>>& pairs) const;

  /// For each node the `k` others that score highest, the best first. In a bipartite graph, the targets of sources.
  std::vector<std::vector<Neighbor>> neighbors(const std::vector<std::string>& ids, std::size_t k = 10) const;

  /// The same for new nodes, from their features.
  std::vector<std::vector<Neighbor>> neighbors_of_features(const Vectors& features, std::size_t k = 10) const;

 private:
  struct State;
  explicit Run(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace v1
}  // namespace krein

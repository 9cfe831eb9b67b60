#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formula/draws.hpp"

// All that passes between the library and the module that drives a card. The module is loaded only when it is asked
// for, and links to nothing of the library. Every pointer and span here is to the host's memory.
namespace krein::device {

/// As `SparseRows`.
struct Ragged {
  std::span<const Index> offsets;
  std::span<const Node> columns;
  std::span<const float> values;
};

/// Dense or sparse, never both.
struct FeatureRows {
  std::span<const float> dense;
  Ragged sparse;
};

/// The other ranks. Every call is collective, and what it returns is valid until the next.
class Peers {
 public:
  virtual ~Peers() = default;

  /// The nodes at these positions of the line of negatives.
  virtual std::span<const Node> resolve(std::span<const double> positions) = 0;

  /// Asks for rows of the table, in ascending order. Returns those that this rank is asked for, counted from its first.
  virtual std::span<const Node> ask(std::span<const Node> slots) = 0;

  /// Takes a row for each that this rank was asked for, and returns one for each that it asked for; and the reverse.
  virtual std::span<const float> answer(std::span<const float> rows) = 0;
  virtual std::span<const float> send_back(std::span<const float> gradients) = 0;

  /// Of nodes in ascending order.
  virtual FeatureRows features_of(std::span<const Node> nodes) = 0;

  /// The inputs of a first layer that any rank names, ascending.
  virtual std::span<const Node> unite(std::span<const Node> inputs) = 0;

  /// Over the ranks, in a fixed order.
  virtual void sum(std::span<float> numbers) = 0;
};

/// As `RelationSpec`.
struct RelationRecipe {
  std::string name;  ///< empty without relations
  std::string tensor;
  Index count = 0;
  double rate = 0;
  float n3 = 0;
};

/// A step's triples, in the order of a card's `FlatBatch`.
struct DrawnTriples {
  Index groups = 0;
  Index members = 0;
  std::span<const Node> slots;
  std::span<const float> weights;
  std::span<const float> corrections;
  std::span<const Node> relations;
  std::span<const Index> own_negatives;
  std::span<const Index> excluded;  ///< anchor * negatives + s
  std::span<const Node> touched;
};

/// One tower, in plain values.
struct Recipe {
  Peers* peers = nullptr;  ///< none for a rank that is alone
  Index nodes = 0;
  Range owned;

  Index group = 1;
  Index negatives = 0;
  bool excludes_neighbors = false;
  bool observes_weights = false;

  std::string similarity;
  Index dim = 0;
  Index sides = 1;
  std::span<const float> lambda;
  std::string loss;
  float negative_weight = 1;
  float scale = 1;

  double rate = 0;
  double lambda_rate = 0;
  double weight_decay = 0;
  float row_decay = 0;

  Index inputs = 0;  ///< of a network; 0 for a table
  std::vector<Index> hidden;
  bool is_sparse = false;
  FeatureRows features;  ///< of this rank's nodes
  float dropout = 0;
  float input_dropout = 0;
  Index seed = 0;
  RelationRecipe relations;
};

/// Trains one tower on a card. Failures are thrown as `Error`.
class Pipeline {
 public:
  virtual ~Pipeline() = default;

  virtual void set_graph(const Ragged& edges, const formula::EdgeTables& tables) = 0;

  /// On a rank that is alone this only queues work, and copies nothing in either direction.
  virtual void step(Index step, double rate_share) = 0;

  /// The same for a graph with relations, whose batches the host draws.
  virtual void step(Index step, double rate_share, const DrawnTriples& drawn) = 0;

  /// Waits for the card. Returns this rank's weighted sum of losses since the last call.
  virtual double take_loss() = 0;

  /// The state, by the names of the model's tensors. A card holds its rank's rows of a table, and all else whole.
  virtual void write(const std::string& name, std::span<const float> numbers) = 0;
  virtual void read(const std::string& name, Index first, std::span<float> numbers) = 0;

  virtual double flops() const = 0;
};

/// What the module exports, as `krein_device_module`.
struct Module {
  const char* version;  ///< of Krein

  /// Takes a card for the calling thread, by the rank's number on its host, and returns its name.
  std::string (*take_card)(int local_rank);

  std::unique_ptr<Pipeline> (*make_pipeline)(const Recipe& recipe);
};

}  // namespace krein::device

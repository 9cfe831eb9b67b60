#pragma once

#include <optional>

#include "backend/device/interface.hpp"
#include "graph/columns.hpp"
#include "graph/fetch.hpp"
#include "model/encoder.hpp"
#include "sample/edges.hpp"

namespace krein {

inline device::Ragged ragged(const SparseRows& rows) { return {rows.offsets, rows.columns, rows.values}; }
inline device::FeatureRows rows_of(const Features& features) {
  return {features.dense.flat(), ragged(features.sparse)};
}

/// A card's messages, which go by way of the host's memory. What a card asks for ascends, so it keeps its order on a
/// route.
class HostPeers final : public device::Peers {
 public:
  HostPeers(const Comm& comm, const Dataset& dataset, OutputShape shape)
      : comm_(comm), dataset_(dataset), shape_(shape), route_(comm), fetch_(comm, dataset.nodes.partition) {}

  /// Collective.
  void set_negatives(const Dataset& graph, double power) { negatives_.emplace(comm_, graph, power); }

  std::span<const Node> resolve(std::span<const double> positions) override {
    nodes_.resize(positions.size());
    negatives_->resolve(positions, nodes_);
    return nodes_;
  }

  std::span<const Node> ask(std::span<const Node> slots) override {
    route_.plan(std::ssize(slots), [&](Index i) { return dataset_.nodes.partition.owner(shape_.node_of(slots[i])); });
    route_.send([&](Index i) { return slots[i]; }, nodes_);
    for (Node& slot : nodes_) slot -= dataset_.nodes.owned().begin * shape_.sides;
    return nodes_;
  }

  std::span<const float> answer(std::span<const float> rows) override {
    rows_.resize(route_.sent(), shape_.width);
    route_.reply_rows<float>({rows.data(), route_.arrived(), shape_.width}, rows_);
    return rows_.flat();
  }

  std::span<const float> send_back(std::span<const float> gradients) override {
    rows_.resize(route_.arrived(), shape_.width);
    route_.send_rows<float>({gradients.data(), route_.sent(), shape_.width}, rows_);
    return rows_.flat();
  }

  device::FeatureRows features_of(std::span<const Node> nodes) override {
    const Features& own = dataset_.features;
    fetch_.want(std::ssize(nodes), [&](Index i) { return nodes[i]; });
    if (own.is_sparse) {
      fetch_.ragged(own.sparse, features_.sparse);
    } else {
      features_.dense.resize(fetch_.size(), own.dim);
      fetch_.rows<float>(own.dense, features_.dense);
    }
    return rows_of(features_);
  }

  std::span<const Node> unite(std::span<const Node> inputs) override {
    inputs_.add(dataset_.features.dim + 1, inputs);
    inputs_.announce(dataset_.features.dim + 1);
    return inputs_.list();
  }

  void sum(std::span<float> numbers) override {
    const Partition slices = Partition::even(comm_, std::ssize(numbers));
    comm_.sum_slices(numbers, slices.starts());
    comm_.share_slices(numbers, slices.starts());
  }

 private:
  Comm comm_;
  const Dataset& dataset_;
  OutputShape shape_;
  std::optional<NegativeSampler> negatives_;
  Route route_;
  Fetch fetch_;
  ColumnSet inputs_{comm_};
  Buffer<Node> nodes_;
  Matrix<float> rows_;
  Features features_;
};

}  // namespace krein

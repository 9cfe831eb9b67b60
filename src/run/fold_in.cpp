#include "run/fold_in.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "graph/columns.hpp"
#include "graph/even_sample.hpp"
#include "graph/fetch.hpp"
#include "kernel/vector.hpp"
#include "model/objective.hpp"

namespace krein {
namespace {

constexpr Index kSteps = 24;
constexpr Index kNegatives = 256;
constexpr Index kMostLinks = 256;
constexpr Index kNodesPerRound = 256;

/// Adagrad's, for a network's tower; its own rate is Adam's.
constexpr double kRateOfRows = 0.15;

/// One new node's vector in one tower. Rows of `linked` and `negatives` are target vectors of that tower.
void descend(const Tower& tower, Objective& objective, Rows linked, View<const float> negatives, kernel::Out vector) {
  const Index count = std::ssize(linked);
  Block block;
  block.anchors = {0};
  block.others.resize(count + negatives.rows);
  for (Node i = 0; i < count; ++i) block.observed.add(i, 1);
  block.observed.end_row();
  block.weights.assign(count, 1);
  block.anchor_weights = {static_cast<float>(count)};
  block.negatives = {.count = negatives.rows, .groups = 1, .first = count};

  Buffer<const float*> rows{vector.data()};
  rows.insert(rows.end(), linked.begin(), linked.end());
  for (Index i = 0; i < negatives.rows; ++i) rows.push_back(&negatives(i, 0));
  Matrix<float> d_rows(std::ssize(rows), tower.shape.width);
  Buffer<float> d_lambda(tower.similarity->lambda.size(), 0);
  const double rate = tower.traits.reads_features ? kRateOfRows : tower.spec.encoder.rate;
  const Manifold manifold = tower.similarity->shape.manifold;
  float memory = 0;
  for (Index step = 0; step < kSteps; ++step) {
    objective.evaluate(block, rows, d_rows, d_lambda);
    kernel::blend(d_rows.row(0), 1, d_rows.row(0), tower.row_decay() * static_cast<float>(count), vector);
    update_row(manifold, {step, rate * real(kSteps - step) / kSteps, 0}, d_rows.row(0), memory, vector);
  }
}

/// `neighbors` has the outputs of the nodes in `links`, entry by entry.
void fold_in_one(const Model& model, size_t index, const SparseRows& links, Index row, View<const float> neighbors,
                 View<const float> negatives, kernel::Out output) {
  const Tower& tower = model.towers.all[index];
  const Range columns = model.towers.columns_of(index);
  const Index target = std::ssize(output) - model.similarity->shape.width;
  const auto part = [&](Index side) { return output.subspan(side + columns.begin, columns.size()); };

  Buffer<const float*> all;
  Buffer<const float*> ahead;
  for (Index entry = links.offsets[row]; entry < links.offsets[row + 1]; ++entry) {
    all.push_back(&neighbors(entry, columns.begin));
    if (links.values[entry] != 0) ahead.push_back(all.back() + target);
  }
  for (Index side = 0; side < std::ssize(output); side += model.similarity->shape.width) {
    kernel::sum_rows(part(side), all);
    kernel::scale(part(side), 1 / static_cast<float>(all.size()), part(side));
    for (const float*& neighbor : all) neighbor += target;
  }
  // A method that is solved directly has no loss, and a tree's context vectors are no node's.
  if (ahead.empty() || tower.spec.sampler.negatives == 0) return;
  descend(tower, *make_objective(*tower.similarity, tower.spec.loss), ahead, negatives.columns(columns + target),
          part(0));
}

}  // namespace

void fold_in(const Comm& comm, const Model& model, NewNodes& found) {
  const Range others = found.are_targets ? model.nodes.sources() : model.nodes.targets();
  Random random(model.plan.protocol.seed, Purpose::kNegatives);
  Buffer<Node> drawn(kNegatives);
  for (Node& node : drawn) node = static_cast<Node>(others.begin + random.below(others.size()));
  const Matrix<float> negatives = fetch_rows(comm, model.nodes.partition, model.outputs, drawn);

  for (Index first = 0; comm.any(first < found.links.rows()); first += kNodesPerRound) {
    const Range some = Range{0, found.links.rows()} & Range{first, first + kNodesPerRound};
    SparseRows links;
    for (Index row = some.begin; row < some.end; ++row) {
      each_of_sample(found.links.range(row), kMostLinks, [&](Index entry) { links.add_entry_of(found.links, entry); });
      links.end_row();
    }
    const Matrix<float> neighbors = fetch_rows(comm, model.nodes.partition, model.outputs, links.columns);
    parallel_for(some.size(), [&](Index i, int /*thread*/) {
      const bool has_features = found.features.dim > 0 && !lacks_features(found.features, some.begin + i);
      for (size_t tower = 0; tower < model.towers.all.size(); ++tower) {
        if (links.degree(i) > 0 && !(has_features && model.towers.all[tower].traits.reads_features))
          fold_in_one(model, tower, links, i, neighbors, negatives, found.outputs.row(some.begin + i));
      }
    });
  }
}

}  // namespace krein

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
constexpr Index kNodesPerRound = 1024;
/// So many nodes meet the negatives in one product. Fewer are padded, so that a node's vector depends on no other.
constexpr Index kNodesPerBlock = 16;

/// Adagrad's, for a network's tower; its own rate is Adam's.
constexpr double kRateOfRows = 0.15;

/// Some new nodes in one tower.
struct Unplaced {
  std::vector<kernel::Out> vectors;
  SparseRows observed;          ///< a row for each, of places among the next
  Buffer<const float*> linked;  ///< target vectors
};

void descend(const Tower& tower, Objective& objective, const Unplaced& nodes, View<const float> negatives) {
  const Index count = std::ssize(nodes.vectors);
  Block block{.anchors = Buffer<Node>(kNodesPerBlock, 0), .observed = nodes.observed};
  block.others.resize(nodes.linked.size() + negatives.rows);
  block.weights.assign(nodes.linked.size(), 1);
  block.negatives = {
      .count = negatives.rows, .groups = 1, .members = kNodesPerBlock, .first = std::ssize(nodes.linked)};
  Buffer<const float*> rows;
  for (Index i = 0; i < kNodesPerBlock; ++i) {
    if (i >= count) block.observed.end_row();
    block.anchor_weights.push_back(static_cast<float>(block.observed.degree(i)));
    rows.push_back(nodes.vectors[i % count].data());
  }
  rows.insert(rows.end(), nodes.linked.begin(), nodes.linked.end());
  for (Index i = 0; i < negatives.rows; ++i) rows.push_back(&negatives(i, 0));
  Matrix<float> d_rows(std::ssize(rows), tower.shape.width);
  Buffer<float> d_lambda(tower.similarity->lambda.size(), 0);

  const double rate = tower.traits.reads_features ? kRateOfRows : tower.spec.encoder.rate;
  std::array<float, kNodesPerBlock> memories{};
  for (Index step = 0; step < kSteps; ++step) {
    objective.evaluate(block, rows, d_rows, d_lambda);
    const Update update{step, rate * real(kSteps - step) / kSteps, 0};
    for (Index i = 0; i < count; ++i) {
      kernel::blend(d_rows.row(i), 1, d_rows.row(i), tower.row_decay() * block.anchor_weights[i], nodes.vectors[i]);
      update_row(tower.similarity->shape.manifold, update, d_rows.row(i), memories[i], nodes.vectors[i]);
    }
  }
}

/// Starts a node's `output` at the mean of its neighbours' in these columns, which `neighbors` has entry by entry. Adds
/// it to `nodes` if any of its links lead away from it.
void start(const SparseRows& links, Index row, View<const float> neighbors, Range columns, Index width,
           kernel::Out output, Unplaced& nodes) {
  const Index target = std::ssize(output) - width;
  const auto part = [&](Index side) { return output.subspan(side + columns.begin, columns.size()); };
  Buffer<const float*> all;
  for (auto [entry, end] = links.range(row); entry < end; ++entry) {
    all.push_back(&neighbors(entry, columns.begin));
    if (links.values[entry] == 0) continue;
    nodes.observed.add(static_cast<Node>(nodes.linked.size()), 1);
    nodes.linked.push_back(all.back() + target);
  }
  for (Index side = 0; side < std::ssize(output); side += width) {
    kernel::sum_rows(part(side), all);
    kernel::scale(part(side), 1 / static_cast<float>(all.size()), part(side));
    for (const float*& neighbor : all) neighbor += target;
  }
  if (std::ssize(nodes.linked) == nodes.observed.entries()) return;
  nodes.observed.end_row();
  nodes.vectors.push_back(part(0));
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
    for (size_t index = 0; index < model.towers.all.size(); ++index) {
      const Tower& tower = model.towers.all[index];
      const Range columns = model.towers.columns_of(index);
      const Index width = model.similarity->shape.width;
      parallel_ranges(some.size(), [&](Range mine, int /*thread*/) {
        const std::unique_ptr<Objective> objective = make_objective(*tower.similarity, tower.spec.loss);
        for (Index i = mine.begin; i < mine.end;) {
          Unplaced nodes;
          for (; i < mine.end && std::ssize(nodes.vectors) < kNodesPerBlock; ++i) {
            const bool has_features = found.features.dim > 0 && !lacks_features(found.features, first + i);
            if (links.degree(i) > 0 && !(has_features && tower.traits.reads_features))
              start(links, i, neighbors, columns, width, found.outputs.row(first + i), nodes);
          }
          // A method that is solved directly has no loss, and a tree's context vectors are no node's.
          if (!nodes.vectors.empty() && tower.spec.sampler.negatives > 0)
            descend(tower, *objective, nodes, negatives.columns(columns + (negatives.cols - width)));
        }
      });
    }
  }
}

}  // namespace krein

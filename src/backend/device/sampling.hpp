#pragma once

#include "backend/device/interface.hpp"
#include "backend/device/runs.hpp"

namespace krein::device {

/// `Ragged` on the card.
class RaggedArray {
 public:
  struct View {
    const Index* offsets;
    const Node* columns;
    const float* values;

    KREIN_PORTABLE float value(Index entry) const { return values == nullptr ? 1 : values[entry]; }
  };

  View upload(const Ragged& rows) {
    return {offsets_.upload(rows.offsets), columns_.upload(rows.columns), values_.upload(rows.values)};
  }

 private:
  Array<Index> offsets_;
  Array<Node> columns_;
  Array<float> values_;
};

class LineArray {
 public:
  formula::Line upload(formula::Line line) {
    line.starts = starts_.upload({line.starts, static_cast<size_t>(line.items + 1)});
    line.guide = guide_.upload({line.guide, static_cast<size_t>(line.items)});
    return line;
  }

 private:
  Array<double> starts_;
  Array<Node> guide_;
};

/// One rank's share of a step. Each group of anchors shares its negatives, and is filled up with edges of no weight.
struct FlatBatch {
  Index groups = 0;
  Index members = 0;    ///< of a group
  Index negatives = 0;  ///< of a group

  Node* slots = nullptr;           ///< of the anchors, then of their partners, then of the negatives
  const float* weights = nullptr;  ///< for each slot: its edge's, or a negative's share of all edges'
  float* values = nullptr;         ///< what was observed of each edge
  bool* excluded = nullptr;        ///< anchors by negatives

  // Triples have these too, as in a `Block`.
  const Node* relations = nullptr;       ///< of the anchors
  const float* corrections = nullptr;    ///< for each slot
  const Index* own_negatives = nullptr;  ///< for each group
  const Node* touched = nullptr;         ///< the relations whose weights move, ascending
  Index touched_count = 0;

  KREIN_PORTABLE Index anchors() const { return groups * members; }
  KREIN_PORTABLE Index size() const { return (2 * anchors()) + (groups * negatives); }
};

/// Draws what `EdgeSampler` draws.
class Sampling {
 public:
  Sampling(const Recipe& recipe, const Ragged& edges, const formula::EdgeTables& tables)
      : recipe_(recipe),
        strata_(tables.strata, tables.strata + tables.stratum_count),
        is_uniform_(tables.is_uniform),
        edges_(edge_array_.upload(edges)),
        anchors_(anchor_array_.upload(tables.anchors)),
        negatives_(negative_array_.upload(tables.negatives)),
        batch_{0, recipe.group, recipe.negatives} {
    if (tables.shares != nullptr) shares_.upload({tables.shares, edges.columns.size()});
    std::vector<float> weights;
    std::vector<float> of_negatives;
    for (const formula::Stratum& stratum : strata_) {
      const Index groups = divide_up(stratum.draws, recipe.group);
      const Index negatives = groups * recipe.negatives;
      batch_.groups += groups;
      weights.resize(weights.size() + stratum.draws, stratum.weight);
      weights.resize(batch_.anchors(), 0);
      of_negatives.resize(of_negatives.size() + negatives, stratum.weight * static_cast<float>(stratum.draws) /
                                                               static_cast<float>(std::max<Index>(negatives, 1)));
    }
    weights.resize(batch_.size());
    std::ranges::copy(of_negatives, std::copy_n(weights.begin(), batch_.anchors(), weights.begin() + batch_.anchors()));
    batch_.weights = weights_.upload(weights);
    batch_.slots = slots_.resize(batch_.size());
    batch_.values = values_.resize(batch_.anchors());
    batch_.excluded = excluded_.resize(batch_.anchors() * recipe.negatives);
    positions_.resize(batch_.groups * recipe.negatives);
  }

  const FlatBatch& draw(Index step) {
    Range groups;
    for (const formula::Stratum& stratum : strata_) {
      groups = {groups.end, groups.end + divide_up(stratum.draws, batch_.members)};
      draw_stratum(step, stratum, groups);
    }
    resolve_negatives();
    exclude();
    if (recipe_.sides == 2) {
      for_each(batch_.size(),
               [b = batch_] KREIN_ON_CARD(Index i) { b.slots[i] = (2 * b.slots[i]) + (i < b.anchors() ? 0 : 1); });
    }
    return batch_;
  }

  // The stages are public, since nvcc takes no lambda from a private method. Until the last, slots are nodes.

  void draw_stratum(Index step, formula::Stratum stratum, Range groups) {
    for_each(groups.size() * batch_.members, [=, b = batch_, line = anchors_, edges = edges_, shares = shares_.data(),
                                              first = recipe_.owned.begin,
                                              observes = recipe_.observes_weights] KREIN_ON_CARD(Index i) {
      const Index drawn = (step * stratum.draws) + formula::at_most(i, stratum.draws - 1);
      const double position = formula::Pass(stratum, drawn / stratum.edges).position(drawn % stratum.edges);
      const Index row = line.find(position);
      const Index entry =
          formula::entry_at({edges.offsets[row], edges.offsets[row + 1]}, shares, line.fraction(row, position));
      const Index anchor = (groups.begin * b.members) + i;
      b.slots[anchor] = static_cast<Node>(first + row);
      b.slots[b.anchors() + anchor] = edges.columns[entry];
      b.values[anchor] = observes ? edges.value(entry) : 1;
    });
    for_each(groups.size() * batch_.negatives,
             [=, count = batch_.negatives, positions = positions_.data()] KREIN_ON_CARD(Index i) {
               const Index first = (groups.begin + (i / count)) * count;
               formula::NegativeDraws draws(stratum, step, first);
               draws.skip(i % count);
               positions[first + (i % count)] = draws.next();
             });
  }

  void resolve_negatives() {
    const bool asks = !is_uniform_ && recipe_.peers != nullptr;
    const Node* answers = asks ? answers_.upload(recipe_.peers->resolve(positions_.staged())) : nullptr;
    for_each(positions_.size(), [=, b = batch_, positions = positions_.data(), line = negatives_,
                                 is_uniform = is_uniform_] KREIN_ON_CARD(Index i) {
      b.slots[(2 * b.anchors()) + i] =
          asks ? answers[i]
               : static_cast<Node>(is_uniform ? static_cast<Index>(positions[i]) : line.find(positions[i]));
    });
  }

  void exclude() {
    for_each(excluded_.size(), [b = batch_, edges = edges_, first = recipe_.owned.begin,
                                excludes_neighbors = recipe_.excludes_neighbors] KREIN_ON_CARD(Index pair) {
      const Index anchor = pair / b.negatives;
      const Node negative = b.slots[(2 * b.anchors()) + (anchor / b.members * b.negatives) + (pair % b.negatives)];
      const Index* row = edges.offsets + (b.slots[anchor] - first);
      const Index at = excludes_neighbors ? lower_bound(edges.columns, row[0], row[1], negative) : row[1];
      b.excluded[pair] = negative == b.slots[anchor] || (at < row[1] && edges.columns[at] == negative);
    });
  }

 private:
  const Recipe& recipe_;
  std::vector<formula::Stratum> strata_;
  bool is_uniform_;

  RaggedArray edge_array_;
  LineArray anchor_array_, negative_array_;
  RaggedArray::View edges_;
  formula::Line anchors_, negatives_;
  Array<float> shares_;

  FlatBatch batch_;
  Array<Node> slots_, answers_;
  Array<float> weights_, values_;
  Array<bool> excluded_;
  Array<double> positions_;
};

}  // namespace krein::device

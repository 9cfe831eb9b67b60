#include "support/triples.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <map>

#include "support/formulas.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 24;
constexpr Index kRelations = 4;

/// Calls `visit(block, anchor, its negatives)` for each triple of so many steps.
template <class Visit>
void each_drawn(const Dataset& dataset, const std::string& words, Index steps, const Visit& visit) {
  const auto sampler =
      sampler_for(world(), plain_settings("model.relations=complex sample.negatives=8 " + words), dataset);
  Batch batch;
  for (Index step = 0; step < steps; ++step) {
    sampler->draw(step, batch);
    for (const Block& block : batch) {
      const std::vector<std::vector<Index>> negatives = negatives_of(block);
      for (size_t i = 0; i < block.anchors.size(); ++i) visit(block, i, negatives[i]);
    }
  }
}

TEST_CASE("every triple and its inverse weigh the same, and meet only false tails of the relation's types") {
  for (const Index types : {1, 3}) {
    for (const char* loss : {"softmax", "logistic"}) {
      const Triples listed = random_triples(kNodes, kRelations, 90, types, types);
      const Triples all = with_inverses(listed);
      const Dataset dataset = make_typed_dataset(world(), kNodes, kRelations, listed, types);
      constexpr Index kSteps = 600;
      std::vector<double> weights(all.size());
      bool are_allowed = true;
      each_drawn(dataset, fmt::format("loss.kind={} sample.exclude_neighbors=true", loss), kSteps,
                 [&](const Block& block, size_t i, const std::vector<Index>& negatives) {
                   const Relation relation = block.relations[i];
                   weights.at(std::distance(all.begin(), all.find({block.anchors[i], relation, block.others[i]}))) +=
                       block.weights[i];
                   for (const Index other : negatives) {
                     const Node node = block.others[other];
                     const bool is_of_type =
                         std::ranges::count(dataset.relations.tail_types[relation], dataset.nodes.types.of(node)) == 1;
                     const bool is_ruled_out =
                         node != block.anchors[i] && !block.corrections.empty() && block.corrections[other] < -1e9;
                     are_allowed = are_allowed && !all.contains({block.anchors[i], relation, node}) &&
                                   (is_of_type || is_ruled_out);
                   }
                 });
      CHECK(are_allowed);
      world().all_reduce(std::span(weights));
      for (const double weight : weights)
        CHECK(weight == doctest::Approx(16.0 * kSteps / real(std::ssize(all))).epsilon(0.04));
    }
  }
}

TEST_CASE("under the softmax's corrections every node counts once among a triple's negatives, however frequent") {
  Triples listed = random_triples(kNodes, 1, 50, 7);
  for (Node node = 1; node < kNodes; ++node) listed.emplace(0, 0, node);
  const Dataset dataset = make_typed_dataset(world(), kNodes, 1, listed);
  std::vector<double> counted(kNodes);
  std::vector<double> eligible(kNodes);
  each_drawn(dataset, "loss.kind=softmax sample.negatives=40 sample.group=16 sample.batch=64", 400,
             [&](const Block& block, size_t i, const std::vector<Index>& negatives) {
               for (Node node = 0; node < kNodes; ++node) eligible[node] += node != block.others[i] ? 1 : 0;
               for (const Index other : negatives) {
                 const bool is_own = std::cmp_equal(other - block.negatives.first, i);
                 counted[block.others[other]] += is_own ? 1 : std::exp(block.corrections[other]);
               }
             });
  for (std::vector<double>* sums : {&counted, &eligible}) world().all_reduce(std::span(*sums));
  for (Node node = 0; node < kNodes; ++node) CHECK(counted[node] / eligible[node] == doctest::Approx(1).epsilon(0.08));
}

}  // namespace
}  // namespace krein::test

#include "support/triples.hpp"

#include <doctest/doctest.h>

#include <map>

#include "eval/protocol.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 45;
constexpr Index kRelations = 4;

/// Small whole numbers, so that scores are exact and often tie.
float coordinate(Index node, Index k) { return static_cast<float>(Random(node, k).below(3) - 1); }

TEST_CASE("triples are ranked from both ends among their types, filtered, with ties against them and misses counted") {
  for (const Index types : {1, 3}) {
    Random random(types);
    std::array<Triples, 3> parts;
    const Triples listed = random_triples(kNodes, kRelations, 300, types, types);
    for (const auto& triple : listed) parts.at(random.below(3)).insert(triple);
    const Dataset dataset = make_typed_dataset(world(), kNodes, kRelations, parts[0], types);
    const Range owned = dataset.nodes.owned();
    const HeldOut held{rows_of_triples(parts[1], owned), rows_of_triples(parts[2], owned)};

    constexpr Index kDim = 3;
    Matrix<float> vectors(owned.size(), kDim);
    for (Index i = 0; i < vectors.rows * kDim; ++i) vectors.data[i] = coordinate(owned.begin + (i / kDim), i % kDim);
    const std::unique_ptr<Similarity> similarity = make_similarity({"ips", kDim});
    Embedding embedding = embedding_of(*similarity, dataset.nodes.partition, vectors);
    embedding.relate = [](Relation relation, const float* y, float* moved) {
      for (Index k = 0; k < kDim; ++k) moved[k] = y[k] * coordinate(kNodes + relation, k);
    };
    const auto score = [](Node head, Relation relation, Node tail) {
      float sum = 0;
      for (Index k = 0; k < kDim; ++k)
        sum += coordinate(head, k) * coordinate(kNodes + relation, k) * coordinate(tail, k);
      return sum;
    };

    const Triples all = with_inverses(listed);
    std::map<std::string, std::vector<double>> ranks{{"r1", {INFINITY, INFINITY}}, {"", {INFINITY, INFINITY}}};
    for (const auto& [head, relation, tail] : with_inverses(parts[2])) {
      double rank = 1;
      for (const int type : dataset.relations.tail_types[relation]) {
        for (auto [rival, end] = dataset.nodes.of_type(type); rival < end; ++rival)
          rank += !all.contains({head, relation, rival}) && score(head, relation, rival) >= score(head, relation, tail)
                      ? 1
                      : 0;
      }
      ranks[dataset.relations.names[relation / 2]].push_back(rank);
      ranks[""].push_back(rank);
    }

    RankingTask task = ranking_task(world(), {}, dataset, held, Role::kTest, kMaxNodes);
    task.itemizes = true;
    task.misses = {0, 2, 0, 0, 0};
    const Metrics metrics = measure(world(), embedding, task);
    CHECK(metrics.by_relation.size() == kRelations);
    for (const auto& [name, own] : ranks) {
      std::map<std::string, double> means;
      for (const double rank : own) {
        means["mrr"] += 1 / rank / real(std::ssize(own));
        for (const int k : {1, 3, 10}) means[fmt::format("hits{}", k)] += (rank <= k ? 1 : 0) / real(std::ssize(own));
      }
      if (!name.empty()) means["triples"] = real(std::ssize(own)) / 2;
      for (const auto& [metric, mean] : means)
        CHECK((name.empty() ? metrics.values : metrics.by_relation.at(name)).at(metric) == doctest::Approx(mean));
    }
  }
}

}  // namespace
}  // namespace krein::test

#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

#include "krein/krein.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

using Numbers = std::vector<std::int64_t>;
using List = std::vector<std::pair<std::string, float>>;

constexpr Index kUsers = 12;
constexpr Index kItems = 9;  // with the ids 100 and on

std::vector<float> features_of(Index id) {
  return {std::sin(static_cast<float>(id)), std::cos(static_cast<float>(3 * id)), id < 100 ? 0.0F : 1.0F};
}

/// Each user likes a third of the items. The root brings it all.
Run shop(const Context& context, const std::string& setting = "data.bipartite=true") {
  Numbers users;
  Numbers items;
  Numbers ids;
  std::vector<float> rows;
  for (Index i = 0; i < kUsers * kItems && world().is_root(); ++i) {
    if (i / kItems % 3 != i % 3) continue;
    users.push_back(i / kItems);
    items.push_back(100 + (i % kItems));
  }
  for (Index i = 0; i < kUsers + kItems && world().is_root(); ++i) {
    ids.push_back(i < kUsers ? i : 100 + i - kUsers);
    std::ranges::copy(features_of(ids.back()), std::back_inserter(rows));
  }
  return context.train({{.edges = EdgeArrays{Ids(users), Ids(items)},
                         .features = FeatureArrays{Ids(ids), 3, rows},
                         .settings = {"model.encoder=mlp", "model.similarity=ips", "model.dim=4", "model.hidden=8",
                                      "train.steps=30", "split.kind=none", setting}}});
}

Context all_ranks() { return {.comm = Communicator(world()), .threads = 1}; }

/// The neighbours of this rank's queries, end to end.
List listed(const Run& run, const NeighborsRequest& request) {
  List list;
  run.neighbors(request, [&](const NeighborsResult& part) {
    for (size_t i = 0; i < part.scores.size(); ++i) list.emplace_back(part.targets[i], part.scores[i]);
  });
  return list;
}

TEST_CASE("similar nodes are the others of the same side, by cosine") {
  const Run run = shop(all_ranks());
  for (const auto& [first, count] : {std::pair{Index{0}, kUsers}, {Index{100}, kItems}}) {
    const std::string asked = std::to_string(first + world().rank());
    const List found = listed(run, {.ids = Ids{asked}, .k = 50, .similar = true});
    REQUIRE(std::ssize(found) == count - 1);
    CHECK(std::ranges::is_sorted(found, std::greater(), &List::value_type::second));
    for (const auto& [id, score] : found) {
      CHECK((id != asked && Range{first, first + count}.contains(std::stoi(id))));
      const std::vector<float> both = run.vectors({asked, id}).values;
      const auto dot = [&](int a, int b) { return std::inner_product(&both[a], &both[a] + 4, &both[b], 0.0); };
      CHECK(score == doctest::Approx(dot(0, 4) / std::sqrt(dot(0, 0) * dot(4, 4))).epsilon(1e-4));
    }
  }
}

TEST_CASE("new nodes join the candidates, replace their namesakes, and are not their own neighbours") {
  // Both are like item 101; one takes the place of item 100.
  std::vector<float> rows = features_of(101);
  std::ranges::copy(features_of(101), std::back_inserter(rows));
  const bool brings = world().rank() == world().size() - 1;
  const NewNodeInput fresh{brings ? FeatureArrays{{"new", "100"}, 3, rows} : FeatureArrays{}};
  const Run run = shop(all_ranks());
  const Ids asked{std::to_string(world().rank())};
  const List all = listed(run, {.ids = asked, .k = 50, .new_candidates = fresh});
  REQUIRE(all.size() == kItems + 1);
  CHECK(std::ranges::is_sorted(all, std::greater(), &List::value_type::second));
  const std::map<std::string, float> scores(all.begin(), all.end());
  for (const char* id : {"new", "100"}) CHECK(scores.at(id) == doctest::Approx(scores.at("101")).epsilon(1e-4));
  CHECK(listed(run, {.ids = asked, .k = 3, .new_candidates = fresh}) == List(all.begin(), all.begin() + 3));

  const auto ids_of = [](const List& list) {
    std::set<std::string> ids;
    for (const auto& entry : list) ids.insert(entry.first);
    return ids;
  };
  CHECK(ids_of(listed(run, {.ids = asked, .candidates = Ids{"new", "105"}, .new_candidates = fresh})) ==
        std::set<std::string>{"new", "105"});
  const Run plain = shop(all_ranks(), "data.bipartite=false");
  const auto others = ids_of(listed(plain, {.ids = Ids{"new"}, .k = 50, .new_nodes = fresh, .new_candidates = fresh}));
  CHECK((others.size() == kUsers + kItems && !others.contains("new")));
}

TEST_CASE("evaluation counts and leaves out training edges and unknown ids") {
  const Run run = shop(all_ranks());
  const auto evaluate = [&](const Ids& users, const Ids& items) {
    return run.evaluate({world().is_root() ? EdgeArrays{users, items} : EdgeArrays{}});
  };
  const Measurement mixed = evaluate({"0", "1", "0", "1", "2", "nobody"}, {"101", "102", "100", "101", "102", "100"});
  CHECK(mixed.values == evaluate({"0", "1"}, {"101", "102"}).values);
  CHECK_SAYS(mixed.text, "left out 3 training edges and 1 with unknown ids");
  const auto json = nlohmann::json::parse(mixed.json);
  CHECK((json["training_edges"] == 3 && json["unknown_edges"] == 1 && json["queries"] == 2));
  CHECK_SAYS(failure_of([&] { evaluate({"0"}, {"100"}); }), "no held-out edges to rank; left out 1 training");
}

TEST_CASE("the first rank's observer hears the log, and any rank can stop all") {
  struct Log : Observer {
    std::string text;
    void message(std::string_view line) override { text += line; }
  };
  const auto log = std::make_shared<Log>();
  Context context = all_ranks();
  context.observer = log;
  context.stop = [] { return world().rank() == world().size() - 1; };
  CHECK_THROWS_AS(shop(context), Stopped);
  CHECK(contains(log->text, "21 nodes") == world().is_root());
  const EdgeArrays ring{{"a", "b", "c", "d"}, {"b", "c", "d", "a"}};
  CHECK_THROWS_AS(context.train({{.edges = ring, .settings = {"method=mds", "model.dim=2"}}}), Stopped);
}

}  // namespace
}  // namespace krein::test

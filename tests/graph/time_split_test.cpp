#include "graph/time_split.hpp"

#include "core/random.hpp"
#include "graph/split.hpp"
#include "io/graph_file.hpp"
#include "support/inputs.hpp"

namespace krein::test {

TEST_CASE("the latest edges are held out by their first time, and what recurs later does not show in the ages") {
  Dataset dataset = load({edges_file("a b 2000\nb c 2001\na b 2004\nc d 2002\nb c 2002\nd e 2004\n")},
                         {"data.time=3", "data.directed=true"});
  HeldOut held = split_dataset(world(), {.kind = "time", .valid = 0.25, .test = 0.25}, dataset);
  CHECK(rows_text(dataset.nodes, held.test) == "a:|b:|c:|d:e,|e:|");
  CHECK(rows_text(dataset.nodes, held.valid) == "a:|b:|c:d,|d:|e:|");
  const Scratch scratch;
  io::write_graph_file(world(), scratch / "graph.h5", dataset, held);
  std::tie(dataset, held) = io::GraphFile(world(), scratch / "graph.h5").read_split(dataset.nodes);
  CHECK(rows_text(dataset.nodes, dataset.ages) == "a:b*4,|b:c*3,|c:|d:|e:|");
  rejoin(dataset, held);
  CHECK(edges_text(dataset) == "a:b,|b:c,|c:d,|d:|e:|");
  CHECK(rows_text(dataset.nodes, dataset.ages) == "a:b*4,|b:c*2,|c:d*2,|d:|e:|");
}

TEST_CASE("dates count in days, and a converted graph keeps both times of an edge") {
  const Dataset dataset = load(
      {edges_file("from,to,weight,day\na,b,2,2024-02-28\na,b,3,2024-03-01T00:00:00Z\nb,c,1,2024-03-01 13:00+01:00\n")},
      {"data.time=day"});
  const Scratch scratch;
  io::write_graph_file(world(), scratch / "graph.h5", dataset);
  for (const std::string setting : {"data.weighted=auto", "data.weighted=true"}) {
    const Dataset again = load({}, {"data.edges=" + (scratch / "graph.h5").string(), setting});
    CHECK(edges_text(again) == "a:b*5,|b:a*5,c,|c:b,|");
    CHECK(rows_text(again.nodes, again.ages) == "a:b*0.5,|b:a*0.5,c*0,|c:b*0,|");
    CHECK(rows_text(again.nodes, again.first_ages) == "a:b*2.5,|b:a*2.5,c*0,|c:b*0,|");
  }
  CHECK_SAYS(refusal({edges_file("a b 2023-02-29\n")}, {"data.time=3"}), "expected a number or a date");
}

TEST_CASE("cuts in time leave no part empty, and do not depend on the ranks") {
  for (Index seed = 0; seed < 40; ++seed) {
    const std::uint64_t distinct = seed % 2 == 0 ? 3 : 1000;
    std::vector<float> ages{0, 1, 2};
    for (std::uint64_t i = 0; i < 200; ++i) ages.push_back(static_cast<float>(mix(mix(seed) + i) % distinct));
    const double test = 0.02 * static_cast<double>(seed + 1);
    const Range mine = Range{0, std::ssize(ages)}.piece(world().rank(), world().size());
    const TimeCuts cuts = cut_by_age(world(), std::span(ages).subspan(mine.begin, mine.size()), 0.05, test);
    const TimeCuts alone = cut_by_age(Comm(), ages, 0.05, test);
    CHECK((cuts.test == alone.test && cuts.valid == alone.valid));
    const auto count = [&](Role role) {
      return std::ranges::count(ages, role, [&](float age) { return cuts.role_of(age); });
    };
    CHECK((count(Role::kTrain) > 0 && count(Role::kValid) > 0 && count(Role::kTest) > 0));
    if (distinct > 3) CHECK(std::abs(static_cast<double>(count(Role::kTest)) - (test * 203)) < 3);
  }
  const std::vector<float> ages{0, 0, 1};
  CHECK_SAYS(failure_of([&] { cut_by_age(world(), ages, 0.1, 0.1); }), "too few distinct times");
}

TEST_CASE("listed edges leave the training, whether or not it had them") {
  Dataset dataset = load({edges_file("a b 2\nb c 3\nc d 4\nd a 5\n"),
                          {"split.valid_edges", "v", "b a\na c\n"},
                          {"split.test_edges", "t", "a c\nb z\n"}});
  const HeldOut held = split_dataset(world(), {.kind = "edges", .valid = 0.4, .test = 0.4}, dataset);
  CHECK(edges_text(dataset) == "a:d*5,|b:c*3,|c:b*3,d*4,|d:a*5,c*4,|");
  CHECK(rows_text(dataset.nodes, held.valid) == "a:b*2,|b:a*2,|c:|d:|");
  CHECK(rows_text(dataset.nodes, held.test) == "a:c,|b:|c:a,|d:|");
}

}  // namespace krein::test

#include "io/graph_file.hpp"

#include "graph/fingerprint.hpp"
#include "io/load.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

const InputFile kLabels{"data.labels", "labels", "a x\nc y\nc x\n"};

Dataset converted(const Dataset& dataset, const std::vector<InputFile>& more = {},
                  std::vector<std::string> settings = {}) {
  const Scratch scratch;
  io::write_graph_file(world(), scratch / "g.h5", dataset);
  settings.push_back("data.edges=" + (scratch / "g.h5").string());
  return load(more, settings);
}

void check_same(const Dataset& first, const Dataset& second) {
  CHECK(edges_text(first) == edges_text(second));
  CHECK(features_text(first) == features_text(second));
  CHECK(fingerprint(world(), first) == fingerprint(world(), second));
}

TEST_CASE("a converted graph reads back") {
  for (const bool flag : {false, true}) {
    Dataset dataset = make_dataset(world(), 300, random_edges(300, 2000, 1), flag);
    add_features(dataset, 7, flag);
    const Dataset back = converted(dataset);
    check_same(back, dataset);
    CHECK(back.features.is_sparse == flag);
  }
  const Dataset sided = load({edges_file("a b 2\nb b 3\nc d 1\n"), kLabels}, {"data.bipartite=true"});
  check_same(converted(sided), sided);
}

TEST_CASE("settings and other files change a converted graph as they would its text") {
  const InputFile edges = edges_file("a b 2\nb a 4\nc b 5\n");
  const InputFile features = features_file("a 1:1\nb 2:1\nc 3:1\n");
  const InputFile nodes{"data.nodes", "nodes", "0\n"};
  const InputFile others = features_file("a 1 2\nb 3 4\nc 5 6\nA 7 8\n");
  const Dataset stored = load({edges, features, kLabels}, {"data.directed=true"});
  check_same(converted(stored, {nodes}), load({edges, features, kLabels, nodes}, {"data.directed=true"}));
  check_same(converted(stored, {others}, {"data.directed=false"}), load({edges, others, kLabels}));
  check_same(converted(load({edges}), {}, {"data.weighted=false"}), load({edges}, {"data.weighted=false"}));
  CHECK(edges_text(converted(load({edges}), {}, {"data.directed=true"})) == edges_text(load({edges})));

  const Dataset ratings = load({edges_file("a b -2\nb c 0\n")}, {"loss.kind=gaussian"});
  check_same(converted(ratings, {}, {"loss.kind=gaussian"}), ratings);
  CHECK_SAYS(failure_of([&] { converted(ratings); }), "loss.kind=gaussian");
}

TEST_CASE("a graph file that breaks its promises is refused") {
  const auto refused = [](const std::function<void(Dataset&)>& damage) {
    Dataset dataset = make_dataset(world(), 8, {{0, 1}, {0, 2}, {3, 7}});
    if (world().is_root()) damage(dataset);
    return failure_of([&] { converted(dataset); });
  };
  CHECK_SAYS(refused([](Dataset& dataset) { dataset.edges.columns[1] = 8; }), "not below 8");
  CHECK_SAYS(refused([](Dataset& dataset) { dataset.edges.columns[1] = 1; }), "do not rise");
  CHECK_SAYS(refused([](Dataset& dataset) { dataset.edges.columns[0] = 0; }), "linked to itself");
  CHECK_SAYS(refused([](Dataset& dataset) { dataset.edges.columns[1] = 3; }), "not in both its rows");
  CHECK_SAYS(refused([](Dataset& dataset) { dataset.edges.offsets[1] = 99; }), "offsets");
  CHECK_SAYS(refused([](Dataset& dataset) { dataset.nodes.ids.bytes[0] = '1'; }), "repeated or out of order");

  const Scratch scratch;
  io::Hdf5Writer file(world(), scratch / "g.h5");
  file.write_text("format", "krein graph");
  file.write_root_list<Index>("version", std::vector<Index>{3});
  file.commit();
  CHECK_SAYS(refusal({}, {"data.edges=" + (scratch / "g.h5").string()}), "format version 3");
}

}  // namespace
}  // namespace krein::test

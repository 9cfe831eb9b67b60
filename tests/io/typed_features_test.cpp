#include "config/config.hpp"
#include "graph/fingerprint.hpp"
#include "graph/scaling.hpp"
#include "graph/split.hpp"
#include "io/graph_file.hpp"
#include "io/load.hpp"
#include "io/scaling_file.hpp"
#include "io/typed_paths.hpp"
#include "support/triple_lines.hpp"

namespace krein::test {
namespace {

const InputFile kEdges = edges_file("a1 p1\na2 p2\np1 v\np2 v\n");
const InputFile kTypes{"data.types", "types", "a1 author\na2 author\np1 paper\np2 paper\nv venue\n"};
constexpr const char* kAuthors = "id,age,height\na1,30,1\na2,50,1\n";

std::string list_of(const Scratch& scratch, const std::vector<std::pair<std::string, std::string>>& files) {
  std::string list;
  for (const auto& [type, text] : files)
    list += fmt::format("{}{}={}", list.empty() ? "" : ",", type, scratch.write(type + ".txt", text).string());
  return list;
}

Dataset with_features(const std::vector<std::pair<std::string, std::string>>& files,
                      const std::vector<InputFile>& graph = {kEdges, kTypes}, std::vector<std::string> settings = {}) {
  const Scratch scratch;
  settings.push_back("data.features=" + list_of(scratch, files));
  return load(graph, settings);
}

/// Returns the scaling as a file gives it back.
Scaling scale(const std::string& kind, Dataset& dataset) {
  const Scratch scratch;
  io::Hdf5Writer file(world(), scratch / "scaling.h5");
  io::write_scaling(file, Scaling::fit(world(), kind, dataset.features, dataset.roles));
  file.commit();
  Scaling scaling = io::read_scaling(io::Hdf5Reader(scratch / "scaling.h5"));
  scaling.apply(dataset.features);
  return scaling;
}

TEST_CASE("each type's features lie in their own columns, and are scaled by their own rows") {
  Dataset dense = with_features({{"author", kAuthors}, {"paper", "id,year\np1,2000\np2,2004\n"}});
  CHECK(features_text(dense) == "p1:0=2000,|p2:0=2004,|v:|a1:1=30,2=1,|a2:1=50,2=1,|");
  split_dataset(world(), {}, dense);
  scale("standardize", dense);
  CHECK(features_text(dense) == "p1:0=-1,|p2:0=1,|v:|a1:1=-1,|a2:1=1,|");
  for (Index row = 0; row < dense.features.rows(); ++row)
    CHECK(dense.features.lacks(row) == (dense.nodes.ids[row] == "v"));

  Dataset mixed = with_features({{"author", kAuthors}, {"paper", "p1 0:3\np2 7:4\n"}});
  const Scaling scaling = scale("unit", mixed);
  CHECK(features_text(mixed) == "p1:0=1,|p2:1=1,|v:|a1:2=-1,|a2:2=1,|");
  CHECK(mixed.features.dim == std::ssize(scaling.columns));

  const Scratch scratch;
  const auto newcomers = [&](const Path& path) {
    io::FeaturedNodes read = io::load_typed_features(world(), path, settings_with().data, scaling.blocks, {});
    scaling.apply(read.features);
    return features_text(read.nodes, read.features);
  };
  // Indices count from 0 as they did in training, and columns are matched by name.
  CHECK(newcomers(list_of(scratch, {{"paper", "p 7:9\n"}, {"author", "id,height,age\na,1,60\n"}})) == "a:2=2,|p:1=1,|");
  CHECK_SAYS(failure_of([&] { newcomers(list_of(scratch, {{"venue", "w 1:1\n"}})); }), "has features for 'paper'");
  CHECK_SAYS(failure_of([&] { newcomers(scratch / "paper.txt"); }), "TYPE=FILE");
}

TEST_CASE("a converted graph keeps the features of its types") {
  for (const char* papers : {"p1 1:3\np2 7:4\n", "id,year\np1,2000\np2,2004\n"}) {
    for (const std::vector<InputFile>& more : {std::vector<InputFile>{}, {{"data.nodes", "nodes", "v\n"}}}) {
      Dataset dataset = with_features({{"author", kAuthors}, {"paper", papers}});
      const Scratch scratch;
      io::write_graph_file(world(), scratch / "g.h5", dataset);
      Dataset back = load(more, {"data.edges=" + (scratch / "g.h5").string()});
      CHECK(fingerprint(world(), back) == fingerprint(world(), dataset));
      scale("standardize", dataset);
      scale("standardize", back);
      CHECK(features_text(back) == features_text(dataset));
    }
  }
}

TEST_CASE("files of features say whose they are") {
  const Dataset alone = with_features({{"author", "a 1:1\n"}, {"paper", "p 1:2\n"}}, {edges_file("a p\n")});
  CHECK(lines_of(alone) == Lines{"a author-paper p"});
  CHECK(features_text(with_features({{"source", "1 1:5\n"}, {"target", "1 1:6\n"}}, {edges_file("1 1\n")},
                                    {"data.bipartite=true"})) == "1:0=5,|1:1=6,|");
  CHECK(features_text(with_features({{"b", "1 1:5\n"}}, {edges_file("src,dst,src_type,dst_type\n1,1,a,b\n")})) ==
        "a:1:|b:1:0=5,|");
  CHECK_SAYS(failure_of([] { with_features({{"paper", kAuthors}}); }), "'a1' has the types");
  CHECK_SAYS(failure_of([] {
               with_features({{"paper", "p1 1:1\n"}}, {kEdges, kTypes}, {"data.missing_features=0"});
             }),
             "1 of 2 nodes have no row");
}

TEST_CASE("a list of files is relative to its config, and a file whose name looks like one is that file") {
  const Scratch scratch;
  const auto features = [&](const std::string& value) {
    const Settings settings =
        config::make_settings(config::read_yaml(scratch.write("config.yaml", "data:\n  features: " + value)));
    CHECK(config::make_settings(config::parse_yaml(config::to_yaml(settings), "/a/b")).data.features ==
          settings.data.features);
    world().barrier();
    return settings.data.features;
  };
  CHECK(features("[a=x.csv, b=/y.svm]") == "a=" + (scratch / "x.csv").string() + ",b=/y.svm");
  const Path odd = scratch.write("day=3.csv", "");
  CHECK(features("day=3.csv") == odd);
  CHECK(io::typed_paths(odd).empty());
}

}  // namespace
}  // namespace krein::test

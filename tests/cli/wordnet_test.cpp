#include <algorithm>

#include "io/file.hpp"
#include "support/facts.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

std::string content(const Path& path) { return io::read_file(path, Index{1} << 28U); }

bool lacks_wordnet() {
  if (std::filesystem::exists("/usr/share/wordnet/data.noun")) return false;
  MESSAGE("skipped: wordnet-base is not installed");
  return true;
}

TEST_CASE("WordNet's mammals have their published counts") {
  if (lacks_wordnet()) return;
  const Scratch scratch;
  const Arguments make{"dataset", "wordnet", "--root", "mammal.n.01", "--out", scratch.path()};
  krein_ok(make);
  const nlohmann::json facts = inspect(
      {"--edges", scratch / "edges.tsv", "--features", scratch / "features.svm", "--labels", scratch / "labels.tsv"});
  CHECK(facts["nodes"] == 1182);
  CHECK(facts["edges"] == 6542);
  CHECK(facts["features"] == std::ranges::count(content(scratch / "vocabulary.txt"), '\n'));
  CHECK(contains(content(scratch / "edges.tsv"), "\ndog.n.01\tcanine.n.02\n"));
  CHECK(contains(content(scratch / "labels.tsv"), "\ndog.n.01\tnoun.animal\n"));
  scratch.write("labels.tsv", "mine");
  CHECK(krein(make).status == 1);
  CHECK(content(scratch / "labels.tsv") == "mine");
}

TEST_CASE("WordNet's relations come with the parts of speech as types") {
  if (lacks_wordnet()) return;
  const Scratch scratch;
  krein_ok({"dataset", "wordnet", "--relations", "--out", scratch.path()});
  const Arguments graph{"--edges", scratch / "edges.tsv", "--features", scratch / "features.svm",
                        "--types", scratch / "types.tsv"};
  const nlohmann::json facts = inspect(graph);
  // wnstats(7WN)
  CHECK(facts["types"] == nlohmann::json::parse(R"([{"name": "noun", "nodes": 82115}, {"name": "verb", "nodes": 13767},
      {"name": "adverb", "nodes": 3621}, {"name": "adjective", "nodes": 18156}])"));
  CHECK(facts["relations"].size() == 18);
  const std::string edges = content(scratch / "edges.tsv");
  CHECK(contains(edges, "\ndog.n.01\thypernym\tcanine.n.02\n"));
  CHECK(contains(edges, "\nsnore.v.01\tentailment\tsleep.v.01\n"));
  CHECK(contains(edges, "\ngood.a.01\tantonym\tbad.a.01\n"));
}

}  // namespace
}  // namespace krein::test

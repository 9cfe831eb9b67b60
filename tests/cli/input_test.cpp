#include <nlohmann/json.hpp>

#include "io/file.hpp"
#include "support/facts.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"

namespace krein::test {
namespace {

std::string content(const Path& path) { return io::read_file(path, Index{1} << 28U); }

TEST_CASE("inspect gives the same facts from a file, a pipe and a converted file, on any ranks") {
  const Scratch scratch;
  const Path edges = scratch.write("e.csv.gz", gzipped("from,to,weight\na,b,2\nb,a,2\nb,c,3\nb,d,1\ne,f,0.5\ng,g,1\n"));
  const nlohmann::json facts = inspect({"--edges", edges});
  for (const auto& [key, value] : std::initializer_list<std::pair<const char*, double>>{{"nodes", 7},
                                                                                        {"edges", 4},
                                                                                        {"self_loops", 1},
                                                                                        {"total_weight", 6.5},
                                                                                        {"components", 3},
                                                                                        {"largest_component", 4},
                                                                                        {"isolated", 1}}) {
    CHECK(facts[key] == value);
  }
  CHECK(facts["degree"] == nlohmann::json{{"min", 0}, {"median", 1}, {"mean", 8.0 / 7}, {"max", 3}});
  CHECK(inspect({"--edges", edges, "--set", "data.directed=true"})["largest_component"] == 4);
  CHECK(facts_of(execute(krein_command({"inspect", "--json", "--edges", "-"}, 3), edges)) == facts);

  const Outcome words = krein_ok({"inspect", "--edges", edges});
  CHECK_SAYS(words.err, "weights from 0.5 to 3");
  CHECK_SAYS(words.err, "1 listed in both directions, 1 self-loops dropped");
  CHECK_SAYS(words.out, "the largest has 4 nodes");

  krein_ok({"convert", "--edges", edges, "--out", scratch / "g.h5"}, 2);
  CHECK(inspect({"--edges", scratch / "g.h5"})["fingerprint"] == facts["fingerprint"]);
  const Outcome again = krein({"convert", "--edges", scratch / "g.h5", "--out", edges});
  CHECK(again.status == 1);
  CHECK_SAYS(again.err, "exists");
}

TEST_CASE("an R-MAT graph depends on its seed, and has skewed degrees") {
  const Scratch scratch;
  const auto make = [&](const std::string& name, const std::string& seed, const std::string& threads) {
    Arguments command = krein_command(
        {"dataset", "rmat", "--nodes", "3000", "--edges", "2e5", "--seed", seed, "--out", scratch / name});
    command.insert(command.begin(), {"env", "OMP_NUM_THREADS=" + threads});
    CHECK(execute(command).status == 0);
    return content(scratch / name);
  };
  const std::string first = make("a", "1", "1");
  CHECK(first == make("b", "1", "3"));
  CHECK(first != make("c", "2", "1"));
  CHECK(first == krein_ok({"dataset", "rmat", "--nodes", "3000", "--edges", "2e5", "--seed", "1", "--out", "-"}).out);
  const nlohmann::json facts = inspect({"--edges", scratch / "a"});
  CHECK(facts["listed"] == 200000);
  CHECK(facts["nodes"] <= 3000);
  CHECK(facts["degree"]["max"] > 20 * facts["degree"]["median"].get<int>());
  CHECK(krein({"dataset", "rmat", "--nodes", "1.5", "--edges", "9", "--out", scratch / "d"}).status == 1);
}

}  // namespace
}  // namespace krein::test

#include "io/file.hpp"
#include "support/program.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

TEST_CASE("propagate labels what it reaches, and scores the held-out labels") {
  const Scratch scratch;
  const Path labels = scratch.write("labels.tsv", "a\tred\nb\tred\nc\tblue\ne\tblue\nx\tred\n");
  const Path split = scratch.write("split.tsv", "a\ttrain\nb\ttest\nc\ttrain\nd\ttrain\ne\ttrain\nx\ttest\ny\ttrain\n");
  const Path edges = scratch.write("edges.tsv", "a\tb\t3\nb\tc\t1\nc\td\t1\nd\te\t1\nx\ty\t1\n");
  Arguments arguments{
      "propagate", "--edges",          edges, "--labels", labels, "--set", "split.file=" + split.string(),
      "--out",     scratch / "out.tsv"};
  for (const int ranks : {0, 3}) {
    CHECK(krein_ok(arguments, ranks).out == "split\tnodes\taccuracy\ntest\t2\t0.5000\n");
    CHECK(io::read_file(scratch / "out.tsv", 1000) ==
          "id\tlabel\tred\tblue\na\tred\t1\t0\nb\tred\t0.75\t0.25\nc\tblue\t0\t1\nd\tblue\t0\t1\ne\tblue\t0\t1\n"
          "x\tunknown\t0\t0\ny\tunknown\t0\t0\n");
    std::filesystem::remove(scratch / "out.tsv");
  }
  arguments.back() = labels;
  CHECK(krein(arguments).status != 0);
  CHECK(io::read_file(labels, 1000).starts_with("a\tred\n"));
}

TEST_CASE("propagate takes the labels of a converted graph, and tells a class named unknown from no label") {
  const Scratch scratch;
  krein_ok({"convert", "--edges", scratch.write("edges", "a b\nx y\n"), "--labels",
            scratch.write("labels", "a unknown\n"), "--out", scratch / "graph.h5"});
  krein_ok({"propagate", "--edges", scratch / "graph.h5", "--out", scratch / "out.tsv"});
  CHECK(io::read_file(scratch / "out.tsv", 1000) ==
        "id\tlabel\tunknown\na\tunknown\t1\nb\tunknown\t1\nx\t\t0\ny\t\t0\n");
}

}  // namespace
}  // namespace krein::test

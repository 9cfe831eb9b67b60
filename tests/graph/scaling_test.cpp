#include "graph/scaling.hpp"

#include <cmath>

#include "io/scaling_file.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

/// Three training rows, and a test row that no fit may see. Returns all four, scaled by a stored copy of the fit.
std::vector<float> scaled(const std::string& kind, bool sparse) {
  const std::string rows =
      sparse ? "a 1:3 2:4 3:7\nb 1:-3 3:7\nc 1:3 3:7\nd 2:100\n" : "a 3 4 7\nb -3 0 7\nc 3 0 7\nd 0 100 0\n";
  Dataset dataset = load({edges_file("a b\nc d\n"), features_file(rows), {"split.file", "split", "d test\n"}});
  const Scratch scratch;
  io::Hdf5Writer file(world(), scratch / "model.h5");
  io::write_scaling(file, Scaling::fit(world(), kind, dataset.features, dataset.roles));
  file.commit();
  io::read_scaling(io::Hdf5Reader(scratch / "model.h5")).apply(dataset.features);
  CHECK(dataset.features.is_sparse == sparse);
  std::vector<float> mine(3 * dataset.features.rows());
  for (Index row = 0; row < dataset.features.rows(); ++row) {
    dataset.features.for_each_nonzero(row, [&](Index column, float value) { mine[(3 * row) + column] = value; });
  }
  const Buffer<float> all = world().concatenate(mine);
  return {all.begin(), all.end()};
}

void check_close(const std::vector<float>& values, const std::vector<double>& expected) {
  REQUIRE(values.size() == expected.size());
  for (size_t i = 0; i < values.size(); ++i) CHECK(values[i] == doctest::Approx(expected[i]));
}

TEST_CASE("missing rows and cells stay out of the fit, and become the training mean") {
  Dataset dataset = load({edges_file("a b\nc d\n"), features_file("a 101 1\nb 103 7\nc 102 4\n")});
  const Index cell = 2 - dataset.nodes.owned().begin;
  if (dataset.nodes.owned().contains(2)) dataset.features.dense(cell, 1) = NAN;
  Scaling::fit(world(), "standardize", dataset.features, dataset.roles).apply(dataset.features);
  CHECK(features_text(dataset) == "a:0=-1.2247449,1=-1,|b:0=1.2247449,1=1,|c:|d:|");
}

TEST_CASE("either side of a bipartite graph may lack features") {
  const std::vector files{edges_file("1 1\n1 2\n2 1\n"), features_file("1 0.5\n2 3\n")};
  CHECK(features_text(load(files, {"data.bipartite=true", "data.feature_side=target"})) == "1:|2:|1:0=0.5,|2:0=3,|");
  CHECK(features_text(load(files, {"data.bipartite=true", "data.feature_side=source"})) == "1:0=0.5,|2:0=3,|1:|2:|");
}

TEST_CASE("scalings are fitted on the training nodes, and survive a file") {
  const double first = std::sqrt(8.0);  // the deviations of the columns
  const double second = std::sqrt(32.0) / 3;
  check_close(scaled("standardize", false), {2 / first, 8 / (3 * second), 0, -4 / first, -4 / (3 * second), 0,
                                             2 / first, -4 / (3 * second), 0, -1 / first, 296 / (3 * second), -7});
  check_close(scaled("standardize", true),
              {3 / first, 4 / second, 7, -3 / first, 0, 7, 3 / first, 0, 7, 0, 100 / second, 0});
  const double rare = 4 * (1 + std::log(2.0));
  const double idf = std::sqrt(58 + (rare * rare));
  const double full = std::sqrt(74.0);
  const double two = std::sqrt(58.0);
  for (const bool sparse : {false, true}) {
    check_close(scaled("none", sparse), {3, 4, 7, -3, 0, 7, 3, 0, 7, 0, 100, 0});
    check_close(scaled("unit", sparse),
                {3 / full, 4 / full, 7 / full, -3 / two, 0, 7 / two, 3 / two, 0, 7 / two, 0, 1, 0});
    check_close(scaled("tfidf", sparse),
                {3 / idf, rare / idf, 7 / idf, -3 / two, 0, 7 / two, 3 / two, 0, 7 / two, 0, 1, 0});
    CHECK(scaled("log", sparse)[3] == doctest::Approx(-std::log(4.0)));
  }
}

}  // namespace
}  // namespace krein::test

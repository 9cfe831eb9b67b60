#include "io/arrays.hpp"

#include <cmath>

#include "graph/fingerprint.hpp"
#include "io/graph_file.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

/// This rank's piece of a list that all ranks have.
template <class T>
std::span<const T> mine(const std::vector<T>& all) {
  const Range piece = Range{0, std::ssize(all)}.piece(world().rank(), world().size());
  return std::span(all).subspan(piece.begin, piece.size());
}

Dataset from_arrays(io::GraphArrays arrays, const std::vector<std::string>& assignments = {}) {
  Settings settings = settings_with(assignments);
  return io::load_dataset(world(), std::move(arrays), settings);
}

}  // namespace

TEST_CASE("arrays give the dataset that files of the same content give") {
  const std::vector<std::int64_t> sources{7, -3, 7, INT64_MAX, 5};
  const std::vector<std::string_view> targets{"x", "7", "x", "-3", "5"};
  const std::vector<float> weights{1, 2, 3, 4, 5};
  const std::vector<double> times{10, 20, 30, 40, 50};
  const std::vector<std::uint64_t> lone{UINT64_MAX};
  const std::vector<std::string_view> featured{"x", "7", "-3"};
  const std::vector<float> cells{1, 2, 3};
  const std::vector<std::int64_t> classes{1, 0, 1};
  const View<const float> rows(mine(cells).data(), std::ssize(mine(cells)), 1);
  const Dataset built = from_arrays({.sources = mine(sources),
                                     .targets = mine(targets),
                                     .weights = mine(weights),
                                     .times = mine(times),
                                     .nodes = mine(lone),
                                     .features = {1, false, Matrix<float>(rows)},
                                     .feature_ids = mine(featured),
                                     .label_ids = mine(featured),
                                     .labels = mine(classes)},
                                    {"data.missing_features=1"});
  const Dataset read = load({edges_file("7 x 1 10\n-3 7 2 20\n7 x 3 30\n9223372036854775807 -3 4 40\n5 5 5 50\n"),
                             features_file("x 1\n7 2\n-3 3\n"),
                             {"data.nodes", "n", "18446744073709551615\n"},
                             {"data.labels", "l", "x 1\n7 0\n-3 1\n"}},
                            {"data.columns=[1,2,3]", "data.time=4", "data.missing_features=1",
                             "data.feature_header=false", "data.label_header=false"});
  CHECK(fingerprint(world(), built) == fingerprint(world(), read));
  CHECK(rows_text(built.nodes, built.ages) ==
        "5:|7:x*20,-3*30,|x:7*20,|-3:7*30,9223372036854775807*10,|9223372036854775807:-3*10,|18446744073709551615:|");
  CHECK(world().sum<Index>(std::ranges::count(built.features.is_missing, 1)) == 3);
}

TEST_CASE("arrays replace only their own part of a converted file") {
  const Scratch scratch;
  const Dataset whole = load({edges_file("user item\nann x\nbob x\nbob y\n"),
                              features_file("x 1\ny 2\n"),
                              {"data.labels", "l", "id label\nx old\ny old\n"}});
  io::write_graph_file(world(), scratch / "graph.h5", whole);
  const std::vector<std::string> file{"data.edges=" + (scratch / "graph.h5").string()};
  const std::vector<std::string_view> ids{"x", "y"};

  const Dataset labelled = from_arrays({.label_ids = mine(ids), .labels = mine(ids)}, file);
  CHECK(labelled.nodes.bipartite());
  CHECK(features_text(labelled) == features_text(whole));
  CHECK(labelled.labels.classes == std::vector<std::string>{"x", "y"});

  const std::vector<float> cells{3, 4};
  const View<const float> rows(mine(cells).data(), std::ssize(mine(cells)), 1);
  const Dataset featured = from_arrays({.features = {1, false, Matrix<float>(rows)}, .feature_ids = mine(ids)}, file);
  CHECK_SAYS(features_text(featured), "x:0=3,|y:0=4,|");
  CHECK(featured.labels.classes == whole.labels.classes);
}

TEST_CASE("arrays that do not fit together are refused on all ranks") {
  const std::vector<std::int64_t> ends{1, 2};
  const std::vector<float> one{1};
  const std::vector<double> times{1, NAN};
  CHECK_SAYS(failure_of([&] { from_arrays({.sources = ends}); }), "0 targets for 2 sources");
  CHECK_SAYS(failure_of([&] { from_arrays({ends, ends, one}); }), "1 weights for 2 edges");
  CHECK_SAYS(failure_of([&] { from_arrays({ends, ends, {}, times}); }), "has time nan");
}

}  // namespace krein::test

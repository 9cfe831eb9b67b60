#include <nlohmann/json.hpp>

#include <sstream>

#include "eval/format.hpp"
#include "io/file.hpp"
#include "io/hdf5.hpp"
#include "kernel/gemm.hpp"
#include "model/feature_encoder.hpp"
#include "run/folder.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/training.hpp"
#include "support/triples.hpp"
#include "support/world.hpp"
#include "train/pipeline.hpp"
#include "train/stop.hpp"

namespace krein::test {
namespace {

using Words = std::vector<std::string>;

constexpr Index kNodes = 60;

/// A short run, on a graph that keeps its edges as it gains nodes.
struct Command {
  Words words;
  Index nodes = kNodes;
  Comm comm = world();
  bool has_relations = false;

  Command with(const Words& more) const {
    Command longer = *this;
    longer.words.insert(longer.words.end(), more.begin(), more.end());
    return longer;
  }

  krein::Outcome run(const Path& folder) const {
    std::vector<Edge> edges = shuffled_nodes(random_edges(kNodes, 200, 1, 6), kNodes);
    for (Node node = kNodes; node < nodes; ++node) edges.push_back({node, node % 7});
    Dataset dataset = has_relations ? make_typed_dataset(comm, nodes, 3, random_triples(nodes, 3, 300, 1))
                                    : make_dataset(comm, nodes, edges);
    const Settings settings = settings_with(words);
    if (settings.model.encoder.is_set()) add_features(dataset, 9, settings.data.scaling.is("tfidf"));
    return train(comm, settings, std::move(dataset), folder);
  }

  /// Only the last rank hears the request.
  void take_steps(const Path& folder, Index steps) const {
    for (Index step = 0; step < steps; ++step) {
      if (comm.rank() == comm.size() - 1) request_stop();
      CHECK_THROWS_AS(run(folder), Stopped);
    }
  }

  std::string failure(const Path& folder) const {
    return failure_of([&] { run(folder); });
  }
};

Command table() {
  return {{"data.directed=false", "train.steps=8", "validate.every=2", "model.dim=4", "sample.batch=32"}};
}

Command triples() {
  Command command = table();
  command.has_relations = true;
  return command;
}

/// Long enough for several ranks to place its rows by community.
Command placed_table() { return table().with({"sample.batch=400"}); }

Command network() {
  return table().with({"model.encoder=mlp", "model.hidden=8", "data.scaling=standardize", "train.precision=float",
                       "train.overlap=true"});
}

std::string bytes_of(const Path& file) { return io::read_file(file, Index{1} << 24U); }

/// Without their timings.
std::vector<Json> metrics_of(const Path& folder) {
  std::istringstream lines(bytes_of(RunPaths{folder}.metrics()));
  std::vector<Json> rows;
  for (std::string line; std::getline(lines, line);) {
    rows.push_back(Json::parse(line));
    for (const char* key : {"seconds", "time", "edges_per_second", "gflops", "serial_share", "bytes_per_step", "ranks"})
      rows.back().erase(key);
  }
  return rows;
}

bool same_results(const Path& one, const Path& other) {
  const bool same = bytes_of(RunPaths{one}.embeddings()) == bytes_of(RunPaths{other}.embeddings()) &&
                    metrics_of(one) == metrics_of(other);
  return !world().any(!same);
}

/// Of the first `kNodes` nodes.
float largest_difference(const Path& one, const Path& other) {
  const auto vectors = [](const Path& folder) {
    return io::Hdf5Reader(RunPaths{folder}.embeddings()).read_rows<float>("vectors", {0, kNodes});
  };
  const Matrix<float> a = vectors(one);
  const Matrix<float> b = vectors(other);
  float largest = 0;
  for (size_t i = 0; i < a.flat().size(); ++i) largest = std::max(largest, std::abs(a.data[i] - b.data[i]));
  return world().max(largest);
}

void truncate(const Path& file) {
  world().barrier();
  world().on_root([&] { resize_file(file, 100); });
}

TEST_CASE("a run that is stopped after every step ends as an unbroken one does") {
  const Words rejoins{"split.kind=edges", "split.valid=0.2", "split.rejoin=true"};
  for (const Command& command :
       {table().with(rejoins), placed_table().with(rejoins), triples().with(rejoins),
        triples().with(rejoins).with(
            {"model.encoder=hybrid", "model.hidden=8", "model.relations=matrix", "train.overlap=true"}),
        table().with({"split.kind=edges", "model.similarity=sips"}), table().with({"model.similarity=lorentz"}),
        table().with({"method=deepwalk"}), placed_table().with({"model.dim=32", "model.similarity=wips"}),
        table().with(rejoins).with({"model.encoder=hybrid", "model.hidden=8"}),
        table().with({"split.kind=edges", "split.valid=0.2", "model.similarity=ips", "model.ranker=true"}),
        table().with(rejoins).with({"model.encoder=hybrid", "model.hidden=8", "model.ranker=true", "split.test=0.2"}),
        network().with({"model.own_vectors=all"}),
        network().with({"split.kind=nodes", "validate.every=1", "validate.patience=1", "train.rate=0.3"}),
        network().with(rejoins).with({"data.scaling=tfidf"})}) {
    INFO(command.words.back());
    const Scratch scratch;
    command.run(scratch / "unbroken");
    command.take_steps(scratch / "broken", metrics_of(scratch / "unbroken").back().at("step"));
    CHECK(std::distance(std::filesystem::directory_iterator(scratch / "broken/checkpoints"), {}) == 4);
    command.run(scratch / "broken");
    CHECK(same_results(scratch / "unbroken", scratch / "broken"));
  }
}

TEST_CASE("checkpoints change no bit of a run") {
  for (const Command& command : {placed_table(), network().with({"data.scaling=tfidf", "model.own_vectors=all"})}) {
    const Scratch scratch;
    const Command seldom = command.with({"validate.every=7", "split.kind=edges", "split.rejoin=false"});
    seldom.run(scratch / "unbroken");
    seldom.with({"checkpoint.steps=3"}).run(scratch / "saved");
    CHECK(same_results(scratch / "unbroken", scratch / "saved"));
  }
}

TEST_CASE("a run resumes on another number of ranks") {
  for (const Command& command : {table(), placed_table(), network()}) {
    const Scratch scratch;
    Command alone = command;
    alone.comm = Comm();
    // With no step left to take, the two must agree but for rounding.
    command.take_steps(scratch / "moved", 8);
    command.run(scratch / "unbroken");
    world().on_root([&] { alone.run(scratch / "moved"); });
    CHECK(largest_difference(scratch / "unbroken", scratch / "moved") < 1e-5);
    command.with({"train.steps=10"}).run(scratch / "moved");
    CHECK(metrics_of(scratch / "moved").size() == 6);
  }
}

TEST_CASE("a finished run gives its results again, and only a larger budget changes it") {
  for (const Command& command : {table().with({"split.kind=edges", "split.rejoin=true"}), network()}) {
    const Scratch scratch;
    const RunPaths paths{scratch / "run"};
    const krein::Outcome first = command.run(paths.folder);
    const auto written = last_write_time(paths.manifest());
    const krein::Outcome again = command.with({"model.dim=auto", "train.steps=auto"}).run(paths.folder);
    CHECK(again.metrics.begin()->second.values == first.metrics.begin()->second.values);
    CHECK(contains(command.with({"train.steps=6"}).failure(paths.folder), "train.steps was 8 and is now 6"));
    CHECK(last_write_time(paths.manifest()) == written);

    const Command longer = command.with({"train.steps=16"});
    longer.take_steps(paths.folder, 2);
    CHECK(widened(gathered(world(), load_run(world(), paths.folder).outputs)) ==
          widened(gathered(world(), first.model.outputs)));
    longer.with({"train.steps=auto"}).run(paths.folder);
    CHECK(!exists(paths.previous().folder));
    command.run(scratch / "twin");
    CHECK(largest_difference(paths.folder, scratch / "twin") > 0);
    longer.run(scratch / "twin");
    CHECK(same_results(paths.folder, scratch / "twin"));
    const std::vector<Json> rows = metrics_of(paths.folder);
    REQUIRE(rows.size() == 9);
    for (Index i = 0; i < 8; ++i) CHECK(rows[i].at("step") == 2 * (i + 1));
    CHECK(rows[4].at("rate") > rows[3].at("rate"));
  }
}

TEST_CASE("a budget may be lowered to any step that has not been passed") {
  const Scratch scratch;
  const Command endless = table().with({"train.steps=1000"});
  endless.take_steps(scratch.path(), 3);
  CHECK(contains(failure_of([&] { load_run(world(), scratch.path()); }), "has not finished"));
  CHECK(contains(endless.with({"train.steps=2"}).failure(scratch.path()), "step 3 has been taken"));
  endless.with({"train.steps=5"}).run(scratch.path());
  CHECK(metrics_of(scratch.path()).back().at("step") == 5);
}

TEST_CASE("a failure after the last step loses no step") {
  const Scratch scratch;
  const RunPaths paths{scratch / "run"};
  table().run(scratch / "unbroken");
  table().take_steps(paths.folder, 1);
  world().on_root([&] { create_directories(paths.embeddings() / "in the way"); });
  CHECK(contains(table().failure(paths.folder), "embeddings.h5"));
  CHECK(exists(paths.checkpoints() / "0002-step-8.xxh128"));
  world().barrier();
  world().on_root([&] { remove_all(paths.embeddings()); });
  table().run(paths.folder);
  CHECK(same_results(scratch / "unbroken", paths.folder));
}

TEST_CASE("a setting that the plan would ignore or override is refused, and the plan's record is not") {
  for (const auto& [word, reason] : std::vector<std::pair<std::string, std::string>>{
           {"loss.kind=ranking loss.negative_weight=2", "loss.negative_weight: 2 would have no effect"},
           {"method=deepwalk sample.batch=20", "whole groups"},
           {"train.passes=2", "train.steps is given too"},
           {"model.similarity=poincare train.precision=bf16", kernel::has_bf16() ? "always in float" : "has no bf16"},
           {"walk.window=3", "have a window"},
           {"hybrid.dim=2", "not hybrid"},
           {"method=eigenmaps", "takes no steps"}}) {
    CHECK_SAYS(table().with(Words() + word).failure({}), reason);
  }
  for (const Command& command : {network(), table().with({"method=deepwalk"}), Command{{"method=eigenmaps"}},
                                 Command{{"method=netmf", "loss.negative_weight=2", "model.dim=4"}}}) {
    Dataset dataset = make_dataset(world(), kNodes, random_edges(kNodes, 200, 1));
    add_features(dataset, 9, false);
    CHECK_NOTHROW(train(world(), command.run({}).model.settings, std::move(dataset)));
  }
}

TEST_CASE("a run that stopped early can be extended") {
  const Scratch scratch;
  const Command stalled = table().with({"split.kind=edges", "train.rate=0", "validate.patience=2", "train.steps=50"});
  stalled.run(scratch.path());
  const Index stopped = metrics_of(scratch.path()).back().at("step");
  REQUIRE(stopped < 50);
  stalled.with({"train.steps=100"}).run(scratch.path());
  const Index extended = metrics_of(scratch.path()).back().at("step");
  CHECK(extended > stopped);
  CHECK(extended < 50);
}

TEST_CASE("other settings, other data, a second job and a stranger's folder are refused") {
  const Scratch scratch;
  const Path run = scratch / "run";
  table().take_steps(run, 1);
  const std::string refusal = table().with({"model.dim=5", "seed=3"}).failure(run);
  CHECK(contains(refusal, "seed was '0' and is now '3'; model.dim was '4' and is now '5'"));
  CHECK(contains(Command{table().words, kNodes + 1}.failure(run), "the edges changed"));
  {
    const RunFolder other_job(world(), run);
    CHECK(contains(table().failure(run), "in use by another job"));
  }
  CHECK(table().failure(run).empty());
  CHECK(contains(table().failure(scratch.path()), "is not a run"));
  CHECK(contains(table().failure(scratch.write("file", "") / "run"), "cannot create"));
}

TEST_CASE("damage falls back to the checkpoint before, until there is none") {
  const Scratch scratch;
  const RunPaths paths{scratch / "run"};
  table().run(scratch / "unbroken");
  table().take_steps(paths.folder, 5);
  truncate(paths.checkpoints() / "0005-step-5.h5");
  table().run(paths.folder);
  CHECK(same_results(scratch / "unbroken", paths.folder));
  for (const Path& file : paths.results()) {
    truncate(file);
    CHECK(contains(failure_of([&] { load_run(world(), paths.folder); }), "is damaged") == (file == paths.model()));
    table().run(paths.folder);
    CHECK(same_results(scratch / "unbroken", paths.folder));
  }
  truncate(RunPaths{scratch / "unbroken"}.model());
  CHECK(contains(table().failure(scratch / "unbroken"), "no intact checkpoint"));
}

TEST_CASE("weights that are not finite are never saved") {
  const Scratch scratch;
  const Command wild = network().with({"train.rate=1e6", "train.weight_decay=1000", "checkpoint.steps=1"});
  CHECK(contains(wild.failure(scratch.path()), "lower train.rate"));
  CHECK(!exists(RunPaths{scratch.path()}.embeddings()));
  for (const Path& path : std::filesystem::directory_iterator(scratch / "checkpoints")) {
    if (path.extension() != ".h5") continue;
    for (const char* name : {"tensors/layer0", "tensors/layer0_square"}) {
      const Matrix<float> rows = io::Hdf5Reader(path).read_rows<float>(name, {0, 10});
      CHECK(std::ranges::all_of(rows.flat(), [](float value) { return std::isfinite(value); }));
    }
  }
}

TEST_CASE("a warm start begins from the old model, and can hold its vectors fixed") {
  const Scratch scratch;
  const Command grown{{"data.directed=false", "train.steps=4", "warm_start.from=" + (scratch / "old").string()}, 70};
  SUBCASE("table") {
    table().with({"model.similarity=sips"}).run(scratch / "old");
    const Command frozen = grown.with({"warm_start.freeze=true"});
    frozen.take_steps(scratch / "frozen", 2);
    frozen.run(scratch / "frozen");
    CHECK(largest_difference(scratch / "old", scratch / "frozen") == 0);
    grown.run(scratch / "free");
    CHECK(largest_difference(scratch / "old", scratch / "free") > 0.01);
    const auto newest = [&](const Command& command, const Path& folder) {
      command.run(folder);
      return io::Hdf5Reader(RunPaths{folder}.embeddings()).read_rows<float>("vectors", {69, 70})(0, 0);
    };
    CHECK(newest(frozen, scratch / "frozen") != newest(frozen.with({"train.rate=0"}), scratch / "still"));
    CHECK(contains(grown.with({"model.dim=6"}).failure(scratch / "wider"), "model.dim is 6"));
  }
  SUBCASE("network") {
    network().with({"model.similarity=wips"}).run(scratch / "old");
    const Command still = grown.with({"model.encoder=mlp", "train.rate=0"});
    still.take_steps(scratch / "new", 1);
    still.run(scratch / "new");
    CHECK(largest_difference(scratch / "old", scratch / "new") < 1e-5);
    CHECK(contains(still.with({"warm_start.freeze=true"}).failure(scratch / "frozen"), "is for tables"));
  }
  SUBCASE("sparse features that lose columns, or gain some before and between the old ones") {
    const auto run = [&](const Path& folder, Index nodes, const Words& words) {
      Dataset dataset = make_dataset(world(), nodes, random_edges(nodes, 200, 1, 3));
      dataset.features = {Index{1} << 26U, true};
      for (Index node = dataset.nodes.owned().begin; node < dataset.nodes.owned().end; ++node) {
        dataset.features.sparse.add(node < kNodes ? 1000 * (1 + (node % 7)) : 50 * (node - kNodes), 1);
        dataset.features.sparse.add(60'000'000 + node, 2);
        dataset.features.sparse.end_row();
      }
      const Model model = train(world(), settings_with(words), std::move(dataset), folder).model;
      CHECK(dynamic_cast<const FeatureEncoder&>(*model.towers.all[0].encoder).layers()[0].rows < 100);
      return model.scaling.columns;
    };
    const Buffer<Node> known = run(scratch / "old", kNodes, network().words);
    CHECK(run(scratch / "fewer", 50, grown.words) == known);
    run(scratch / "new", 70, grown.with({"train.rate=0"}).words);
    CHECK(largest_difference(scratch / "old", scratch / "new") < 1e-5);
  }
}

TEST_CASE("a run needs no folder") {
  const Scratch scratch;
  CHECK(table().run({}).metrics.at("train").values == table().run(scratch.path()).metrics.at("train").values);
}

}  // namespace
}  // namespace krein::test

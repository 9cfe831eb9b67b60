#include "train/memory.hpp"

#include <cmath>

#include "backend/step.hpp"
#include "plan/plan.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/training.hpp"
#include "train/placing.hpp"

namespace krein::test {
namespace {

Dataset graph(const Comm& comm) {
  Dataset dataset = make_dataset(comm, 1200, random_edges(1200, 2000, 1));
  add_features(dataset, 50, false);
  return dataset;
}

std::string refusal_of(const std::string& words, Headroom room) {
  return failure_of([&] { require_memory(world(), Model(world(), plain_settings(words)), graph(world()), room); });
}

TEST_CASE("the estimate covers the tensors that a step allocates, and not many times over") {
  const Dataset dataset = graph(world());
  for (const std::string words : {"model.dim=500", "model.dim=300 model.similarity=kl model.context=true",
                                  "model.encoder=mlp model.hidden=[900,900]"}) {
    const Settings settings = plain_settings(words);
    Model model(world(), settings);
    double bytes = 0;
    model.towers.all.front().begin(dataset);
    for (const Tensor& tensor : model.towers.tensors()) bytes += static_cast<double>(tensor.rows.flat().size_bytes());
    const double estimate = training_footprint(world(), model, dataset).total();
    CHECK(estimate > bytes);
    CHECK(estimate < (*settings.model.encoder == "table" ? 1.7 : 4.5) * bytes);
  }
}

TEST_CASE("the ranks of a host share its room, and each has its own address space") {
  const std::string table = "model.dim=10000";  // 48 MB
  CHECK(refusal_of(table, {80e6, 80e6}).empty());
  CHECK_SAYS(refusal_of(table, {40e6, INFINITY}), "the host of rank 0 needs");
  CHECK(refusal_of(table, {INFINITY, 40e6}).empty() == (world().size() > 1));
  CHECK_SAYS(refusal_of(table, {INFINITY, world().rank() + 1 == world().size() ? 1e6 : INFINITY}), "address space");
}

TEST_CASE("a refusal says how many ranks would do, or that no number would") {
  const Settings settings = plain_settings("model.dim=10000");
  const std::string message = failure_of([&] {
    require_memory(Comm(), Model(Comm(), settings), graph(Comm()), {20e6, INFINITY});
  });
  CHECK_SAYS(message, "About 3 ranks would do");
  CHECK_SAYS(refusal_of("model.encoder=mlp model.hidden=[65536,65536]", {16e9, INFINITY}), "More ranks would not help");
}

TEST_CASE("a run that only its ranker keeps from fitting is told so") {
  const std::string ranked = "model.dim=16 split.kind=edges model.ranker=true";
  const double without = world().sum(
      training_footprint(world(), Model(world(), plain_settings("model.dim=16 split.kind=edges model.ranker=false")),
                         graph(world()))
          .total());
  CHECK_SAYS(refusal_of(ranked, {without, INFINITY}), "would fit with model.ranker=false");
  CHECK_FALSE(contains(refusal_of(ranked, {0, INFINITY}), "model.ranker"));
  CHECK(refusal_of(ranked, {1e9, INFINITY}).empty());
}

TEST_CASE("a ranker that nobody asked for gives way where the run does not fit with it") {
  const Dataset dataset = graph(world());
  const Settings ranked = plain_settings("split.kind=edges model.ranker=true");
  const Model unranked(world(), plain_settings("split.kind=edges model.ranker=false"));
  const double least = -spare_memory(world(), unranked, dataset, {0, 0}).host;
  const auto keeps = [&](const Settings& request, Headroom room) {
    Settings settings = ranked;
    drop_oversized_ranker(world(), dataset, request, settings, room);
    return settings.model.ranker.is(true);
  };
  CHECK(least > 0);
  CHECK(keeps({}, {INFINITY, INFINITY}));
  CHECK_FALSE(keeps({}, {least + 1, INFINITY}));
  CHECK_FALSE(keeps({}, {world().is_root() ? least + 1 : INFINITY, INFINITY}));
  CHECK(keeps(ranked, {least + 1, INFINITY}));
}

TEST_CASE("a placement gives way where the run only fits without it") {
  std::vector<Edge> ring;
  for (Node node = 0; node < 1200; ++node) ring.push_back({node, (node + 1) % 1200});
  const Dataset dataset = make_dataset(world(), 1200, shuffled_nodes(ring, 1200));
  const Model model(world(), plain_settings("model.dim=16 train.steps=100000 validate.every=100000"));
  const Footprint need = training_footprint(world(), model, dataset);
  const Headroom tight{world().sum(need.total() - need.loaded()) + 100, INFINITY};
  CHECK(choose_placement(world(), model, dataset, {INFINITY, INFINITY}).has_value() == (world().size() > 1));
  CHECK_FALSE(choose_placement(world(), model, dataset, tight));
  CHECK_NOTHROW(require_memory(world(), model, dataset, tight));
}

TEST_CASE("a batch with more rows than can be numbered is refused, whatever the room") {
  CHECK_SAYS(refusal_of("sample.batch=1000000 sample.group=1 sample.negatives=65536", {INFINITY, INFINITY}),
             "sample.batch");
  CHECK_SAYS(refusal_of("method=deepwalk sample.batch=1000000000", {INFINITY, INFINITY}), "sample.batch");
}

TEST_CASE("the host's room is the least that the kernel and any enclosing cgroup leave") {
  const Scratch root;
  const auto room_with = [&](const Path& name, std::string_view content) {
    world().on_root([&] { create_directories((root / name).parent_path()); });
    root.write(name, content);
    return find_headroom(root.path()).host;
  };
  CHECK(room_with("proc/self/cgroup", "4:memory:/slurm/job\n0::/jobs/step\n") == INFINITY);
  CHECK(room_with("proc/meminfo", "MemTotal: 99 kB\nMemAvailable:   10 kB\n") == 10240);
  CHECK(room_with("sys/fs/cgroup/jobs/step/memory.max", "max\n") == 10240);
  CHECK(room_with("sys/fs/cgroup/jobs/memory.max", "9000\n") == 9000);
  CHECK(room_with("sys/fs/cgroup/jobs/memory.stat", "file 5000\nanon 1000\n") == 8000);
  CHECK(room_with("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n") == 7000);
}

}  // namespace
}  // namespace krein::test

#include <fmt/core.h>

#include "config/config.hpp"
#include "config/field.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

Settings from_yaml(const std::string& text) { return config::make_settings(config::parse_yaml(text, "runs/c.yaml")); }
std::string refused(const std::string& text) {
  return failure_of([&] { from_yaml(text); });
}

TEST_CASE("values are read as people write them") {
  const Settings settings = from_yaml(
      "\xEF\xBB\xBFtrain: {steps: 1e6}\r\nmodel.dim: 010\r\nmodel:\r\n  hidden: [8, 4]\r\n"
      "data: {edges: e.tsv, labels: /l.tsv, directed: Yes, columns: [a, b]}\r\n");
  CHECK(*settings.train.steps == 1000000);
  CHECK(*settings.model.dim == 10);
  CHECK(*settings.model.hidden == std::vector<Index>{8, 4});
  CHECK(settings.data.edges == "runs/e.tsv");
  CHECK(settings.data.labels == "/l.tsv");
  CHECK(*settings.data.directed);
  CHECK(settings.data.columns == "a,b");
  CHECK_FALSE(settings_with({"model.dim=8", "model.dim=auto"}).model.dim.is_set());
}

TEST_CASE("a wrong setting is refused with its line and the nearest valid name") {
  CHECK(refused("seed: 1\nmodel:\n  dmi: 3\n") ==
        "runs/c.yaml:3: unknown setting 'model.dmi'; did you mean model.dim?");
  CHECK_SAYS(refused("dim: 3\n"), "did you mean model.dim?");
  CHECK_SAYS(refused("seed: 1\nseed: 2\n"), "c.yaml:2: seed is repeated; it is first set at runs/c.yaml:1");
  CHECK_SAYS(refused("model.dim: 1\nmodel: {dim: 2}\n"), "c.yaml:2: model.dim is repeated");
  CHECK_SAYS(refused("\nmodel.dim: 0\n"), "c.yaml:2: model.dim is '0', expected a whole number from 1");
  CHECK_SAYS(refused("split.kind: edge\n"), "did you mean edges?");
  CHECK_SAYS(refused("modle: {}\n"), "c.yaml:1:");
  for (const std::string value : {"1.5", "nan", "1e99", "12x", "[1, 2]", "", "{a: 1}"}) {
    CHECK_SAYS(refused("train.steps: " + value + "\n"), "c.yaml:1:");
  }
  CHECK_SAYS(refused("seed: [1\n"), "not valid YAML");
  CHECK_SAYS(failure_of([] { settings_with({"seed"}); }), "expected key=value");
}

TEST_CASE("YAML that explodes or nests without end is refused") {
  std::string wide = "a0: &a0 x\n";
  for (int level = 1; level < 30; ++level) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n",
                        level, level - 1);
  }
  CHECK_SAYS(refused(wide), "limit");
  CHECK_SAYS(refused("a: &a [*a]\n"), "limit");
  CHECK_SAYS(refused("a: &a {b: *a}\n"), "limit");
  CHECK_SAYS(refused("a: " + std::string(100000, '[')), "c.yaml");
  std::string heavy = "a: &a " + std::string(400000, 'x') + "\nb: [*a";
  for (int copy = 0; copy < 9000; ++copy) heavy += ", *a";
  CHECK_SAYS(refused(heavy + "]\n"), "limit");
  CHECK_SAYS(refused(", a\n"), "c.yaml");
}

TEST_CASE("one declaration gives the parser, the stored file and the reference") {
  Settings settings = settings_with(
      {"data.columns=from: a,#b", "train.rate=0.1234567890123", "model.hidden=3,4", "data.feature_ids=null"});
  const std::string stored = config::to_yaml(settings);
  Settings back = from_yaml(stored);
  const std::vector<config::Field> before = config::fields(settings);
  const std::vector<config::Field> after = config::fields(back);
  const std::string reference = config::reference();
  for (size_t i = 0; i < before.size(); ++i) {
    CHECK(before[i].text() == after[i].text());
    CHECK(contains(reference, fmt::format("| `{}` |", before[i].key)));
  }
}

}  // namespace
}  // namespace krein::test

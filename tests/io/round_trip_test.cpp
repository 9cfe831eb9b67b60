// Random graphs in random dialects, against a model made of std::map.
#include <fmt/core.h>

#include <map>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "graph/fingerprint.hpp"
#include "io/load.hpp"
#include "io/read/stream.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

struct Listed {
  std::string source;
  std::string target;
  float weight;  ///< in quarters, so that sums are exact
};

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(std::ssize(choices))];
}

std::vector<Listed> random_rows(Random& random, Index nodes, Index rows, bool weighted) {
  const Index styles = pick<Index>(random, {1, 6});
  const auto id = [&] {
    const Index node = std::min(random.below(nodes), random.below(nodes));
    const std::array<std::string, 6> spellings{"{}",   "0{}", "n\xC3\xA9{}", "Doe, J {}x", "9999999999999999999{}",
                                               "x\"{}"};
    return fmt::format(fmt::runtime(spellings[node % styles]), node);
  };
  std::vector<Listed> list{{"0", "77777777", 1}};
  while (std::ssize(list) < rows) list.push_back({id(), id(), weighted ? static_cast<float>(random.below(12)) / 4 : 1});
  return list;
}

std::string expected_text(const std::vector<Listed>& rows, bool directed, bool weighted) {
  const auto before = [](const std::string& a, const std::string& b) { return id_before(a, b); };
  using Row = std::map<std::string, std::array<float, 2>, decltype(before)>;
  std::map<std::string, Row, decltype(before)> sums;
  for (const auto& [source, target, weight] : rows) {
    sums[source][target][0] += weight;
    sums[target][source][1] += directed ? 0 : weight;
  }
  std::string text;
  for (const auto& [source, row] : sums) {
    text += source + ":";
    for (const auto& [target, sum] : row) {
      const float weight = (sum[0] + sum[1]) / (sum[0] > 0 && sum[1] > 0 ? 2.0F : 1.0F);
      if (source != target && weight > 0)
        text += target + (weight == 1 || !weighted ? "," : fmt::format("*{},", weight));
    }
    text += '|';
  }
  return text;
}

/// The rows as `parts` texts in one random dialect.
std::vector<std::string> written(Random& random, const std::vector<Listed>& rows, bool weighted, Index parts) {
  const auto gap = pick<std::string>(random, {"\t", " ", ",", ";", "  ", ", "});
  const std::string end = (random.below(4) == 0 ? gap : "") + pick<std::string>(random, {"\n", "\r\n"});
  const bool quotes = random.below(4) == 0;
  const bool decimal_commas = gap == ";" && random.below(2) == 0;
  const bool header = random.below(2) == 0;
  const auto cell = [&](const std::string& id) {
    if (!quotes && id.find_first_of(gap == "\t" ? "\"" : ", \"") == std::string::npos) return id;
    std::string text = "\"";
    for (const char letter : id) text.append(letter == '"' ? 2 : 1, letter);
    return text + '"';
  };
  std::vector<std::string> texts(parts, pick<std::string>(random, {"", "\xEF\xBB\xBF", "# made by hand\n\n"}));
  if (header && random.below(2) == 0) texts[0] += "Links\n";
  for (Index part = 0; part < parts; ++part) {
    std::string& text = texts[part];
    if (header) text += fmt::format("Source{}TARGET{}{}", gap, weighted ? gap + "weight" : "", end);
    const Range mine = Range{0, std::ssize(rows)}.piece(part, parts);
    for (Index i = mine.begin; i < mine.end; ++i) {
      std::string weight = fmt::format("{}", rows[i].weight);
      if (decimal_commas) std::ranges::replace(weight, '.', ',');
      if (random.below(20) == 0) text += pick<std::string>(random, {"\n", "% a remark of many words\n"});
      text +=
          fmt::format("{}{}{}{}{}", cell(rows[i].source), gap, cell(rows[i].target), weighted ? gap + weight : "", end);
    }
    if (random.below(2) == 0) text.pop_back();
  }
  return texts;
}

class Threads {
 public:
  explicit Threads(int count) { set_thread_count(count); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { set_thread_count(before_); }

 private:
  int before_ = thread_count();
};

TEST_CASE("any graph in any dialect reads back, and as on one rank") {
  for (Index seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    const bool directed = random.below(2) == 0;
    const bool weighted = random.below(2) == 0;
    const bool large = seed % 20 == 0;
    const std::vector<Listed> rows =
        random_rows(random, large ? 3000 : 2 + random.below(60), large ? 20000 : 8 + random.below(200), weighted);
    const Index parts = pick<Index>(random, {1, 1, 2, 5});
    const Scratch scratch;
    Settings settings = settings_with({directed ? "data.directed=true" : "data.directed=false"});
    Index part = 0;
    for (const std::string& text : written(random, rows, weighted, parts)) {
      settings.data.edges = scratch.write(fmt::format("part-{}", part++), random.below(3) == 0 ? gzipped(text) : text);
    }
    scratch.write("_SUCCESS", "done");
    if (parts > 1) settings.data.edges = scratch.path();
    const Threads threads(seed % 10 == 0 ? 2 + (world().rank() % 2) : 1);
    const Dataset dataset = io::load_dataset(world(), settings);
    CHECK(edges_text(dataset) == expected_text(rows, directed, weighted));
    CHECK(fingerprint(world(), dataset) == fingerprint(Comm(), io::load_dataset(Comm(), settings)));
  }
}

TEST_CASE("the files of a split are not read as the parts of one graph") {
  const Scratch scratch;
  scratch.write("train.txt", "1 2\n");
  scratch.write("test.txt", "2 3\n");
  Settings settings = settings_with({});
  settings.data.edges = scratch.path();
  CHECK_SAYS(failure_of([&] { io::load_dataset(world(), settings); }), "split.test_edges");
}

TEST_CASE("an error names its true line, far into a file or a part") {
  std::string text = "# edges\n";
  for (int line = 2; line <= 60000; ++line)
    text += line == 41234 || line == 41300 || line == 59000 ? "oops\n" : fmt::format("{} {}\n", line, line / 2);
  for (const int count : {1, 3}) {
    const Threads threads(count);
    CHECK_SAYS(refusal({edges_file(text)}), "edges.txt:41234: 'oops'");
    CHECK_SAYS(refusal({edges_file(gzipped(text))}), "edges.txt:41234: 'oops'");
  }
  const Scratch folder;
  for (const char* name : {"a", "b", "d", "e"}) folder.write(name, "1 2\n");
  folder.write("c", text);
  CHECK_SAYS(refusal({}, {"data.edges=" + folder.path().string()}), "/c:41234: 'oops'");
}

TEST_CASE("a line past the limit is refused") {
  std::string text;
  for (int line = 0; line < 20000; ++line) text += "1 2\n";
  CHECK_SAYS(refusal({edges_file(text + "1 " + std::string(io::kMaxLineBytes, 'x') + "\n")}),
             "edges.txt:20001: the line is longer");
}

TEST_CASE("rows without ids keep their order over ranks, rounds and threads") {
  std::string features;
  std::string expected;
  for (int row = 0; row < 12000; ++row) {
    features += fmt::format("{}.5 1\n{}", row, row % 9 == 0 ? "\n" : "");
    expected += fmt::format("{0}:0={0}.5,1=1,|", row);
  }
  const Threads threads(2);
  CHECK(features_text(load({edges_file("0 1\n"), features_file(features)})) == expected);
}

TEST_CASE("no rank gets most of a graph whose hubs come first") {
  std::string text;
  for (int hub = 0; hub < 100; ++hub) {
    for (int other = 0; other < 200; ++other) text += fmt::format("{} {}\n", hub, 100 + (((hub * 200) + other) % 900));
  }
  const Dataset dataset = load({edges_file(text)}, {"data.directed=true"});
  CHECK(dataset.edges.entries() <= 20000 * 2.2 / world().size());
  CHECK(dataset.edges.rows() <= 1000 * 2.2 / world().size());
}

}  // namespace
}  // namespace krein::test

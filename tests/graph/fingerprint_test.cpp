#include "graph/fingerprint.hpp"

#include "support/inputs.hpp"

namespace krein::test {
namespace {

const std::vector<InputFile> kFiles{edges_file("a b 2\nb c 1\n"),
                                    features_file("a 1 0\nb 0 2\nc 0 0\n"),
                                    {"data.labels", "labels", "a x\nb y\n"},
                                    {"split.file", "split", "a test\n"}};

/// The parts that differ when one file has other content.
std::string changed_by(size_t file, const std::string& content) {
  std::vector<InputFile> files = kFiles;
  files[file].content = content;
  const auto before = fingerprint(world(), load(kFiles)).parts();
  const auto after = fingerprint(world(), load(files)).parts();
  std::string names;
  for (size_t i = 0; i < before.size(); ++i) names += before[i] == after[i] ? "" : before[i].first;
  return names;
}

TEST_CASE("a fingerprint follows the content of each part, and not its spelling") {
  CHECK(changed_by(0, "source,target,weight\nc,b,1\nb,a,2.0\n").empty());
  CHECK(changed_by(1, "c\nb 2:2\na 1:1\n").empty());
  CHECK(changed_by(0, "a b 1\nb c 2\n") == "edges");
  CHECK(changed_by(0, "a b 2\na c 1\n") == "edges");
  CHECK(changed_by(0, "a b 2\nb c 1\nd d 1\n") == "ids");
  CHECK(changed_by(1, "a 0 1\nb 0 2\nc 0 0\n") == "features");
  CHECK(changed_by(2, "a y\nb x\n") == "labels");
  CHECK(changed_by(2, "a x\nb z\n") == "labels");
  CHECK(changed_by(3, "a valid\n") == "split");
}

}  // namespace
}  // namespace krein::test

// A libFuzzer target for every reader; tools/fuzz.sh runs it. KREIN_FUZZ holds the setting that gets the input, and
// then any others: "data.edges data.format=dot". `config` fuzzes the settings file instead.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "config/config.hpp"
#include "core/error.hpp"

#include "core/parallel.hpp"
#include "graph/fingerprint.hpp"
#include "io/load.hpp"

namespace {

using namespace krein;

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content) : descriptor_(memfd_create("input", 0)) {
    if (write(descriptor_, content.data(), content.size()) != std::ssize(content)) std::abort();
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

/// An input is refused with a message, or gives a dataset that keeps its promises.
void read(std::string_view input, const std::string& target) {
  if (target == "config") {
    config::make_settings(config::parse_yaml(std::string(input), "input"));
    return;
  }
  const MemoryFile edges("0 1\n1 2\n2 a\n");
  const MemoryFile file(input);
  std::vector<config::Assignment> assignments{config::parse_option("data.edges=" + edges.path())};
  std::istringstream words(target);
  for (std::string word; words >> word;) {
    assignments.push_back(config::parse_option(assignments.size() == 1 ? word + "=" + file.path() : word));
  }
  Settings settings = config::make_settings(assignments);
  const Comm alone;
  const Dataset dataset = io::load_dataset(alone, settings);
  const Strings& ids = dataset.nodes.ids;
  for (Index node = 1; node < ids.size(); ++node) {
    if (node != dataset.nodes.targets().begin && !id_before(ids[node - 1], ids[node])) std::abort();
  }
  if (dataset.edges.rows() != ids.size() || (dataset.features.dim > 0 && dataset.features.rows() != ids.size()))
    std::abort();
  if (!dataset.directed && !is_symmetric(alone, dataset.nodes.partition, dataset.edges)) std::abort();
  fingerprint(alone, dataset);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  set_thread_count(1);
  const char* target = std::getenv("KREIN_FUZZ");
  try {
    read({bytes, size}, target != nullptr ? target : "data.edges");
  } catch (const Error& refusal) {
    if (std::string_view(refusal.what()).empty()) std::abort();
  }
  return 0;
}

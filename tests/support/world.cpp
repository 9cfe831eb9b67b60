#define DOCTEST_CONFIG_IMPLEMENT
#include "support/world.hpp"

#include <cstdlib>

#include "comm/job.hpp"
#include "config/config.hpp"
#include "core/error.hpp"
#include "core/surroundings.hpp"
#include "io/file.hpp"

namespace krein::test {
namespace {

const Job* job = nullptr;

}  // namespace

const Comm& world() { return job->comm(); }

Settings settings_with(const std::vector<std::string>& assignments) {
  std::vector<config::Assignment> parsed(assignments.size());
  std::ranges::transform(assignments, parsed.begin(), config::parse_option);
  return config::make_settings(parsed);
}

void request_stop() {
  static const std::function<bool()> kOnce = [] { return std::exchange(surroundings().stop, nullptr) != nullptr; };
  surroundings().stop = &kOnce;
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "krein-test-XXXXXX";
  world().on_root([&] {
    if (mkdtemp(name.data()) == nullptr) io::fail_with_errno("create", name);
  });
  world().broadcast(name);
  path_ = name;
}

Scratch::~Scratch() {
  world().barrier();
  std::error_code ignored;
  if (world().is_root()) std::filesystem::remove_all(path_, ignored);
}

Path Scratch::write(const Path& name, std::string_view content) const {
  world().barrier();
  world().on_root([&] { io::write_file(path_ / name, content); });
  return path_ / name;
}

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace krein::test

int main(int argc, char** argv) {
  const krein::Job job;
  krein::test::job = &job;

  doctest::Context context(argc, argv);
  context.setOption("minimal", !job.comm().is_root());
  const int status = context.run();
  krein::test::job = nullptr;
  return status;
}

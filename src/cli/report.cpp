#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "cli/command.hpp"
#include "comm/comm.hpp"
#include "core/error.hpp"
#include "io/file.hpp"

namespace krein::cli {
namespace {

/// Its place in a build tree, in a wheel, or among the data of an installation, wherever that was moved.
Path find_script() {
  const Path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  Path script;
  for (const char* package : {"python/krein", "..", KREIN_DATA_FROM_BIN}) {
    script = (folder / package / "_report/__main__.py").lexically_normal();
    if (exists(script)) return script;
  }
  fail("this installation lacks {}", script.string());
}

/// Whether the program succeeded. No shell sees the words.
bool run(std::vector<std::string> words) {
  std::vector<char*> argv(words.size() + 1, nullptr);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ); error != 0) {
    fail("cannot start {}, which the report needs: {}", words[0], std::strerror(error));
  }
  int status = 0;
  if (waitpid(child, &status, 0) < 0) io::fail_with_errno("wait for", words[0]);
  return status == 0;
}

}  // namespace

void add_report(const Command& program) {
  struct Arguments {
    std::vector<std::string> runs;
    Path out = "report.html";
  };
  const auto given = std::make_shared<Arguments>();
  const Command command = program.subcommand("report", "Write an HTML page about runs, side by side");
  command.required("runs", given->runs, "Run folders, or the folder of a krein tune");
  command.option("--out", given->out, "The page to write; report.html if not given");
  command.runs([given](const Context& context) {
    (*context.comm).on_root([&] {
      io::require_absent(given->out);
      io::AtomicFile page(given->out);
      // -B leaves no bytecode in an installation.
      const char* python = std::getenv("KREIN_PYTHON");
      std::vector<std::string> words{python != nullptr ? python : "python3", "-B", find_script().string(),
                                     page.draft().string()};
      words.insert(words.end(), given->runs.begin(), given->runs.end());
      if (!run(std::move(words))) fail("{} was not written", given->out.string());
      page.commit();
    });
    say(context, "Wrote " + given->out.string());
  });
}

}  // namespace krein::cli

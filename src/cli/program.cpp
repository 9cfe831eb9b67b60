// The only user of CLI11.
#include "cli/program.hpp"

#include <CLI/CLI.hpp>

#include <sstream>

#include "core/error.hpp"

namespace krein::cli {
namespace {

template <class T>
CLI::Option* add(CLI::App& app, const std::string& name, T& value, const std::string& help) {
  return app.add_option(name, value, help);
}

/// CLI11 would read a path as a stream, up to its first space.
CLI::Option* add(CLI::App& app, const std::string& name, Path& value, const std::string& help) {
  return app
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name("PATH");
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& help) const {
  app_->require_subcommand(1);
  return {*app_->add_subcommand(name, help)->require_subcommand(0, 0), *context_};
}

template <class T>
void Command::option(const std::string& name, T& value, const std::string& help) const {
  add(*app_, name, value, help);
}

template <class T>
void Command::required(const std::string& name, T& value, const std::string& help) const {
  add(*app_, name, value, help)->required()->check([](const std::string& text) {
    return text.empty() ? "it is empty" : "";
  });
}

template void Command::option(const std::string&, std::string&, const std::string&) const;
template void Command::option(const std::string&, Path&, const std::string&) const;
template void Command::option(const std::string&, Index&, const std::string&) const;
template void Command::option(const std::string&, std::optional<Index>&, const std::string&) const;
template void Command::option(const std::string&, double&, const std::string&) const;
template void Command::option(const std::string&, std::vector<std::string>&, const std::string&) const;
template void Command::required(const std::string&, Path&, const std::string&) const;
template void Command::required(const std::string&, double&, const std::string&) const;
template void Command::required(const std::string&, std::vector<std::string>&, const std::string&) const;

void Command::flag(const std::string& name, bool& value, const std::string& help) const {
  app_->add_flag(name, value, help);
}

void Command::overrides(std::vector<std::string>& assignments) const {
  app_->add_option("--set", assignments, "Override a setting; `krein settings` lists them")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void Command::runs(std::function<void(const Context&)> action) const {
  app_->callback([action = std::move(action), context = context_] { action(*context); });
}

void run_program(const Context& context, int argc, const char* const* argv,
                 const std::function<void(const Command&)>& declare) {
  CLI::App app("Learns a vector for every node of a graph, on one machine or many.", "krein");
  app.set_version_flag("--version", "krein " KREIN_VERSION);
  declare(Command(app, context));
  if (argc > 1 && argv[1][0] != '-') {
    std::vector<std::string> verbs;
    for (const CLI::App* verb : app.get_subcommands({})) verbs.push_back(verb->get_name());
    const std::string nearest = nearest_name(argv[1], verbs);
    if (nearest != argv[1]) fail("unknown command '{}'; did you mean {}?", argv[1], nearest);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(context, text.str());
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
}

}  // namespace krein::cli

#include "run/changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "config/field.hpp"
#include "core/error.hpp"
#include "eval/format.hpp"
#include "graph/fingerprint.hpp"

namespace krein {
namespace {

[[noreturn]] void refuse(const Path& folder, std::string_view what, const std::vector<std::string>& differences) {
  fail("{} holds a run with other {}: {}. Choose another --out; warm_start.from can begin from a finished run",
       folder.string(), what, fmt::join(differences, "; "));
}

}  // namespace

void adopt_settings(const RunRecord& stored, const Path& folder, Settings& settings) {
  Settings request = stored.request;
  Settings chosen = stored.settings;
  if (!settings.warm_start.from.empty()) settings.warm_start.from = absolute(settings.warm_start.from);
  const std::vector<config::Field> now = config::fields(settings);
  const std::vector<config::Field> asked = config::fields(request);
  const std::vector<config::Field> then = config::fields(chosen);
  std::vector<std::string> differences;
  for (size_t i = 0; i < now.size(); ++i) {
    if (now[i].on_resume == config::OnResume::kFree) continue;
    const std::string text = now[i].text();
    // Runs of format 1 passed over some settings, and changed others.
    if (text != "auto" && text != asked[i].text() && text != then[i].text()) {
      differences.push_back(fmt::format("{} was '{}' and is now '{}'", now[i].key, then[i].text(), text));
    }
    now[i].parse(then[i].text());
  }
  if (!differences.empty()) refuse(folder, "settings", differences);

  const auto adopt = [](auto& setting, const auto& value) {
    if (!setting.is_set()) setting = value;
  };
  if (!settings.train.passes.is_set()) adopt(settings.train.steps, chosen.train.steps);
  adopt(settings.train.precision, chosen.train.precision);
  adopt(settings.evaluate.queries, chosen.evaluate.queries);
}

std::string describe_data(const Comm& comm, const Dataset& dataset) {
  Json parts;
  for (const auto& [name, hash] : fingerprint(comm, dataset).parts()) parts[std::string(name)] = hash;
  return parts.dump();
}

void require_same_data(const RunRecord& stored, const Path& folder, const std::string& fingerprint) {
  const Json then = Json::parse(stored.fingerprint);
  const Json now = Json::parse(fingerprint);
  std::vector<std::string> differences;
  for (const auto& [name, hash] : then.items()) {
    if (now.at(name) != hash) differences.push_back(fmt::format("the {} changed", name));
  }
  if (!differences.empty()) refuse(folder, "data", differences);
}

bool changes_budget(const RunRecord& stored, const Path& folder, const Settings& settings, Index step, Index end) {
  const Index then = *stored.settings.train.steps;
  const Index now = *settings.train.steps;
  if (now < step) {
    refuse(folder, "settings",
           {fmt::format("train.steps was {} and is now {}, but step {} has been taken", then, now, step)});
  }
  return now > then || now < end;
}

}  // namespace krein

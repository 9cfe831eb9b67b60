#include "config/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>

#include "config/field.hpp"
#include "core/error.hpp"

namespace krein::config {
namespace {

const Field& find_field(const std::vector<Field>& all, std::string_view key) {
  const auto found = std::ranges::find(all, key, &Field::key);
  if (found != all.end()) return *found;
  std::vector<std::string> keys;
  keys.reserve(all.size());
  for (const Field& field : all) keys.emplace_back(field.key);
  fail("unknown setting '{}'; did you mean {}?", key, nearest_name(key, keys));
}

}  // namespace

Assignment parse_option(std::string_view key_and_value) {
  const size_t equals = key_and_value.find('=');
  if (equals == std::string_view::npos) fail("--set {}: expected key=value", key_and_value);
  const std::string key = boost::trim_copy(std::string(key_and_value.substr(0, equals)));
  const std::string value(key_and_value.substr(equals + 1));
  if (!key.starts_with(kTuneSection)) return {key, {value}, "--set", {}};
  const std::vector<Assignment> list = parse_yaml(fmt::format("values: {}", value), "--set");
  return {key, list.empty() ? std::vector<std::string>() : list.front().items, "--set", {}};
}

Settings make_settings(const std::vector<Assignment>& assignments) {
  Settings settings;
  const std::vector<Field> all = fields(settings);
  for (const Field& field : all) field.parse(field.fallback);
  for (const Assignment& assignment : assignments) {
    if (assignment.key.starts_with(kTuneSection)) continue;
    try {
      find_field(all, assignment.key).parse(fmt::format("{}", fmt::join(assignment.items, ",")), assignment.folder);
    } catch (const Error& error) {
      fail("{}: {}", assignment.origin, error.what());
    }
  }
  return settings;
}

std::string reference() {
  Settings settings;
  std::string page =
      "# Settings\n\n"
      "Write a setting in a YAML file, as `model: {dim: 64}` or `model.dim: 64`, or pass `--set model.dim=64`, which\n"
      "overrides the file. A path in a file is relative to that file. `auto` is chosen from the data; the run prints "
      "its\n"
      "choices and stores them in `config.yaml`. A run resumes after a change to the settings marked *free*, and no "
      "others.\n"
      "`krein settings` prints this page.\n\n"
      "| Key | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const Field& field : fields(settings)) {
    page += fmt::format("| `{}` | {} | {} | {}{} |\n", field.key, field.fallback, field.expected(), field.help,
                        field.on_resume == OnResume::kFree ? " *Free.*" : "");
  }
  return page;
}

}  // namespace krein::config

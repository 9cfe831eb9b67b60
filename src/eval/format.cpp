#include "eval/format.hpp"

#include <nlohmann/json.hpp>

#include "core/log.hpp"

namespace krein {

Json to_json(const Metrics& metrics) {
  Json json = Json::object();
  for (const auto& [name, value] : metrics.values) json[name] = value;
  json["queries"] = metrics.queries;
  json["sampled"] = metrics.sampled;
  return json;
}

std::string describe(const Metrics& metrics) {
  std::string text;
  for (const auto& [name, value] : metrics.values)
    text += fmt::format("{} {:.{}f}  ", name, value, name == "auc" || name == "rank" ? 2 : 4);
  return fmt::format("{}({}{} nodes)", text, metrics.sampled ? "a sample of " : "", format_count(metrics.queries));
}

}  // namespace krein

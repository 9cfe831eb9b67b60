#include "eval/format.hpp"

#include <cmath>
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

Metrics metrics_from(const Json& json) {
  Metrics metrics{.queries = json.at("queries"), .sampled = json.at("sampled")};
  for (const auto& [name, value] : json.items()) {
    // JSON has null for a number that is not finite.
    if (name != "queries" && name != "sampled") metrics.values[name] = value.is_null() ? NAN : value.get<double>();
  }
  return metrics;
}

std::string describe(const Metrics& metrics) {
  std::string text;
  for (const auto& [name, value] : metrics.values)
    text += fmt::format("{} {:.{}f}  ", name, value, name == "auc" || name == "rank" ? 2 : 4);
  return fmt::format("{}({}{} nodes)", text, metrics.sampled ? "a sample of " : "", format_count(metrics.queries));
}

}  // namespace krein

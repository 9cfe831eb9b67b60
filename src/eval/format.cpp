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
  std::map<std::string, std::string> beside;  // those of the ranker or of counting
  for (const auto& [name, value] : metrics.values) {
    const size_t mark = name.starts_with("ranker_") || name.starts_with("counting_") ? name.find('_') + 1 : 0;
    (mark == 0 ? text : beside[name.substr(0, mark - 1)]) +=
        fmt::format("{} {:.{}f}  ", name.substr(mark), value, name == "auc" || name == "rank" ? 2 : 4);
  }
  if (text.empty()) text = "undefined, since every node is linked to all that it could be  ";
  for (const auto& [name, figures] : beside) text += fmt::format("| by {}: {}", name, figures);
  return fmt::format("{}({}{} nodes)", text, metrics.sampled ? "a sample of " : "", format_count(metrics.queries));
}

}  // namespace krein

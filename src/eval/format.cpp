#include "eval/format.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "core/log.hpp"

namespace krein {

Json to_json(const Metrics& metrics) {
  Json json = Json::object();
  for (const auto& [name, value] : metrics.values) json[name] = value;
  json["queries"] = metrics.queries;
  json["sampled"] = metrics.sampled;
  if (!metrics.by_relation.empty()) json["relations"] = metrics.by_relation;
  return json;
}

Metrics metrics_from(const Json& json) {
  Metrics metrics{.queries = json.at("queries"), .sampled = json.at("sampled")};
  for (const auto& [name, value] : json.items()) {
    if (name == "relations") value.get_to(metrics.by_relation);
    // JSON has null for a number that is not finite.
    if (name != "queries" && name != "sampled" && name != "relations")
      metrics.values[name] = value.is_null() ? NAN : value.get<double>();
  }
  return metrics;
}

std::map<std::string, Metrics> metrics_by_role(const Json& row) {
  std::map<std::string, Metrics> found;
  for (const Role role : kRoles) {
    if (row.contains(name_of(role))) found[name_of(role)] = metrics_from(row.at(name_of(role)));
  }
  return found;
}

std::string describe(const Metrics& metrics) {
  const bool of_triples = metrics.values.contains("hits1");
  std::string text;
  std::map<std::string, std::string> beside;  // those of the ranker or of counting
  for (const auto& [name, value] : metrics.values) {
    if (of_triples && (name == "map" || name.ends_with("20"))) continue;  // no knowledge graph is measured by these
    const size_t mark = name.starts_with("ranker_") || name.starts_with("counting_") ? name.find('_') + 1 : 0;
    (mark == 0 ? text : beside[name.substr(0, mark - 1)]) +=
        fmt::format("{} {:.{}f}  ", name.substr(mark), value, name == "auc" || name == "rank" ? 2 : 4);
  }
  if (text.empty()) text = "undefined, since every node is linked to all that it could be  ";
  for (const auto& [name, figures] : beside) text += fmt::format("| by {}: {}", name, figures);
  return fmt::format("{}({}{} {})", text, metrics.sampled ? "a sample of " : "", format_count(metrics.queries),
                     of_triples ? "queries" : "nodes");
}

}  // namespace krein

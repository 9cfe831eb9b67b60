#include "train/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "graph/fetch.hpp"

namespace krein {
namespace {

/// Whether no node's vector differs from the first's by enough to survive a product in float.
bool has_collapsed(const Comm& comm, const Model& model) {
  const Matrix<float> first = fetch_rows(comm, model.nodes.partition, model.outputs, std::array{Node{0}});
  const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-15F + (1e-6F * std::abs(b)); };
  Index row = 0;
  while (row < model.outputs.rows && std::ranges::equal(model.outputs.row(row), first.row(0), is_close)) ++row;
  return !comm.any(row < model.outputs.rows);
}

}  // namespace

std::string diagnose(const Comm& comm, const Model& model, const std::map<std::string, Metrics>& metrics) {
  if (has_collapsed(comm, model))
    return "the model has collapsed, and gives all nodes the same vector; check the features, or lower train.rate or "
           "train.weight_decay";
  for (const char* role : {"test", "valid"}) {
    if (!metrics.contains(role) || !metrics.at(role).values.contains("auc") || model.plan.protocol.measures_error)
      continue;
    const Metrics& held = metrics.at(role);
    // By chance a node's AUC is 50, give or take 29 at most, and its reciprocal rank about log(n) / n.
    const double auc = held.values.at("auc");
    const double nodes = real(model.nodes.total());
    const bool ranker_knows =
        held.values.contains("ranker_mrr") && held.values.at("ranker_mrr") > 5 * std::log(nodes) / nodes;
    if (auc > 51 + (2 * 29 / std::sqrt(real(held.queries))) || ranker_knows) return {};
    return fmt::format("the {} AUC of {:.1f} is no better than chance; the model predicts nothing about unseen links",
                       role, auc);
  }
  return {};
}

}  // namespace krein

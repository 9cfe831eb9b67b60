#include "plan/relevance.hpp"

#include <algorithm>

#include "config/config.hpp"
#include "config/field.hpp"
#include "core/error.hpp"
#include "model/table.hpp"
#include "plan/plan.hpp"

namespace krein {
namespace {

struct IgnoredKeys {
  bool holds;
  std::vector<std::string_view> keys;  ///< or whole sections, with their dots
  std::string_view reason;
};

/// The settings that mean nothing to a plan.
std::vector<IgnoredKeys> ignored_by(const Settings& s) {
  const bool solves = !s.takes_steps();
  const bool has_negatives = !s.sample.negatives.is(0);
  const bool never_rounds =
      is_table(s.model) && (is_hyperbolic(s.model) || s.model.dim.value_or(0) < Table::kLeastRoundedWidth);
  const bool has_table = is_table(s.model) || *s.model.encoder == kHybrid || !s.model.own_vectors.is("none");
  // clang-format off
  return {
      {solves, {"loss.scale", "sample.", "train.steps", "train.passes", "train.rate", "train.weight_decay", "train.warmup",
                "train.cooldown", "train.wire", "train.overlap", "validate.every", "validate.patience", "checkpoint.", "model.dropout", "model.input_dropout"},
       "this method is solved directly, and takes no steps"},
      {solves && s.method != "netmf", {"loss.negative_weight"}, "this method has no negatives"},
      {!s.split.file.empty(), {"split.valid", "split.test"}, "split.file says what is held out"},
      {!solves, {"solve."}, "only eigenmaps, netmf, lpp and mds are solved directly"},
      {s.method == "eigenmaps", {"solve.rank"}, "eigenmaps find model.dim eigenvectors"},
      {!s.walks(), {"walk.length"}, "only deepwalk and node2vec take walks"},
      {!s.walks() && s.method != "netmf", {"walk.window"}, "only deepwalk, node2vec and netmf have a window"},
      {s.walks(), {"sample.weights", "sample.half_life"}, "a walk follows the weights as they are"},
      {s.loss.kind.is("gaussian"), {"sample.weights", "sample.half_life"},
       "the Gaussian loss fits the weights, and draws all edges equally often"},
      {!s.model.relations.is_set(), {"loss.n3",  "train.relation_rate"}, "the graph has no relations"},
    {s.model.relations.is_set(), {"sample.power", "sample.reuse", "sample.balance", "sample.weights", "sample.half_life"},
     "triples and their negatives are drawn evenly"},
    {s.loss.kind.is("ranking"), {"loss.negative_weight"},
       "the ranking loss is a mean over pairs of an edge and a negative, so the two always weigh the same"},
      {!has_negatives && !s.walks(), {"loss.negative_weight", "sample.power", "sample.exclude_neighbors"},
       "no negatives are drawn"},
      {!has_negatives || s.walks(), {"sample.reuse"}, "no negatives are drawn from other ranks"},
      {!has_table, {"train.wire"}, "this model has no table"},
      {never_rounds, {"train.wire"}, "this model needs its digits, and is always in float"},
      {s.walk.hierarchical, {"loss.negative_weight"}, "hierarchical softmax draws no negatives"},
      {!s.model.similarity.is("ipds"), {"model.negative_share"}, "only ipds subtracts some coordinates"},
      {*s.model.encoder != kHybrid, {"hybrid."}, "the encoder is not hybrid"},
      {s.model.encoder.is("table") && s.train.precision.is("bf16") && (solves ? s.method != "netmf" : never_rounds),
       {"train.precision"}, "this model needs its digits, and is always in float"},
      {s.method == "lpp" && s.train.precision.is("bf16"), {"train.precision"}, "lpp is always in double"},
  };
  // clang-format on
}

/// Why a plan does not take the value that was asked for.
std::string_view why_overridden(std::string_view key) {
  if (key == "train.precision") return "some rank's processor has no bf16";
  if (key == "sample.half_life") return "the edges have no times, or all the same; see data.time";
  if (key == "sample.batch") return "a batch of walks is made of whole groups of sample.group";
  if (key == "train.passes") return "train.steps is given too, and says the same; give one of them";
  if (key == "sample.negatives") return "hierarchical softmax draws no negatives";
  return "other settings decide it";
}

/// Calls `visit(field, reason)` for each of the fields that the plan ignores.
template <class Visit>
void each_ignored(const Settings& resolved, const std::vector<config::Field>& fields, const Visit& visit) {
  for (const IgnoredKeys& ignored : ignored_by(resolved)) {
    for (const config::Field& field : fields) {
      const auto names_it = [&](std::string_view key) {
        return key.ends_with('.') ? field.key.starts_with(key) : field.key == key;
      };
      if (ignored.holds && std::ranges::any_of(ignored.keys, names_it)) visit(field, ignored.reason);
    }
  }
}

}  // namespace

void require_honoured(Settings request, Settings resolved) {
  Settings plain = config::make_settings();
  const std::vector<config::Field> defaults = config::fields(plain);
  const std::vector<config::Field> asked = config::fields(request);
  const std::vector<config::Field> chosen = config::fields(resolved);
  const auto is_given = [&](const config::Field& field) {
    return field.text() != defaults[&field - asked.data()].text();
  };

  each_ignored(resolved, asked, [&](const config::Field& field, std::string_view reason) {
    if (is_given(field)) fail("{}: {} would have no effect, since {}; leave it out", field.key, field.text(), reason);
  });
  for (size_t i = 0; i < asked.size(); ++i) {
    // A budget in passes is recorded in steps.
    const bool is_converted = asked[i].key == "train.passes" && !request.train.steps.is_set();
    if (!is_given(asked[i]) || is_converted || asked[i].text() == chosen[i].text()) continue;
    fail("{} cannot be {}: {}", asked[i].key, asked[i].text(), why_overridden(asked[i].key));
  }
}

void drop_ignored(Settings& resolved) {
  each_ignored(resolved, config::fields(resolved),
               [](const config::Field& field, std::string_view /*reason*/) { field.parse(field.fallback); });
}

}  // namespace krein

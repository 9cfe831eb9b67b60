#include "plan/defaults.hpp"

#include <bit>
#include <cmath>

#include "kernel/gemm.hpp"
#include "plan/census.hpp"
#include "plan/measuring.hpp"
#include "plan/plan.hpp"

namespace krein {
namespace {

Index power_of_two(double about, Index least, Index most) {
  return std::clamp(static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(about))), least, most);
}

/// The samples that make a step worth a thread's waking, and a rank's messages.
struct LeastSamples {
  double of_thread;
  double of_rank;
};

/// A batch that suits a small machine, grown to feed the job as far as the `most` that does no harm.
Index for_job(const Census& census, Index batch, LeastSamples least, double most) {
  const auto wanted = [](double workers, double each) { return workers > 2 ? std::lround(workers * each) : 0; };
  const Index fed = std::max(wanted(census.threads, least.of_thread), wanted(census.ranks, least.of_rank));
  return std::max(batch, std::min(fed, power_of_two(most, 1, Index{1} << 29U)));
}

void choose_for_walks(const Census& census, Settings& s) {
  s.model.similarity.otherwise("ips");
  s.model.context.otherwise(true);
  s.model.dim.otherwise(is_hyperbolic(s.model) ? 10 : 128);
  // Past the typical distance, log n / log degree, a walk has forgotten its start and a pair is noise.
  const double distance = std::log(census.nodes) / std::log(1.01 + (census.arcs / census.linked_nodes));
  s.walk.window.otherwise(std::clamp<Index>(std::lround(1.4 * distance), 3, 10));
  s.walk.length.otherwise(3 * *s.walk.window);
  s.loss.kind.otherwise("logistic");
  s.loss.negative_weight.otherwise(5);
  // The tree's forks make some twenty rows of each position, and a group's rows should stay in the cache.
  if (s.walk.hierarchical) s.sample.group.otherwise(2);
  s.sample.group.otherwise(s.sample.negatives.is_set() ? *s.sample.negatives + 1 : 16);
  const Index groups = power_of_two(census.nodes / 1000, s.walk.hierarchical ? 64 : 8, 256);
  s.sample.batch.otherwise(*s.sample.group *
                           for_job(census, groups, {1, 8}, census.nodes / real(*s.sample.group * *s.walk.length)));
  s.sample.batch = round_up(*s.sample.batch, *s.sample.group);
  s.sample.negatives = s.walk.hierarchical ? 0 : *s.sample.group - 1;
  s.sample.power = 1;
  s.sample.exclude_neighbors = false;
  const double visits = std::max(3e5 / census.nodes, std::clamp(4e7 / census.nodes, 250.0, 600.0));
  s.train.passes.otherwise(visits / static_cast<double>(*s.walk.length));
  s.train.cooldown.otherwise(1);
  if (!is_table(s.model) || is_hyperbolic(s.model)) return;
  if (s.model.similarity.is("cosine")) return;
  s.train.rate.otherwise(0.4);
  s.train.weight_decay.otherwise(0.07);
}

/// A knowledge graph's rivals are nearly true, so it needs wider rows and more negatives than a plain one.
void choose_for_triples(const Census& census, Settings& s) {
  const bool is_curved = is_hyperbolic(s.model);
  s.model.similarity.otherwise(s.model.encoder.is(std::string(kHybrid)) ? "wips" : "ips");
  s.model.relations.otherwise(family_of(s.model) == Family::kProduct ? "complex" : "rotation");
  s.loss.kind.otherwise("softmax");

  // The fewer triples a node has, the sooner its row learns them by heart. A network has dropout, and N3 would stifle
  // it.
  const double n3 = std::round(std::clamp(150 / std::sqrt(census.arcs / census.linked_nodes), 10.0, 80.0)) / 1000;
  s.loss.n3.otherwise(is_table(s.model) || s.model.encoder.is(std::string(kHybrid)) ? n3 : 0);
  s.sample.group.otherwise(is_curved ? 64 : power_of_two(census.nodes / 4, 32, 256));
  s.sample.negatives.otherwise(2 * *s.sample.group);
  s.sample.exclude_neighbors.otherwise(s.loss.kind.is("logistic") || s.loss.kind.is("ranking") || is_curved);
  s.train.relation_rate.otherwise(s.model.relations.is("rotation") ? 0.03 : 0.01);
  s.train.weight_decay.otherwise(0);
  s.validate.metric.otherwise("mrr");
  if (!is_table(s.model)) return;

  const Index widest = s.model.relations.is("matrix") || census.nodes > 1e6 ? 128 : 256;
  s.model.dim.otherwise(is_curved ? 32 : power_of_two(census.nodes, 16, widest));
  const Index group = *s.sample.group;
  s.sample.batch.otherwise(for_job(census, std::max(4 * group, power_of_two(census.nodes / 128, 128, 65536)),
                                   {real(group), real(2 * group)}, census.arcs / 32));
  s.train.passes.otherwise((is_curved ? 5 : 1) * std::clamp(4e6 / census.arcs, 5.0, 40.0));
  if (!s.model.similarity.is("cosine")) s.train.rate.otherwise(is_curved ? 0.3 : 0.5);
  if (!is_curved) return;
  s.train.warmup.otherwise(0.02);
  s.train.cooldown.otherwise(1);
}

/// A step encodes all the neighbours of its nodes, so it takes fewer and larger steps of a narrower network.
void choose_for_convolution(const Census& census, Settings& s) {
  s.model.dim.otherwise(64);
  if (encoder_traits(encoder_of(s.model)).most_hidden_layers > 0) s.model.hidden.otherwise({128});
  s.loss.kind.otherwise("ranking");
  s.sample.batch.otherwise(for_job(census, power_of_two(census.arcs / 16, 256, 16384), {128, 512}, census.arcs / 16));
  s.train.passes.otherwise(std::max(8.0, 160 * static_cast<double>(*s.sample.batch) / census.arcs));
  s.train.rate.otherwise(*s.loss.kind == "ranking" ? 6e-3 : 3e-3);
}

void choose_for_network(const Census& census, Settings& s) {
  const bool has_hidden = encoder_traits(encoder_of(s.model)).most_hidden_layers > 0;
  s.model.similarity.otherwise("wips");
  s.model.dim.otherwise(100);
  // Under a vast vocabulary the first layer, of which training keeps five copies, is held to half a gigabyte.
  s.model.hidden.otherwise(has_hidden ? std::vector{power_of_two(0x1p27 / census.inputs, 64, 512)}
                                      : std::vector<Index>{});
  s.loss.kind.otherwise("ranking");
  // The fewer edges there are for each input, the sooner a network learns them by heart. A node needs a few features
  // left to be recognised by, and values are fitted best without noise.
  const double log_edges_per_input = std::log(census.arcs / census.inputs);
  const auto rate = [&](double wanted, double least, double most) {
    return s.loss.kind.is("gaussian") ? 0
                                      : std::round(20 * std::max(0.0, std::min(std::max(wanted, least), most))) / 20;
  };
  s.model.dropout.otherwise(has_hidden ? rate(0.45 - (0.04 * log_edges_per_input), 0.2, 0.5) : 0);
  s.model.input_dropout.otherwise(rate(0.7 - (0.115 * log_edges_per_input), 0.05,
                                       std::min(0.7, 1 - ((census.is_sparse ? 3 : 20) / census.features))));
  s.data.scaling.otherwise(census.is_sparse ? (census.largest_feature > 10 ? "log" : "none") : "standardize");
  s.sample.group.otherwise(128);
  s.sample.negatives.otherwise(128);
  if (s.loss.kind.is("ranking") && !s.walks()) {
    s.sample.balance.otherwise(0.5);
    // A node whose edges were all held out is no evidence of having few.
    s.sample.power.otherwise(0.25);
  }
  s.train.passes.otherwise(std::max({2e5, std::min(120 * census.linked_nodes, 1e7), 10 * census.linked_nodes}) /
                           census.arcs);
  // Fewer steps must be longer, and under Adam a larger batch allows that by its square root. Where gradients come a
  // step late, both must grow less.
  const bool lags = census.ranks > 1 && s.train.overlap.is(true);
  const Index small = power_of_two(census.nodes / 64, 256, 16384);
  const Index batch = for_job(census, small, {128, 512}, *s.train.passes * census.arcs / (lags ? 750 : 250));
  const double growth = s.sample.batch.is_set() ? 1 : std::min(real(batch) / real(small), 8.0);
  s.train.rate.otherwise(std::round(30 * std::pow(growth, lags ? 0.25 : 0.5)) / 1e4);
  s.sample.batch.otherwise(batch);
  s.train.weight_decay.otherwise(0);
  s.train.warmup.otherwise(0.02);
  s.validate.metric.otherwise("auc");
}

void choose_for_hyperbolic_table(const Census& census, Settings& s) {
  s.model.dim.otherwise(10);
  s.loss.kind.otherwise("softmax");
  // A step has the same length however many gradients it sums, so a row should seldom get two.
  s.sample.batch.otherwise(for_job(census, power_of_two(census.nodes / 64, 64, 65536), {128, 2048}, census.nodes / 32));
  s.sample.group.otherwise(32);
  s.sample.negatives.otherwise(64);
  s.sample.power.otherwise(0.5);
  // A sharp softmax attends to the nearest rivals, and keeps leaves from crowding at the rim.
  if (s.loss.kind.is("softmax")) s.loss.scale.otherwise(6);
  s.train.passes.otherwise(std::clamp(5e7 / census.arcs, 10.0, 300.0));
  // A larger graph gets fewer passes, and its leaves have further to go.
  s.train.rate.otherwise(std::clamp(std::round(std::cbrt(census.nodes) / 2.15) / 100, 0.05, 0.2));
  s.train.weight_decay.otherwise(0);
  s.train.warmup.otherwise(0.15);
}

void choose_for_table(const Census& census, Settings& s) {
  s.model.dim.otherwise(power_of_two(census.nodes / 2, 16, 128));
  s.loss.kind.otherwise("softmax");
  s.sample.group.otherwise(64);
  s.sample.negatives.otherwise(64);
  // The last per cent that further passes add to the vectors is nothing that a ranker does not know from the paths.
  s.train.passes.otherwise(std::clamp(2e7 / census.arcs, 5.0, s.model.ranker.is(true) ? 40.0 : 100.0));
  // Adagrad's steps grow with the gradients that they sum, so the rate suits any batch.
  s.sample.batch.otherwise(for_job(census, power_of_two(census.nodes / 128, 256, 65536), {256, 2048},
                                   std::min(census.nodes / 2, *s.train.passes * census.arcs / 80)));
  // Only directions matter to the cosine, so its steps must be small beside the rows that it starts from.
  const bool is_angular = s.model.similarity.is("cosine");
  s.train.rate.otherwise(is_angular ? 0.005 : 0.15);
  // Listed values alone would be learned by heart. This is the penalty of Zhou et al. (2008), which goes with their
  // units.
  if (s.loss.kind.is("gaussian") && s.sample.negatives.is(0) && !is_angular)
    s.train.weight_decay.otherwise(static_cast<float>(0.26 * census.weight_deviation));
  // Decay would bias the estimates of the other likelihoods.
  if (s.loss.kind.is("softmax") && !is_angular) s.train.weight_decay.otherwise(0.1);
  if (s.loss.kind.is("ranking") && !is_angular) s.train.weight_decay.otherwise(0.03);
  s.train.weight_decay.otherwise(0);
}

/// The network keeps its settings, and the table beside it takes those that it would have alone.
void choose_for_hybrid(const Census& census, const Settings& request, Settings& s) {
  Settings alone;
  alone.model.similarity = "ips";
  alone.model.ranker = s.model.ranker;
  alone.model.encoder = "table";
  if (census.relations > 0) choose_for_triples(census, alone);
  choose_for_table(census, alone);
  s.hybrid.dim.otherwise(request.model.dim.is_set() ? *request.model.dim / 2 : *alone.model.dim);
  if (!request.model.dim.is_set()) s.model.dim = *s.model.dim + *s.hybrid.dim;
  // A batch that meets every node many times over would only repeat itself.
  const double batch = std::min(*alone.train.passes * census.arcs / real(*s.train.steps), census.nodes);
  s.hybrid.group.otherwise(*alone.sample.group);
  s.hybrid.negatives.otherwise(*alone.sample.negatives);
  s.hybrid.batch.otherwise(round_up(std::lround(batch) + 1, *s.hybrid.group));
  s.hybrid.rate.otherwise(*alone.train.rate);
  s.hybrid.weight_decay.otherwise(*alone.train.weight_decay);
}

/// An inner product forgives rounding. A distance, or a bias among the coordinates, is a small difference of large
/// numbers.
void choose_traffic(const Settings& request, Settings& s) {
  s.sample.reuse.otherwise(is_table(s.model) && s.sample.group.value_or(1) > 1 ? 2 : 1);
  if (request.train.precision.is("float") || s.loss.kind.is("gaussian")) s.train.wire.otherwise("float");
  const Auto<std::string>& similarity = s.model.similarity;
  s.train.wire.otherwise(similarity.is("ips") || similarity.is("wips") || similarity.is("cosine") ? "int8" : "int16");
}

void choose_steps(const Census& census, Settings& s) {
  // Stale weights slow Adam down, which only a schedule that was chosen for them makes up for.
  s.train.overlap.otherwise(is_table(s.model) ||
                            !(s.train.rate.is_set() || s.train.steps.is_set() || s.train.passes.is_set()));
  if (s.walks()) choose_for_walks(census, s);
  if (census.relations > 0) choose_for_triples(census, s);
  if (encoder_traits(encoder_of(s.model)).reads_edges) choose_for_convolution(census, s);
  if (s.loss.kind.is("gaussian")) s.validate.metric.otherwise("mse");
  if (*s.model.encoder == kHybrid) s.validate.metric.otherwise("mrr");
  if (!is_table(s.model)) {
    choose_for_network(census, s);
  } else {
    // These two fit the level of a score, and an inner product's mean over all pairs cannot be low enough.
    // Ratings have a bias for each user and item.
    const bool has_biases =
        s.loss.kind.is("logistic") || s.loss.kind.is("poisson") || (s.sample.negatives.is(0) && !s.walks());
    s.model.similarity.otherwise(has_biases ? "sips" : "ips");
    is_hyperbolic(s.model) ? choose_for_hyperbolic_table(census, s) : choose_for_table(census, s);
  }
  s.model.hidden.otherwise({});
  s.model.dropout.otherwise(0);
  s.model.input_dropout.otherwise(0);
  s.loss.scale.otherwise(s.model.similarity.is("cosine") && !s.loss.kind.is("gaussian") ? 6 : 1);
  s.sample.power.otherwise(0);
  // The other likelihoods estimate weights, so they must meet them as they are.
  s.sample.weights.otherwise(s.loss.kind.is("softmax") || s.loss.kind.is("ranking") ? "log" : "raw");
  s.sample.half_life.otherwise(s.sample.weights.is("log") ? census.mean_age : 0);
  if (census.mean_age == 0) s.sample.half_life = 0;
  // A heavy edge comes to outrank a light one by having it among its negatives.
  const bool orders_edges = census.is_weighted && s.sample.weights.is("log");
  s.sample.exclude_neighbors.otherwise(*s.loss.kind != "poisson" && !orders_edges);
  s.sample.balance.otherwise(0);
  if (s.loss.kind.is("poisson")) s.loss.negative_weight.otherwise(1);
  s.loss.negative_weight.otherwise(
      *s.loss.kind == "softmax" ? static_cast<double>(std::max<Index>(1, *s.sample.negatives)) : 5);
  const double per_pass = s.walks() ? census.nodes : census.arcs;
  s.train.steps.otherwise(
      static_cast<Index>(std::ceil(*s.train.passes * per_pass / static_cast<double>(*s.sample.batch))));
  s.train.passes = Auto<double>();
  s.train.warmup.otherwise(0);
  s.train.cooldown.otherwise(0.5);
  s.validate.metric.otherwise("mrr");
}

/// The solvers choose K and their own settings, since those depend on what they find.
void choose_for_solver(const Census& census, Settings& s) {
  s.model.similarity.otherwise(s.method == "mds" ? "euclidean" : "cosine");
  s.model.hidden.otherwise({});
  s.validate.queries.otherwise(std::clamp<Index>(static_cast<Index>(1e8 / census.nodes), 500, 5000));
  s.evaluate.queries.otherwise(*s.validate.queries);
}

}  // namespace

void choose_training(const Comm& comm, const Dataset& dataset, const Settings& request, Settings& s) {
  const Census census = take_census(comm, dataset);
  s.takes_steps() ? choose_steps(census, s) : choose_for_solver(census, s);
  s.data.scaling.otherwise("none");
  s.model.context.otherwise(false);

  const bool is_network = s.takes_steps() && !is_table(s.model);
  s.model.own_vectors.otherwise(is_network && census.has_featureless && !request.model.encoder.is_set() ? "missing"
                                                                                                        : "none");
  const bool all_have_bf16 = !comm.any(!kernel::has_bf16());
  s.train.precision.otherwise(all_have_bf16 && !s.loss.kind.is("gaussian") ? "bf16" : "float");
  if (!all_have_bf16) s.train.precision = "float";
  if (!s.takes_steps()) return;
  if (*s.model.encoder == kHybrid) choose_for_hybrid(census, request, s);
  choose_traffic(request, s);
  choose_measuring(census, s);
}

}  // namespace krein

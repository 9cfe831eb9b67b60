#include "plan/plan.hpp"
#include "model/table.hpp"

namespace krein {
namespace {

SamplerSpec sampler_spec(const Settings& s) {
  const SampleSettings& sample = s.sample;
  SamplerSpec spec{.seed = s.seed,
                   .batch = sample.batch.value_or(0),
                   .negatives = sample.negatives.value_or(0),
                   .group = sample.group.value_or(1),
                   .reuse = sample.reuse.value_or(1),
                   .power = sample.power.value_or(0),
                   .balance = sample.balance.value_or(0),
                   .excludes_neighbors = sample.exclude_neighbors.is(true),
                   .observes_weights = s.loss.kind.is("gaussian"),
                   .tempers_weights = sample.weights.is("log"),
                   .half_life = sample.half_life.value_or(0)};
  spec.corrects_scores = s.loss.kind.is("softmax");
  if (s.walks()) spec.walk = {*s.walk.length, *s.walk.window, s.walk.p, s.walk.q, s.walk.hierarchical};
  return spec;
}

OwnVectors own_vectors(const ModelSettings& s) {
  if (s.own_vectors.is("all")) return OwnVectors::kAll;
  return s.own_vectors.is("missing") ? OwnVectors::kWithoutFeatures : OwnVectors::kNone;
}

Index wire_bits(const TrainSettings& s) {
  if (s.wire.is("int8")) return 8;
  return s.wire.is("int16") ? 16 : 32;
}

TowerSpec first_tower(const Settings& s) {
  TowerSpec tower{.encoder = {.name = encoder_of(s.model),
                              .own_vectors = own_vectors(s.model),
                              .hidden = s.model.hidden.value_or({}),
                              .dropout = static_cast<float>(s.model.dropout.value_or(0)),
                              .input_dropout = static_cast<float>(s.model.input_dropout.value_or(0)),
                              .rate = s.train.rate.value_or(0),
                              .weight_decay = s.train.weight_decay.value_or(0),
                              .bf16 = s.train.precision.is("bf16"),
                              .wire_bits = wire_bits(s.train),
                              .overlaps = s.train.overlap.is(true),
                              .seed = s.seed},
                  .has_context = s.model.context.is(true),
                  .similarity = similarity_spec(s.model),
                  .loss = loss_spec(s.loss),
                  .sampler = sampler_spec(s)};
  tower.similarity.dim -= s.hybrid.dim.value_or(0);
  if (s.model.relations.is_set() && *s.model.encoder == kHybrid)
    tower.similarity.name = "ips";  // relations weigh already
  // A distance is a small difference of large products, which rounding would lose.
  tower.loss.bf16 = s.model.relations.is_set() && tower.encoder.bf16 && family_of(s.model) == Family::kProduct &&
                    tower.similarity.dim >= Table::kLeastRoundedWidth;
  tower.relations = {.name = s.model.relations.value_or(""),
                     .rate = s.train.relation_rate.value_or(0),
                     .n3 = *s.model.encoder == kHybrid ? 0 : static_cast<float>(s.loss.n3.value_or(0)),

                     .seed = s.seed};
  // The mean over labelled nodes weighs `label_weight` times the mean over edges.
  tower.labels = {s.loss.label_weight * real(tower.sampler.samples_per_step()), tower.sampler.batch, s.seed,
                  s.split.rejoin.is(true) ? Role::kValid : Role::kTrain};
  return tower;
}

/// The table of `hybrid` is what the graph would get without its features.
TowerSpec second_tower(const Settings& s, const TowerSpec& first) {
  TowerSpec tower{.encoder = {.name = "table",
                              .rate = *s.hybrid.rate,
                              .weight_decay = *s.hybrid.weight_decay,
                              .wire_bits = first.encoder.wire_bits,
                              .overlaps = first.encoder.overlaps,
                              .seed = s.seed},
                  .has_context = first.has_context,
                  .similarity = {"ips", *s.hybrid.dim},
                  .loss = {"softmax", static_cast<float>(*s.hybrid.negatives), 1, first.loss.bf16},
                  .sampler = first.sampler,
                  .relations = first.relations};
  tower.sampler.batch = *s.hybrid.batch;
  tower.sampler.negatives = *s.hybrid.negatives;
  tower.sampler.group = *s.hybrid.group;
  tower.sampler.power = tower.sampler.balance = 0;
  tower.sampler.corrects_scores = true;
  tower.relations.tensor.insert(0, "table_");
  tower.relations.n3 = static_cast<float>(s.loss.n3.value_or(0));
  return tower;
}

}  // namespace

std::string encoder_of(const ModelSettings& s) { return *s.encoder == kHybrid ? "mlp" : *s.encoder; }

Plan make_plan(const Settings& resolved) {
  const Settings& s = resolved;
  Plan plan{.towers = {first_tower(s)},
            .has_ranker = s.model.ranker.is(true),
            .budget = {s.train.steps.value_or(0), s.train.warmup.value_or(0), s.train.cooldown.value_or(0)},
            .validation = {s.validate.every.value_or(0), s.validate.patience, s.validate.queries.value_or(0),
                           s.validate.metric.value_or("mrr"),
                           s.split.valid.value_or(0) > 0 || !s.split.valid_edges.empty() || !s.split.file.empty(),
                           s.split.rejoin.is(true)},
            .final_queries = s.evaluate.queries.value_or(0),
            .checkpoints = {s.checkpoint.seconds.is_set() ? std::optional<double>(*s.checkpoint.seconds) : std::nullopt,
                            s.checkpoint.steps},
            .protocol = {s.seed, s.split.kind.is("nodes"), s.loss.kind.is("gaussian"), s.walk.hierarchical},
            .device = s.device.value_or("auto")};
  if (*s.model.encoder == kHybrid) plan.towers.push_back(second_tower(s, plan.towers.front()));
  return plan;
}

}  // namespace krein

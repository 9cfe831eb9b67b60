#include "backend/card.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "backend/flat_triples.hpp"
#include "backend/host_peers.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "sample/sampler.hpp"

namespace krein {
namespace {

void require_support(const TowerSpec& spec) {
  const auto refuse_if = [](bool wrong, std::string_view what) {
    if (wrong) fail("device cuda trains tables, linear maps and MLPs on edges, and not {}; set device=cpu", what);
  };
  const std::string& encoder = spec.encoder.name;
  refuse_if(encoder != "table" && encoder != "linear" && encoder != "mlp", "model.encoder: " + encoder);
  refuse_if(spec.sampler.walks(), "on walks");
  refuse_if(spec.labels.weight > 0, "with loss.label_weight");
  refuse_if(spec.encoder.own_vectors != OwnVectors::kNone, "with model.own_vectors other than none");
}

/// It stays loaded.
const device::Module& load_module() {
  const char* named = std::getenv("KREIN_CUDA_MODULE");
  void* library = dlopen(named != nullptr ? named : "libkrein_cuda.so", RTLD_NOW | RTLD_LOCAL);
  const auto* module =
      static_cast<device::Module*>(library != nullptr ? dlsym(library, "krein_device_module") : nullptr);
  if (module == nullptr)
    fail("device cuda needs a build with -DKREIN_WITH_CUDA=ON, and the toolkit's libraries: {}", dlerror());
  if (std::string_view(module->version) != KREIN_VERSION)
    fail("the CUDA module is of Krein {}, and this is {}", module->version, KREIN_VERSION);
  return *module;
}

class Card final : public Backend {
 public:
  Card(const Comm& comm, Tower& tower, const Dataset& dataset)
      : comm_(comm), tower_(tower), dataset_(dataset), peers_(comm, dataset, tower.shape) {
    const int local_rank = comm.host().rank();
    comm.agree([&] {
      const device::Module& module = load_module();
      note("device: {}", module.take_card(local_rank));
      pipeline_ = module.make_pipeline(recipe());
    });
    dataset_changed();
  }

  double step(Index step, double rate_share) override {
    if (newer_ == Copy::kHosts) upload();
    newer_ = Copy::kCards;
    triples_ ? pipeline_->step(step, rate_share, triples_->draw(step)) : pipeline_->step(step, rate_share);
    return 0;
  }

  double synchronize() override {
    if (newer_ != Copy::kCards) return 0;
    for (const Tensor& tensor : tensors())
      pipeline_->read(tensor.name, is_slice(tensor) ? tensor.first_row * tensor.rows.cols : 0, tensor.rows.flat());
    tower_.refresh();
    newer_ = Copy::kNeither;
    return pipeline_->take_loss();
  }

  void weights_changed() override { newer_ = Copy::kHosts; }

  void dataset_changed() final {
    if (tower_.relations) {
      triples_.emplace(comm_, tower_, dataset_);
      return;
    }
    const std::optional<Dataset> drawn = drawn_graph(comm_, tower_.spec.sampler, dataset_);
    const Dataset& graph = drawn ? *drawn : dataset_;
    const EdgeSampler sampler(comm_, tower_.spec.sampler, graph);
    pipeline_->set_graph(ragged(graph.edges), sampler.tables());
    if (!comm_.is_alone()) peers_.set_negatives(graph, tower_.spec.sampler.power);
  }

  double flops() const override { return pipeline_->flops(); }

 private:
  enum class Copy : std::uint8_t { kHosts, kCards, kNeither };

  device::Recipe recipe() {
    const TowerSpec& spec = tower_.spec;
    return {.peers = comm_.is_alone() ? nullptr : &peers_,
            .nodes = dataset_.nodes.total(),
            .owned = dataset_.nodes.owned(),
            .group = spec.sampler.group,
            .negatives = spec.sampler.negatives,
            .excludes_neighbors = spec.sampler.excludes_neighbors,
            .observes_weights = spec.sampler.observes_weights,
            .similarity = spec.similarity.name,
            .dim = spec.similarity.dim,
            .sides = tower_.shape.sides,
            .lambda = tower_.similarity->lambda,
            .loss = spec.loss.name,
            .negative_weight = spec.loss.negative_weight,
            .scale = spec.loss.scale,
            .rate = spec.encoder.rate,
            .lambda_rate = tower_.adam_rate(),
            .weight_decay = spec.encoder.weight_decay,
            .row_decay = tower_.row_decay(),
            .inputs = tower_.traits.reads_features ? dataset_.features.dim : 0,
            .hidden = spec.encoder.hidden,
            .is_sparse = dataset_.features.is_sparse,
            .features = rows_of(dataset_.features),
            .dropout = spec.encoder.dropout,
            .input_dropout = spec.encoder.input_dropout,
            .seed = spec.encoder.seed,
            .relations = {spec.relations.name, spec.relations.tensor, dataset_.relations.count(), spec.relations.rate,
                          spec.relations.n3}};
  }

  Tensors tensors() const {
    Tensors all;
    tower_.list_tensors(all);
    return all;
  }

  /// Of Adam's moments, which a card holds whole.
  static bool is_slice(const Tensor& tensor) {
    return !tensor.is_replicated && tensor.name != "table" && tensor.name != "table_memory";
  }

  void upload() {
    for (const Tensor& tensor : tensors()) {
      const std::span<float> numbers = tensor.rows.flat();
      is_slice(tensor) ? pipeline_->write(tensor.name, comm_.concatenate(numbers))
                       : pipeline_->write(tensor.name, numbers);
    }
  }

  Comm comm_;
  Tower& tower_;
  const Dataset& dataset_;
  HostPeers peers_;
  std::optional<FlatTriples> triples_;
  std::unique_ptr<device::Pipeline> pipeline_;
  Copy newer_ = Copy::kHosts;  ///< of the weights and the optimizer's state
};

}  // namespace

std::unique_ptr<Backend> make_card_backend(const Comm& comm, Tower& tower, const Dataset& dataset) {
  require_support(tower.spec);
  return std::make_unique<Card>(comm, tower, dataset);
}

}  // namespace krein

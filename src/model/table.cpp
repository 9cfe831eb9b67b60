#include "model/table.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/random.hpp"
#include "core/team.hpp"
#include "graph/columns.hpp"
#include "graph/fetch.hpp"
#include "io/lookup.hpp"
#include "kernel/vector.hpp"
#include "kernel/vectorized.hpp"

namespace krein {
namespace {

constexpr Index kRowsAhead = 8;

/// Old rows are fetched this many at a time, so that the table is not held a third time.
constexpr Index kRowsAtOnce = Index{1} << 16U;

constexpr const char* kCorrections = "own_vectors";

}  // namespace

Table::Table(const Comm& comm, EncoderSpec spec, OutputShape shape, Manifold manifold)
    : comm_(comm),
      spec_(std::move(spec)),
      shape_(shape),
      manifold_(manifold),
      packing_{manifold == Manifold::kFlat && shape.width >= kLeastRoundedWidth ? spec_.wire_bits : 32},
      row_bytes_(packing_.bytes(shape.width)),
      gradients_(comm) {}

std::string Table::name() const { return is_correction() ? kCorrections : "table"; }

void Table::add_footprint(const Workload& work, Footprint& need) const {
  const Nodes& nodes = work.dataset.nodes;
  const double owned = real(nodes.owned().size());
  const double row = Footprint::kNumber * real(shape_.columns());
  need.model += owned * (((work.keeps_best ? 2 : 1) * row) + (Footprint::kNumber * real(shape_.sides)));
  // The edges renumbered, and a strip of the table on its way out and in.
  if (work.is_placed) need.model += bytes_of(work.dataset.edges) + (owned * (Footprint::kPerSlot + (row / 4)));
  // The rows fetched; and at both ends, their gradients and each step's rows on the wire.
  const double remote = comm_.is_alone() ? 0 : std::min(work.slots, real(nodes.total() * shape_.sides));
  need.batch += remote * ((Footprint::kNumber * real(shape_.width)) + ((spec_.overlaps ? 8 : 4) * real(row_bytes_)));
}

void Table::begin(const Dataset& dataset, const Placement* placement) {
  const Range home = dataset.nodes.owned();
  placement_ = placement;
  first_at_home_ = home.begin;
  partition_ = placement != nullptr ? placement->partition() : dataset.nodes.partition;
  own_slots_ = {partition_.owned().begin * shape_.sides, partition_.owned().end * shape_.sides};
  is_placed_ = placement != nullptr;
  forget();
  values_.resize(std::max(home.size(), partition_.owned().size()), shape_.columns());  // room for either
  values_.resize(partition_.owned().size(), shape_.columns());
  memories_.resize(values_.rows, shape_.sides);

  // Hyperbolic points start close to the origin, where they can still pass one another (Nickel and Kiela 2017).
  const double bound = manifold_ == Manifold::kFlat ? 0.1 / std::sqrt(real(shape_.width)) : 1e-3;
  parallel_for(values_.rows, [&](Index row, int /*thread*/) {
    Random random(spec_.seed, Purpose::kInitial, is_placed_ ? placement->origin(row) : first_at_home_ + row);
    for (float& value : values_.row(row)) value = is_correction() ? 0 : random.symmetric(bound);
    const bool is_frozen = spec_.own_vectors == OwnVectors::kWithoutFeatures && !lacks_features(dataset.features, row);
    std::ranges::fill(memories_.row(row), is_frozen ? kFrozen : 0);
  });
}

void Table::inherit(const Encoder& old, const Heritage& heritage) {
  set_placed(false);
  const View<const float> old_rows = is_correction() ? dynamic_cast<const Table&>(old).values_ : heritage.old_outputs;
  const Index most_rows = comm_.max(values_.rows);
  for (Index first = 0; first < most_rows; first += kRowsAtOnce) {
    Buffer<Index> rows;
    Buffer<Node> wanted;
    for (Index row = first; row < std::min(values_.rows, first + kRowsAtOnce); ++row) {
      if (heritage.old_nodes[row] == io::kUnknownNode || memories_(row, 0) == kFrozen) continue;
      rows.push_back(row);
      wanted.push_back(heritage.old_nodes[row]);
    }
    const Matrix<float> fetched = fetch_rows(comm_, heritage.old_partition, old_rows, wanted);
    for (Index i = 0; i < fetched.rows; ++i) {
      copy_row(fetched.row(i), &values_(rows[i], 0));
      if (heritage.freezes) std::ranges::fill(memories_.row(rows[i]), kFrozen);
    }
  }
}

void Table::expect(std::span<const Node> slots) {
  Delivery& delivery = coming_.push(comm_);
  delivery.is_served = delivery.is_unpacked = false;
  delivery.order.place(
      comm_.is_alone() ? 0 : std::ssize(slots),
      [slots, own = own_slots_](Index i) { return own.contains(slots[i]) ? Distinct::kNone : slots[i]; },
      [&](Node slot) { return partition_.owner(shape_.node_of(slot)); });
}

void Table::forget() { coming_.clear(); }

void Table::serve(Delivery& delivery) {
  if (std::exchange(delivery.is_served, true)) return;
  set_placed(true);
  const std::span<const Node> asked = delivery.order.asked();
  std::byte* const served = delivery.rows.stage<std::byte>(std::ssize(asked) * row_bytes_).data();
  parallel_ranges(std::ssize(asked), [&](Range range, int /*thread*/) {
    for (Index i = range.begin; i < range.end; ++i) {
      if (i + kRowsAhead < range.end) kernel::prefetch(own_vector(asked[i + kRowsAhead]).data(), shape_.width);
      packing_.pack(own_vector(asked[i]), served + (i * row_bytes_));
    }
  });
  delivery.rows.start(delivery.order.askers(), delivery.order.wanted().starts(), row_bytes_);
}

void Table::unpack(Delivery& delivery) {
  if (std::exchange(delivery.is_unpacked, true)) return;
  const std::byte* const arrivals = delivery.rows.arrivals<std::byte>().data();
  fetched_.resize(delivery.order.wanted().size(), shape_.width);
  parallel_for(fetched_.rows,
               [&](Index i, int /*thread*/) { packing_.unpack(arrivals + (i * row_bytes_), fetched_.row(i)); });
}

void Table::forward(Index /*step*/, std::span<const Node> slots, std::span<const float*> rows) {
  set_placed(true);
  slots_ = slots;
  coming_.release();
  if (coming_.size() == 0) expect(slots);
  Delivery& delivery = coming_.take();
  for (Index ahead = 0; ahead < coming_.size(); ++ahead) serve(coming_[ahead]);

  // All ranks' wishes are known, so the rows can be sorted out while they travel.
  const std::span<const Node> asked = delivery.order.asked();
  const Index count = std::ssize(slots);
  const auto own_slot = [&](Index member) {
    if (member >= count) return asked[member - count];
    if (!own_slots_.contains(slots[member])) return Distinct::kNone;
    rows[member] = own_vector(slots[member]).data();
    return slots[member];
  };
  own_.find(count + std::ssize(asked), own_slot, asked.empty() ? 1 : 2,
            [=](Node /*slot*/, Index last_member) { return last_member < count ? 0 : 1; });

  unpack(delivery);
  const Distinct& remote = delivery.order.wanted();
  each_item(remote.size(),
            [&](Index group) { remote.each_member(group, [&](Index i) { rows[i] = &fetched_(group, 0); }); });
}

const float* Table::sum_gradients(auto loops, const Distinct& groups, Index group, const std::byte* returned,
                                  float* room) const {
  const float* sum = nullptr;
  groups.each_member(group, [&](Index member) {
    if (member >= d_rows_.rows) {
      packing_.unpack(returned + ((member - d_rows_.rows) * row_bytes_), {room, static_cast<size_t>(shape_.width)},
                      sum != nullptr);
      sum = room;  // these come first
    } else if (const float* addend = &d_rows_(member, 0); sum == nullptr) {
      sum = addend;
    } else {
      loops.each(shape_.width, [=, before = std::exchange(sum, room)](Index k) { room[k] = before[k] + addend[k]; });
    }
  });
  return sum;
}

void Table::each_gradient(const Distinct& groups, Range some, const std::byte* returned, const auto& visit) {
  // Summing takes branches that nothing foresees. Without those between them, the long sums of several visits overlap.
  constexpr Index kBundle = 16;
  constexpr Index kRowsBetweenChores = 1024;
  parallel_ranges(some.size(), [&](Range piece, int thread) {
    sums_[thread].resize(kBundle, shape_.width);
    kernel::vectorized(shape_.width, [&, room = sums_[thread].view(), mine = piece + some.begin](auto loops) {
      std::array<const float*, kBundle> sums{};
      for (Index first = mine.begin; first < mine.end; first += kBundle) {
        const Index count = std::min(kBundle, mine.end - first);
        for (Index i = 0; i < count; ++i) {
          const Index coming = groups.last_member(std::min(first + i + kRowsAhead, mine.end - 1));
          if (coming < d_rows_.rows) kernel::prefetch(&d_rows_(coming, 0), shape_.width);
          sums[i] = sum_gradients(loops, groups, first + i, returned, &room(i, 0));
        }
        for (Index i = 0; i < count; ++i) visit(loops, first + i, sums[i]);
        if (first % kRowsBetweenChores < kBundle) attend();
      }
    });
  });
}

void Table::backward(View<const float> d_rows) {
  d_rows_ = d_rows;
  const Order& order = coming_[0].order;
  const Distinct& remote = order.wanted();
  std::byte* const leaving = gradients_.stage<std::byte>(remote.size() * row_bytes_).data();
  each_gradient(remote, {0, remote.size()}, nullptr, [&](auto /*loops*/, Index group, const float* gradient) {
    packing_.pack({gradient, static_cast<size_t>(shape_.width)}, leaving + (group * row_bytes_));
  });
  gradients_.start(remote.starts(), order.askers(), row_bytes_);
}

void Table::descend(const Update& update, Range groups, const std::byte* returned) {
  const auto memory = [&](Node slot) { return memories_.data + (slot - own_slots_.begin); };
  each_gradient(own_, groups, returned, [&](auto loops, Index group, const float* gradient) {
    const Node coming = own_.key(std::min(group + kRowsAhead, groups.end - 1));
    kernel::prefetch(own_vector(coming).data(), shape_.width);
    kernel::prefetch(memory(coming), 1);
    const Node slot = own_.key(group);
    formula::descend(loops, manifold_, update.rate, {shape_.width, gradient, own_vector(slot).data(), memory(slot)});
  });
}

void Table::update(Index step, double rate_share) {
  const Update update{step, rate_share * spec_.rate, 0};
  const Index unasked = own_.starts()[1];
  descend(update, {0, unasked}, nullptr);
  descend(update, {unasked, own_.size()}, gradients_.arrivals<std::byte>().data());
  coming_.release();
}

/// The name tells whose rows they are, so that a job with other ranks, threads or places does not find them.
void Table::list_ahead(Tensors& tensors) {
  Delivery& delivery = coming_[0];
  serve(delivery);
  unpack(delivery);
  std::uint64_t hash = Random(comm_.rank(), comm_.size(), placement_ != nullptr).bits();
  for (Index group = 0; group < fetched_.rows; ++group) hash = mix(hash + delivery.order.wanted().key(group));
  const std::vector<std::uint64_t> hashes = comm_.all_gather(hash);
  hash = std::reduce(hashes.begin(), hashes.end());
  tensors.push_back({.name = fmt::format("ahead/{}_{:x}", name(), hash),
                     .rows = fetched_,
                     .is_weight = false,
                     .is_replicated = false,
                     .first_row = comm_.offsets(fetched_.rows)[comm_.rank()],
                     .is_optional = true});
}

void Table::set_placed(bool placed) {
  if (placement_ == nullptr || std::exchange(is_placed_, placed) == placed) return;
  for (Matrix<float>* rows : {&values_, &memories_}) placed ? placement_->place(*rows) : placement_->bring_home(*rows);
}

View<const float> Table::encode_owned() {
  set_placed(false);
  return values_;
}

void Table::list_tensors(Tensors& tensors) {
  set_placed(false);
  tensors.push_back({name(), values_, true, false, first_at_home_, !is_correction()});
  tensors.push_back({name() + "_memory", memories_, false, false, first_at_home_});
}

Matrix<float> Table::finish() {
  set_placed(false);
  memories_ = {};
  coming_ = {};
  fetched_ = {};
  return is_correction() ? Matrix<float>(values_.view()) : std::move(values_);
}

void Table::save(io::Hdf5Writer& file) const {
  if (is_correction()) file.write_rows<float>(kCorrections, values_);
}

void Table::load(const io::Hdf5Reader& file, Range owned) {
  if (is_correction()) values_ = file.read_rows<float>(kCorrections, owned);
}

}  // namespace krein

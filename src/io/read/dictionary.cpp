#include "io/read/dictionary.hpp"

#include <xxhash.h>

#include <array>
#include <charconv>

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "graph/fetch.hpp"
#include "io/read/radix_sort.hpp"

namespace krein::io {
namespace {

/// How many lookups ahead a cache line is asked for: enough to hide a miss to memory.
constexpr Index kAhead = 24;

bool sided_before(std::string_view a, std::string_view b) { return a[0] != b[0] ? a[0] < b[0] : id_before(a, b); }

/// The positions of sided ids in sorted order. The side, the length and seven bytes settle most of it.
Buffer<Node> sorted_order(const Strings& ids) {
  struct Item {
    std::uint64_t prefix;
    Node position;
  };
  constexpr size_t kLong = 127;
  Buffer<Item> items(ids.size());
  parallel_ranges(ids.size(), [&](Range range, int) {
    for (Index i = range.begin; i < range.end; ++i) {
      const std::string_view id = ids[i];
      std::uint64_t prefix = (static_cast<std::uint64_t>(id[0]) << 7U) | std::min(id.size(), kLong);
      for (size_t at = 1; at < 8; ++at) {
        prefix = (prefix << 8U) | (at < id.size() && id.size() < kLong ? static_cast<std::uint8_t>(id[at]) : 0U);
      }
      items[i] = {prefix, static_cast<Node>(i)};
    }
  });
  Buffer<Item> scratch;
  radix_sort(items, scratch, 64, [](const Item& item) { return item.prefix; });
  for (auto run = items.begin(); run != items.end();) {
    const auto end = std::find_if(run, items.end(), [&](const Item& item) { return item.prefix != run->prefix; });
    if (end - run > 1) std::ranges::sort(run, end, id_before, [&](const Item& item) { return ids[item.position]; });
    run = end;
  }
  Buffer<Node> order(items.size());
  std::ranges::transform(items, order.begin(), &Item::position);
  return order;
}

/// Sample sort. Hashing gave the root a random sample of the ids, so its quantiles divide them evenly.
Route route_to_sorted(const Comm& comm, const Strings& ids) {
  Strings splitters;
  if (comm.is_root() && ids.size() > 0) {
    const Buffer<Node> order = sorted_order(ids);
    for (int rank = 1; rank < comm.size(); ++rank) splitters.push_back(ids[order[ids.size() * rank / comm.size()]]);
  }
  comm.broadcast(splitters.offsets);
  comm.broadcast(splitters.bytes);
  std::vector<std::string_view> cuts(splitters.size());
  for (Index i = 0; i < splitters.size(); ++i) cuts[i] = splitters[i];
  Route route(comm);
  route.plan(ids.size(), [&](Index i) { return std::ranges::upper_bound(cuts, ids[i], sided_before) - cuts.begin(); });
  return route;
}

}  // namespace

void IdBatch::add(std::string_view id, GraphSide side) {
  std::uint64_t value = 0;
  if (is_plain(id, value)) {
    add(value, side);
    return;
  }
  if (texts_.size() == 0) texts_.offsets.assign(keys_.size() + 1, 0);
  keys_.push_back((XXH3_64bits(id.data(), id.size()) >> 2U) | kIsText | (side == GraphSide::kTarget ? kIsTarget : 0));
  texts_.push_back(id);
}

void IdBatch::clear() {
  keys_.clear();
  texts_.clear();
}

Dictionary::Dictionary(Comm comm) : comm_(std::move(comm)) { grow(); }

void Dictionary::grow() {
  --shift_;
  const size_t size = size_t{1} << (64 - shift_);
  const Buffer<HashCell> old = std::exchange(slots_, Buffer<HashCell>(size));
  std::ranges::fill(slots_, HashCell{0, kUnknownNode});
  // A key's home is the top bits of its hash, so this walks both tables from end to end.
  for (const HashCell& slot : old) {
    if (slot.place == kUnknownNode) continue;
    size_t at = home(slot.key);
    while (slots_[at].place != kUnknownNode) at = (at + 1) & (size - 1);
    slots_[at] = slot;
  }
}

inline Dictionary::HashCell& Dictionary::slot_of(const IdBatch& batch, Index i) {
  const std::uint64_t key = batch.keys_[i];
  for (size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
    HashCell& slot = slots_[at];
    if (slot.place == kUnknownNode) return slot;
    if (slot.key == key && ((key & IdBatch::kIsText) == 0 || ids_.texts_[slot.place] == batch.texts_[i])) return slot;
  }
}

/// Threads look the batch up without writing; the few ids that are new are then added by one.
Buffer<Node> Dictionary::own_tickets(const IdBatch& batch) {
  Buffer<Node> tickets(batch.size());
  const auto ticket_of = [ranks = comm_.size(), rank = comm_.rank()](Node place) { return (place * ranks) + rank; };
  PerThread<Buffer<Index>> unseen;
  parallel_ranges(batch.size(), [&](Range range, int thread) {
    for (Index i = range.begin; i < range.end; ++i) {
      if (i + kAhead < range.end) __builtin_prefetch(&slots_[home(batch.keys_[i + kAhead])]);
      const Node place = slot_of(batch, i).place;
      tickets[i] = ticket_of(place);
      if (place == kUnknownNode) unseen[thread].push_back(i);
    }
  });
  unseen.for_each([&](const Buffer<Index>& items) {
    for (Index at = 0; at < std::ssize(items); ++at) {
      if (at + kAhead < std::ssize(items)) __builtin_prefetch(&slots_[home(batch.keys_[items[at + kAhead]])]);
      if (2 * ids_.keys_.size() >= slots_.size()) grow();
      const Index i = items[at];
      HashCell& slot = slot_of(batch, i);
      if (slot.place == kUnknownNode) {
        if ((ids_.size() + 1) * comm_.size() >= kOnBothSides) fail("more than the limit of {} nodes", kMaxNodes);
        slot = {batch.keys_[i], static_cast<Node>(ids_.size())};
        ids_.keys_.push_back(slot.key);
        ids_.texts_.push_back(batch.text(i));
      }
      tickets[i] = ticket_of(slot.place);
    }
  });
  return tickets;
}

Buffer<Node> Dictionary::tickets(const IdBatch& batch) {
  if (comm_.is_alone()) return own_tickets(batch);
  Route route(comm_);
  const auto ranks = static_cast<std::uint64_t>(comm_.size());
  route.plan(batch.size(), [&](Index i) { return static_cast<Index>(((mix(batch.keys_[i]) >> 32U) * ranks) >> 32U); });
  IdBatch arrivals;
  route.send([&](Index i) { return batch.keys_[i]; }, arrivals.keys_);
  if (comm_.any(batch.texts_.size() > 0)) arrivals.texts_ = route.send_strings([&](Index i) { return batch.text(i); });
  return route.reply(own_tickets(arrivals));
}

Strings Dictionary::take_sided_ids() {
  slots_ = Buffer<HashCell>();
  const IdBatch ids = std::exchange(ids_, {});
  Strings sided;
  sided.offsets.reserve(ids.size() + 1);
  for (Index i = 0; i < ids.size(); ++i) {
    const std::uint64_t key = ids.keys_[i];
    sided.bytes.push_back((key & IdBatch::kIsTarget) != 0 ? 1 : 0);
    std::array<char, IdBatch::kMaxDigits + 2> digits{};
    const auto written = [&] { return std::to_chars(digits.begin(), digits.end(), key & ~IdBatch::kIsTarget).ptr; };
    sided.push_back((key & IdBatch::kIsText) != 0 ? ids.texts_[i] : std::string_view(digits.data(), written()));
  }
  return sided;
}

Nodes Dictionary::number() {
  Strings ids = take_sided_ids();
  Route route(comm_);
  if (!comm_.is_alone()) {
    route = route_to_sorted(comm_, ids);
    ids = route.send_strings([&](Index i) { return ids[i]; });
  }
  Nodes nodes{Partition(comm_, ids.size())};
  if (nodes.total() > kMaxNodes) fail("{} nodes are more than the limit of {}", nodes.total(), kMaxNodes);
  const Buffer<Node> order = sorted_order(ids);
  numbers_.resize(order.size());
  nodes.ids.offsets.reserve(order.size() + 1);
  nodes.ids.bytes.reserve(ids.bytes.size() - order.size());
  Index sources = 0;
  for (Index i = 0; i < ids.size(); ++i) {
    if (i + (2 * kAhead) < ids.size()) {
      __builtin_prefetch(&ids.offsets[order[i + (2 * kAhead)]]);
      __builtin_prefetch(ids[order[i + kAhead]].data());
    }
    numbers_[order[i]] = static_cast<Node>(nodes.owned().begin + i);
    nodes.ids.push_back(ids[order[i]].substr(1));
    sources += ids[order[i]][0] == 0 ? 1 : 0;
  }
  sources = comm_.sum(sources);
  nodes.types = NodeTypes::with_first_target(sources < nodes.total() ? sources : 0);
  if (!comm_.is_alone()) numbers_ = route.reply(numbers_);
  return nodes;
}

Strings Dictionary::match(const Nodes& nodes) {
  const Strings sided = take_sided_ids();
  std::array<Strings, 2> ids;
  for (Index i = 0; i < sided.size(); ++i) ids[sided[i][0]].push_back(sided[i].substr(1));
  const std::array found{locate(comm_, nodes, ids[0], GraphSide::kSource),
                         locate(comm_, nodes, ids[1], GraphSide::kTarget)};
  std::array<Index, 2> next{};
  Strings unknown;
  for (Index i = 0; i < sided.size(); ++i) {
    numbers_.push_back(found[sided[i][0]][next[sided[i][0]]++]);
    if (numbers_.back() == kUnknownNode) unknown.push_back(sided[i].substr(1));
  }
  return unknown;
}

void Dictionary::renumber(const Partition& partition, const Buffer<Node>& numbers) {
  numbers_ = fetch_values(comm_, partition, numbers, numbers_);
}

std::vector<std::string> gather_ids(const Comm& comm, const Nodes& nodes) {
  std::string mine;
  for (Index i = 0; i < nodes.ids.size(); ++i) (mine += nodes.ids[i]) += '\0';
  const Buffer<char> all = comm.concatenate(mine);
  std::vector<std::string> ids;
  for (size_t at = 0; at < all.size(); at += ids.back().size() + 1) ids.emplace_back(&all[at]);
  return ids;
}

void Dictionary::redeem(std::span<CooBlock> blocks, Buffer<Node> CooBlock::*tickets) const {
  const auto ranks = static_cast<Node>(comm_.size());
  Index held = 0;
  for (const CooBlock& block : blocks) held += std::ssize(block.*tickets);
  const std::vector<Index> starts = comm_.offsets(std::ssize(numbers_));

  // Where four bytes for every node are little beside a rank's own tickets, a copy saves a round trip for each.
  if (comm_.is_alone() || starts.back() <= comm_.min(held) / 4) {
    const Buffer<Node> all = comm_.concatenate(numbers_);
    parallel_for(std::ssize(blocks), [&](Index i, int) {
      for (Node& ticket : blocks[i].*tickets) ticket = static_cast<Node>(starts[ticket % ranks] + (ticket / ranks));
      for (Node& ticket : blocks[i].*tickets) ticket = all[ticket];
    });
    return;
  }
  for (Index i = 0, rounds = comm_.max(std::ssize(blocks)); i < rounds; ++i) {
    const std::span<Node> list = i < std::ssize(blocks) ? blocks[i].*tickets : std::span<Node>();
    const Buffer<Node> numbers = ask(
        comm_, list, [&](Node ticket) { return ticket % ranks; },
        [&](Node ticket) { return numbers_[ticket / ranks]; });
    std::ranges::copy(numbers, list.begin());
  }
}

void Dictionary::add(const Strings& ids, GraphSide side) {
  IdBatch batch;
  for (Index i = 0; i < ids.size(); ++i) {
    std::string_view id = ids[i];
    const GraphSide its_side = side == GraphSide::kEither ? strip_side(id) : side;
    if (its_side != GraphSide::kEither) batch.add(id, its_side);
  }
  tickets(batch);
}

}  // namespace krein::io

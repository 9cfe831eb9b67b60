#include "query/id_table.hpp"

#include <bit>
#include <charconv>

#include "core/footprint.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace krein::query {
namespace {

std::int64_t key_of(std::string_view id) {
  std::int64_t number = -1;
  const bool is_plain =
      std::from_chars(id.begin(), id.end(), number).ptr == id.end() && number >= 0 && (id.size() == 1 || id[0] > '0');
  return is_plain ? number : -1 - static_cast<std::int64_t>(std::hash<std::string_view>()(id) >> 1U);
}

}  // namespace

IdTable::IdTable(const Strings& ids, Range nodes) : ids_(ids) {
  // An array over the small integers is no larger than their slots would be, and is filled in order.
  constexpr Index kMostSpread = 6;
  Buffer<Node> others;
  for (Index node = nodes.begin; node < nodes.end; ++node) {
    const std::int64_t key = key_of(ids[node]);
    if (key < 0 || key >= kMostSpread * nodes.size()) {
      others.push_back(static_cast<Node>(node));
      continue;
    }
    if (key >= std::ssize(by_number_)) by_number_.resize(key + 1, kEmpty);
    by_number_[key] = static_cast<Node>(node);
  }
  slots_.assign(std::bit_ceil((3 * others.size() / 2) + 1), Slot());
  for (const Node node : others) {
    const std::int64_t key = key_of(ids[node]);
    size_t place = place_of(key);
    while (slots_[place].node != kEmpty) place = (place + 1) & (slots_.size() - 1);
    slots_[place] = {key, node};
  }
}

size_t IdTable::place_of(std::int64_t key) const { return mix(key) & (slots_.size() - 1); }

Node IdTable::find(std::int64_t key, std::string_view text) const {
  if (is_small(key)) return by_number_[key];
  for (size_t place = place_of(key);; place = (place + 1) & (slots_.size() - 1)) {
    const Slot slot = slots_[place];
    if (slot.node == kEmpty || (slot.key == key && (key >= 0 || ids_[slot.node] == text))) return slot.node;
  }
}

std::optional<Buffer<Node>> IdTable::find(const Ids& asked) const {
  constexpr Index kTogether = 32;  // so that their cache misses overlap
  Buffer<Node> found(asked.size());
  parallel_for(divide_up(std::ssize(found), kTogether), [&](Index batch, int /*thread*/) {
    const Range some = Range{0, std::ssize(found)} & Range{batch * kTogether, (batch + 1) * kTogether};
    std::array<std::int64_t, kTogether> keys{};
    for (Index i = some.begin; i < some.end; ++i) {
      const std::int64_t key = keys[i - some.begin] = asked.is_text() ? key_of(asked[i]) : asked.numbers()[i];
      is_small(key) ? __builtin_prefetch(&by_number_[key]) : __builtin_prefetch(&slots_[place_of(key)]);
    }
    for (Index i = some.begin; i < some.end; ++i)
      found[i] = find(keys[i - some.begin], asked.is_text() ? asked[i] : "");
  });
  if (std::ranges::find(found, kEmpty) != found.end()) return std::nullopt;
  return found;
}

const Strings* IdTables::all_ids() {
  constexpr double kAlwaysAffordable = 32 << 20U;
  constexpr double kPerNode = 56;  // an offset, and at most three slots
  if (comm_.is_alone()) return &nodes_.ids;
  if (copied_ids_.size() > 0) return &copied_ids_;
  const Strings& own = nodes_.ids;
  const Partition bytes(comm_, std::ssize(own.bytes));
  if (comm_.any((kPerNode * real(nodes_.total())) + real(bytes.total()) > std::max(kAlwaysAffordable, vector_bytes_)))
    return nullptr;
  Buffer<Index> starts(own.offsets.begin(), own.offsets.end() - 1);
  for (Index& start : starts) start += bytes.owned().begin;
  copied_ids_ = {comm_.concatenate(starts), comm_.concatenate(own.bytes)};
  copied_ids_.offsets.push_back(bytes.total());
  return &copied_ids_;
}

const IdTable* IdTables::table_for(Index count, Range among) {
  // Making the table costs as much as searching for so small a share of the nodes.
  constexpr Index kShare = 8;
  const std::scoped_lock lock(making_);
  Entry& entry = entries_[among.begin];
  if (entry.table) return &*entry.table;
  entry.asked += comm_.max(count);
  const Strings* ids = kShare * entry.asked >= among.size() ? all_ids() : nullptr;
  return ids != nullptr ? &entry.table.emplace(*ids, among) : nullptr;
}

std::optional<Buffer<Node>> IdTables::find(const Ids& ids, Range among) {
  const IdTable* table = table_for(static_cast<Index>(ids.size()), among);
  if (table == nullptr) return std::nullopt;
  std::optional<Buffer<Node>> found = table->find(ids);
  return comm_.any(!found) ? std::nullopt : std::move(found);
}

}  // namespace krein::query

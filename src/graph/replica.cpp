#include "graph/replica.hpp"

#include <atomic>
#include <filesystem>

#include "core/headroom.hpp"
#include "core/log.hpp"

namespace krein {

namespace {

/// Whether a host's ranks can keep one copy between them. /dev/shm, where MPI puts shared memory, is often too small in
/// a container.
bool can_share(const Comm& host, Index bytes) {
  constexpr Index kForMessages = 4 << 20;  // of each rank, which MPI takes there only as they flow
  std::error_code unknown;
  const std::uintmax_t room = std::filesystem::space("/dev/shm", unknown).available;
  const auto needed = static_cast<std::uintmax_t>(bytes + (bytes / 16) + (kForMessages * host.size()));
  return host.is_alone() || !host.any(room < needed);
}

Comm sharers(const Comm& comm, Index bytes) {
  Comm host = comm.host();
  if (can_share(host, bytes)) return host;
  note("/dev/shm has no room for the edges, so each rank keeps a copy of its own");
  return {};
}

}  // namespace

bool Replica::fits(const Comm& comm, double bytes, const Headroom& spare) {
  const Comm host = comm.host();
  const int copies = can_share(host, static_cast<Index>(bytes)) ? 1 : host.size();
  return !comm.any(2 * bytes * copies > spare.host || 2 * bytes > spare.process);
}

Replica::Replica(const Comm& comm, const Partition& partition, const SparseRows& edges,
                 std::span<const float> own_values)
    : offsets(edges.offsets), columns(edges.columns), values(own_values) {
  if (comm.is_alone()) return;
  const Partition entries(comm, edges.entries());
  const Index value_count = comm.sum<Index>(std::ssize(own_values));
  const Index node_count = partition.total();
  const Index bytes =
      ((node_count + 1) * Index{sizeof(Index)}) + ((entries.total() + value_count) * Index{sizeof(Node)});
  const Comm host = sharers(comm, bytes);
  const std::vector<std::uint8_t> keeps_copy = comm.all_gather<std::uint8_t>(host.is_root() ? 1 : 0);
  memory_ = host.allocate_shared(bytes);

  std::byte* next = memory_.get();
  const auto gather = [&]<class T>(std::span<const T> mine, const Partition& parts, Index size) {
    const std::span<T> all(reinterpret_cast<T*>(next), size);
    next += all.size_bytes();
    comm.transfer([&](int to) { return std::as_bytes(keeps_copy[to] != 0 ? mine : mine.first(0)); },
                  [&](int from) {
                    const Range part = host.is_root() ? parts.of(from) : Range();
                    return std::as_writable_bytes(all.subspan(part.begin, part.size()));
                  });
    return all;
  };
  Buffer<Index> starts(edges.offsets.begin(), edges.offsets.end() - 1);
  for (Index& start : starts) start += entries.owned().begin;
  const std::span<Index> all_offsets = gather(std::span<const Index>(starts), partition, node_count + 1);
  if (host.is_root()) all_offsets.back() = entries.total();
  offsets = all_offsets;
  columns = gather(columns, entries, entries.total());
  if (value_count > 0) values = gather(own_values, entries, value_count);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  host.barrier();
}

}  // namespace krein

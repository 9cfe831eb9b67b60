// Each hash is a sum, modulo 2^64, of the hashes of items that know their global position. Stored runs depend on it.
#include "graph/fingerprint.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <cmath>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace krein {
namespace {

std::uint64_t hash_entry(Index row, Index column, float value) {
  const std::uint64_t place = (static_cast<std::uint64_t>(row) << 32U) | static_cast<std::uint64_t>(column);
  return mix(mix(place + 1) + std::bit_cast<std::uint32_t>(value));
}

std::uint64_t hash_text(std::string_view text, Index position) {
  return XXH3_64bits_withSeed(text.data(), text.size(), position);
}

/// The sum over all ranks of `hash(node, its row here)`.
template <class Hash>
std::uint64_t sum_over(const Comm& comm, Range owned, const Hash& hash) {
  PerThread<std::uint64_t> sums;
  parallel_for(owned.size(), [&](Index row, int thread) { sums[thread] += hash(owned.begin + row, row); });
  std::uint64_t mine = 0;
  sums.for_each([&](std::uint64_t sum) { mine += sum; });
  const std::vector<std::uint64_t> all = comm.all_gather(mine);
  return std::reduce(all.begin(), all.end());
}

std::uint64_t hash_names(const std::vector<std::string>& names) {
  std::uint64_t sum = 0;
  for (Index i = 0; i < std::ssize(names); ++i) sum += hash_text(names[i], i);
  return sum;
}

std::uint64_t hash_rows(const Comm& comm, Range owned, const SparseRows& rows, bool transposed = false,
                        bool inverted = false) {
  return sum_over(comm, {owned.begin, owned.begin + rows.rows()}, [&](Index node, Index row) {
    std::uint64_t sum = 0;
    for (Index entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      const Index column = rows.columns[entry];
      const float value = inverted ? static_cast<float>(inverse(relation_of(rows, entry))) : rows.value(entry);
      sum += hash_entry(transposed ? column : node, transposed ? node : column, value);
    }
    return sum;
  });
}

}  // namespace

std::vector<std::pair<std::string_view, std::string>> Fingerprint::parts() const {
  const auto hex = [](std::uint64_t hash) { return fmt::format("{:016x}", hash); };
  return {{"ids", hex(ids)},       {"edges", hex(edges)}, {"features", hex(features)},
          {"labels", hex(labels)}, {"split", hex(split)}, {"times", hex(times)}};
}

Fingerprint fingerprint(const Comm& comm, const Dataset& dataset) {
  const Range owned = dataset.nodes.owned();
  Fingerprint print;
  print.ids = mix(dataset.nodes.targets().begin) +
              sum_over(comm, owned, [&](Index node, Index row) { return hash_text(dataset.nodes.ids[row], node); });
  print.edges = (dataset.directed ? 1 : 0) + hash_rows(comm, owned, dataset.edges);
  // Parts that are absent add nothing. Odd factors keep equal parts in different places apart.
  const NodeTypes& types = dataset.nodes.types;
  print.ids += hash_names(types.names());
  for (int type = 1; type < types.count() && types.are_named(); ++type)
    print.ids += hash_entry(types.first(type), type, 1);
  print.edges += (3 * hash_rows(comm, owned, dataset.triples)) + hash_names(dataset.relations.names);
  print.times = (3 * hash_rows(comm, owned, dataset.ages)) + (5 * hash_rows(comm, owned, dataset.first_ages));
  print.features = mix(dataset.features.dim) + sum_over(comm, owned, [&](Index node, Index row) {
                     std::uint64_t sum = 0;
                     dataset.features.for_each_nonzero(row, [&](Index column, float value) {
                       sum += hash_entry(node, column, std::isnan(value) ? NAN : value);
                     });
                     return sum;
                   });
  for (const TypeBlock& block : dataset.features.blocks) print.features += hash_text(block.type, block.columns.end);
  print.labels = hash_rows(comm, owned, dataset.labels.of_node) + hash_names(dataset.labels.classes);
  print.split = sum_over(comm, owned, [&](Index node, Index row) {
    return dataset.roles[row] == Role::kTrain ? 0 : hash_entry(node, static_cast<Index>(dataset.roles[row]), 1);
  });
  print.split += (3 * hash_rows(comm, owned, dataset.listed.valid)) + (5 * hash_rows(comm, owned, dataset.listed.test));
  return print;
}

bool is_symmetric(const Comm& comm, const Partition& partition, const SparseRows& rows, bool are_triples) {
  const std::uint64_t as_stored = hash_rows(comm, partition.owned(), rows);
  return as_stored == hash_rows(comm, partition.owned(), rows, true, are_triples);
}

}  // namespace krein

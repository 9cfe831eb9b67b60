#include <algorithm>

#include "io/graph_file.hpp"

namespace krein::io {
namespace {

/// As SciPy's CSR: the root's offsets start with the zero.
void write_sparse(const Comm& comm, Hdf5Writer& file, const std::string& group, const SparseRows& rows,
                  bool with_values) {
  const Index before = comm.offsets(rows.entries())[comm.rank()];
  Buffer<Index> offsets(rows.offsets.begin() + (comm.is_root() ? 0 : 1), rows.offsets.end());
  for (Index& offset : offsets) offset += before;
  file.write_list<Index>(group + "/offsets", offsets);
  file.write_list<Node>(group + "/columns", rows.columns);
  if (with_values) file.write_list<float>(group + "/values", rows.values);
}

void write_structure(const Comm& comm, Hdf5Writer& file, const Dataset& dataset) {
  file.write_text("format", std::string(kGraphFormat));
  write_number(file, "version", kGraphVersion);
  file.write_strings("ids", dataset.nodes.ids);
  write_node_types(file, dataset.nodes);
  write_relations(file, dataset.relations);
  if (dataset.relations.any()) write_sparse(comm, file, "triples", dataset.triples, true);
  write_sparse(comm, file, "edges", dataset.edges, dataset.weighted);
  write_number(file, "edges/directed", dataset.directed ? 1 : 0);
  if (dataset.timed) file.write_list<float>("edges/ages", dataset.ages.values);
  if (comm.any(dataset.first_ages.rows() > 0)) file.write_list<float>("edges/first_ages", dataset.first_ages.values);
  const bool observations = comm.any(std::ranges::any_of(dataset.edges.values, [](float value) { return value <= 0; }));
  write_number(file, "edges/signed", observations ? 1 : 0);
  if (!dataset.labels.classes.empty()) {
    write_sparse(comm, file, "labels", dataset.labels.of_node, false);
    file.write_names("labels/classes", dataset.labels.classes);
  }
}

void write_features(const Comm& comm, Hdf5Writer& file, const Dataset& dataset) {
  if (dataset.features.is_sparse) {
    write_sparse(comm, file, "sparse_features", dataset.features.sparse, true);
    write_number(file, "sparse_features/dim", dataset.features.dim);
  } else if (dataset.features.dim > 0) {
    file.write_rows<float>("features", dataset.features.dense);
  }
  if (comm.any(!dataset.features.is_missing.empty()))
    file.write_list<std::uint8_t>("missing_features", dataset.features.is_missing);
  if (std::ssize(dataset.features.names) == dataset.features.dim && dataset.features.dim > 0)
    file.write_names("feature_names", dataset.features.names);
  write_blocks(file, "feature_blocks", dataset.features.blocks);
}

}  // namespace

void write_graph_file(const Comm& comm, const Path& path, const Dataset& dataset) {
  Hdf5Writer file(comm, path);
  write_structure(comm, file, dataset);
  write_features(comm, file, dataset);
  file.commit();
}

Checksum write_graph_file(const Comm& comm, const Path& path, const Dataset& dataset, const HeldOut& held,
                          bool with_features) {
  Hdf5Writer file(comm, path);
  write_structure(comm, file, dataset);
  if (with_features) write_features(comm, file, dataset);
  write_sparse(comm, file, "valid_edges", held.valid, dataset.weighted || dataset.relations.any());
  write_sparse(comm, file, "test_edges", held.test, dataset.weighted || dataset.relations.any());
  if (dataset.timed) write_sparse(comm, file, "rejoined_ages", held.rejoined_ages, true);
  file.write_list<std::uint8_t>("roles",
                                {reinterpret_cast<const std::uint8_t*>(dataset.roles.data()), dataset.roles.size()});
  return file.commit();
}

}  // namespace krein::io

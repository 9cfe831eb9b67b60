#include "run/export.hpp"

#include "io/hdf5.hpp"

namespace krein {
namespace {

void write_ids(io::Hdf5Writer& file, const Nodes& nodes) {
  file.write_strings("ids", nodes.ids);
  const auto write_types = [&]<class T>(const char* name, Buffer<T> types) {
    for (Index node = nodes.owned().begin; node < nodes.owned().end; ++node)
      types.push_back(static_cast<T>(nodes.types.of(node)));
    file.write_list<T>(name, types);
  };
  if (nodes.bipartite()) write_types("side", Buffer<std::uint8_t>());
  if (!nodes.types.are_named()) return;
  write_types("type", Buffer<Node>());
  file.write_names("type_names", nodes.types.names());
}

/// These columns of what the similarity publishes for each row.
template <class Real>
void write_published(io::Hdf5Writer& file, const std::string& name, const Similarity& similarity,
                     View<const float> rows, Range columns) {
  if (columns.size() == 0) return;
  std::vector<double> published(similarity.shape.published + similarity.shape.variances);
  file.write_rows<Real>(name, rows.rows, columns.size(), [&](Range range, View<Real> out) {
    for (Index i = 0; i < range.size(); ++i) {
      similarity.publish(rows.row(range.begin + i), published);
      const std::span<const double> wanted = std::span(published).subspan(columns.begin, columns.size());
      if constexpr (std::is_same_v<Real, float>) {
        kernel::convert(out.row(i), wanted);
      } else {
        copy_row(wanted, &out(i, 0));
      }
    }
  });
}

}  // namespace

io::Checksum export_hdf5(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs,
                         const Path& path) {
  const Embedding embedding = model.embedding(nodes.partition, outputs);
  io::Hdf5Writer file(comm, path);
  write_ids(file, nodes);
  with_lift(*model.similarity, [&]<class Real>(const Lift<Real>& lift) {
    const Range vector{0, lift.shape.published};
    const Range variances{vector.end, vector.end + lift.shape.variances};
    write_published<Real>(file, "vectors", lift, embedding.source, vector);
    write_published<Real>(file, "variances", lift, embedding.source, variances);
    if (!model.has_context()) return;
    write_published<Real>(file, "context", lift, embedding.target, vector);
    write_published<Real>(file, "context_variances", lift, embedding.target, variances);
  });
  if (model.relations.any()) file.write_names("relations", model.relations.names);
  for (const Tower& tower : model.towers.all) {
    if (tower.relations) tower.relations->save(file);
  }
  if (!model.eigenvalues.empty()) file.write_root_list<double>("eigenvalues", model.eigenvalues);
  if (!model.similarity->lambda.empty()) file.write_root_list<float>("lambda", model.similarity->lambda);
  return file.commit();
}

void export_mips(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs,
                 const Path& path) {
  const Embedding embedding = model.embedding(nodes.partition, outputs);
  io::Hdf5Writer file(comm, path);
  write_ids(file, nodes);
  with_lift(*model.similarity, [&]<class Real>(const Lift<Real>& lift) {
    const auto write_lifted = [&](const std::string& name, Side side, View<const float> rows) {
      file.write_rows<Real>(name, rows.rows, lift.shape.lifted, [&](Range range, View<Real> out) {
        lift.lift(side, row_pointers(rows.slice(range)), out);
      });
    };
    write_lifted("query", Side::kLeft, embedding.source);
    write_lifted("key", Side::kRight, embedding.target);
  });
  file.commit();
}

}  // namespace krein

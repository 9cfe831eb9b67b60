#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "io/file.hpp"
#include "run/export.hpp"
#include "run/plain_export.hpp"

namespace krein {

namespace {

/// As outputs with context vectors: the source vectors moved by the relation, and then the target vectors.
Matrix<float> with_moved_sources(const Model& model, View<const float> outputs, Relation relation) {
  const Embedding embedding = model.embedding(model.nodes.partition, outputs);
  const Index width = embedding.source.cols;
  Matrix<float> both(outputs.rows, 2 * width);
  both.columns({width, both.cols}).copy_from(embedding.target);
  parallel_for(both.rows, [&](Index row, int /*thread*/) {
    embedding.relate(relation, &embedding.source(row, 0), &both(row, 0));
  });
  return both;
}

}  // namespace

struct ExportTarget::Format {
  std::string_view name;
  std::function<decltype(export_mips)> write;
  std::string_view extension;  ///< that implies it
  bool has_id_file = false;
};

std::span<const ExportTarget::Format> ExportTarget::formats() {
  static const std::array kFormats{
      Format{"hdf5", export_hdf5, ".h5"},          Format{"mips", export_mips, ".mips"},
      Format{"npy", export_npy, ".npy", true},     Format{"tsv", export_tsv, ".tsv", true},
      Format{"word2vec", export_word2vec, ".vec"}, Format{"word2vec-binary", export_word2vec_binary, ".w2v"},
  };
  return kFormats;
}

std::string ExportTarget::format_names() {
  std::vector<std::string_view> names;
  for (const Format& format : formats()) names.push_back(format.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

ExportTarget::ExportTarget(const Comm& comm, Path path, const std::string& format)
    : comm_(comm), path_(std::move(path)), format_(formats().data()) {
  for (const Format& known : formats()) {
    if (format.empty() ? known.extension == path_.extension() : known.name == format) format_ = &known;
  }
  if (!format.empty() && format_->name != format) fail("--format {}: expected one of {}", format, format_names());
  comm.on_root([&] {
    io::require_absent(path_);
    if (format_->has_id_file) io::require_absent(id_file_of(path_));
  });
}

bool ExportTarget::is_for_search() const { return format_->name == "mips"; }

void ExportTarget::write(const Model& model, const Nodes& nodes, View<const float> outputs) const {
  const Matrix<float> related = relation ? with_moved_sources(model, outputs, *relation) : Matrix<float>();
  format_->write(comm_, model, nodes, relation ? related : outputs, path_);
  note("Wrote {} nodes to {} ({})", format_count(nodes.total()), path_.string(), format_->name);
  const std::string& similarity = *model.settings.model.similarity;
  const bool has_context = model.has_context();
  if (!is_for_search() && (similarity != "cosine" || has_context)) {
    note("Cosine on these vectors is not the model's similarity, which is {}{}. To search by that, use --format mips.",
         similarity, has_context ? " with context vectors" : "");
  }
  if (!model.similarity->needs_double()) return;
  if (is_for_search()) {
    note("Hyperbolic queries and keys are written in double: a float index such as Faiss would scramble them.");
  } else if (format_->name == "word2vec-binary") {
    note("This format rounds to float, which loses distances far from the origin. The others keep double.");
  }
}

}  // namespace krein

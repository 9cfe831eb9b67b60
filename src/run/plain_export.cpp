#include "run/plain_export.hpp"

#include <fmt/compile.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "io/lookup.hpp"
#include "io/ordered_text.hpp"
#include "io/read/input.hpp"

namespace krein {
namespace {

static_assert(std::endian::native == std::endian::little, "the binary formats are written as they lie in memory");

/// The vectors that users get, as the bytes of a file.
struct PublishedRows {
  const Similarity& similarity;
  View<const float> outputs;

  Index dim() const { return similarity.shape.published; }

  std::span<const double> row(Index i) const {
    thread_local std::vector<double> published;
    published.resize(dim() + similarity.shape.variances);
    similarity.publish(outputs.row(i).first(similarity.shape.width), published);
    return std::span(published).first(dim());
  }

  /// With the fewest digits that read back as the same number.
  void append_text(Index i, char separator, std::string& text) const {
    std::array<char, 32> digits{};
    for (const double value : row(i)) {
      char* end = similarity.needs_double() ? fmt::format_to(digits.data(), FMT_COMPILE("{}"), value)
                                            : fmt::format_to(digits.data(), FMT_COMPILE("{}"), float(value));
      text.append(digits.data(), end).push_back(separator);
    }
    text.back() = '\n';
  }

  template <class Real>
  void append_binary(Index i, std::string& bytes) const {
    for (const double value : row(i))
      bytes.append(std::bit_cast<std::array<char, sizeof(Real)>>(static_cast<Real>(value)).data(), sizeof(Real));
  }
};

void write_with_id_file(const Comm& comm, const Path& path, std::string_view header, const Nodes& nodes, Index dim,
                        const io::FormatRow& format) {
  io::RowFile ids(comm, id_file_of(path), "", nodes.partition, 1,
                  [&](Index row, std::string& text) { text.append(io::as_cell(nodes.ids[row])).push_back('\n'); });
  io::RowFile vectors(comm, path, header, nodes.partition, dim, format);
  ids.commit();
  vectors.commit();
  note("The ids are in {}, one for each row", id_file_of(path).string());
  if (nodes.bipartite()) note("The first {} are the sources, and the rest the targets", nodes.targets().begin);
}

void write_word2vec(const Comm& comm, const Path& path, const Nodes& nodes, Index dim, const io::FormatRow& format) {
  if (nodes.bipartite()) {
    const Buffer<Node> targets = io::locate(comm, nodes, nodes.ids, io::GraphSide::kTarget);
    comm.agree([&] {
      for (Index row = 0; row < std::min(nodes.ids.size(), nodes.targets().begin - nodes.owned().begin); ++row) {
        if (targets[row] == io::kUnknownNode) continue;
        fail(
            "cannot export the id {}: it is both a source and a target, and word2vec has one vector for an id; "
            "use --format hdf5 or npy",
            io::quote(nodes.ids[row]));
      }
    });
  }
  io::RowFile(comm, path, fmt::format("{} {}\n", nodes.total(), dim), nodes.partition, dim,
              [&](Index row, std::string& text) {
                if (nodes.ids[row].find_first_of(" \t\r\n\v\f") != std::string_view::npos)
                  fail("cannot export the id {}: word2vec ends an id at white space; use --format hdf5",
                       io::quote(nodes.ids[row]));
                text.append(nodes.ids[row]).push_back(' ');
                format(row, text);
              })
      .commit();
}

/// Version 1.0 of numpy.lib.format: a magic string, the length of the rest, and a dictionary padded with spaces.
std::string npy_header(Index rows, Index cols, bool is_double) {
  constexpr size_t kRest = 118;  // so that the numbers start at byte 128
  const std::string dictionary =
      fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': ({}, {})}}", is_double ? 8 : 4, rows, cols);
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2:{3}}\n", '\0', char{kRest}, dictionary, kRest - 1);
}

}  // namespace

Path id_file_of(const Path& path) { return path.native() + ".ids"; }

void export_npy(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs, const Path& path) {
  const PublishedRows vectors{*model.similarity, outputs};
  const bool is_double = model.similarity->needs_double();
  write_with_id_file(comm, path, npy_header(nodes.total(), vectors.dim(), is_double), nodes, vectors.dim(),
                     [&](Index row, std::string& bytes) {
                       is_double ? vectors.append_binary<double>(row, bytes) : vectors.append_binary<float>(row, bytes);
                     });
}

void export_tsv(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs, const Path& path) {
  const PublishedRows vectors{*model.similarity, outputs};
  write_with_id_file(comm, path, "", nodes, vectors.dim(),
                     [&](Index row, std::string& text) { vectors.append_text(row, '\t', text); });
}

void export_word2vec(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs,
                     const Path& path) {
  const PublishedRows vectors{*model.similarity, outputs};
  write_word2vec(comm, path, nodes, vectors.dim(),
                 [&](Index row, std::string& text) { vectors.append_text(row, ' ', text); });
}

void export_word2vec_binary(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs,
                            const Path& path) {
  const PublishedRows vectors{*model.similarity, outputs};
  write_word2vec(comm, path, nodes, vectors.dim(), [&](Index row, std::string& bytes) {
    vectors.append_binary<float>(row, bytes);
    bytes.push_back('\n');
  });
}

}  // namespace krein

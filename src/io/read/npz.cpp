// `scipy.sparse.save_npz`: a zip file of the arrays of a CSR, CSC or COO matrix, whose rows and columns count from 0.
#include <cmath>
#include <map>

#include "io/read/archive.hpp"
#include "io/read/formats.hpp"
#include "io/read/npy.hpp"

namespace krein::io {
namespace {

class NpzArrays {
 public:
  explicit NpzArrays(const Input& input) : name_(input.name()) {
    Archive archive(input.plain_file(".npz"));
    while (const std::optional<std::string> member = archive.next()) {
      for (std::string& bytes = members_[*member]; archive.append_to(bytes);) {
      }
    }
  }

  bool is_format(std::string_view format) const { return bytes_of("format").ends_with(format); }

  /// One array's numbers.
  struct List {
    NpyLayout layout;
    const char* values;

    double operator[](Index i) const { return layout.decode(values + (i * layout.value_bytes())); }
  };

  List list(const std::string& array, std::optional<Index> size) const {
    const std::string_view bytes = bytes_of(array);
    const NpyLayout layout = read_npy_layout(bytes, name_);
    if (layout.rows != size.value_or(layout.rows) ||
        std::ssize(bytes) != layout.start + (layout.rows * layout.value_bytes()))
      refuse(array);
    return {layout, bytes.data() + layout.start};
  }

  Index whole(const List& list, Index i, Range allowed, std::string_view array) const {
    if (!(list[i] >= static_cast<double>(allowed.begin) && list[i] < static_cast<double>(allowed.end))) refuse(array);
    return static_cast<Index>(list[i]);
  }

  [[noreturn]] void refuse(std::string_view array) const {
    fail("{} is damaged: its array {} does not fit the others", name_, array);
  }

 private:
  std::string_view bytes_of(const std::string& array) const {
    const auto found = members_.find(array + ".npy");
    if (found == members_.end())
      fail("{} has no array {}, so `scipy.sparse.save_npz` did not write it; save a dense array with `numpy.save`",
           name_, array);
    return found->second;
  }

  std::string name_;
  std::map<std::string, std::string> members_;
};

/// The root has all the entries.
struct SparseMatrix {
  Index rows = 0;
  Index columns = 0;
  CooBlock entries;
};

SparseMatrix parse(const Input& input) {
  const NpzArrays arrays(input);
  const bool by_column = arrays.is_format("csc");
  const bool is_compressed = by_column || arrays.is_format("csr");
  if (!is_compressed && !arrays.is_format("coo"))
    fail("{} is not CSR, CSC or COO; save it after `.tocsr()`", input.name());
  const NpzArrays::List shape = arrays.list("shape", 2);
  SparseMatrix matrix{arrays.whole(shape, 0, {1, kMaxNodes}, "shape"), arrays.whole(shape, 1, {1, kMaxNodes}, "shape")};
  const Index majors = by_column ? matrix.columns : matrix.rows;
  const Index minors = by_column ? matrix.rows : matrix.columns;
  const NpzArrays::List values = arrays.list("data", {});
  const Index count = values.layout.rows;
  const NpzArrays::List major = is_compressed ? arrays.list("indptr", majors + 1) : arrays.list("row", count);
  const NpzArrays::List minor = arrays.list(is_compressed ? "indices" : "col", count);
  if (is_compressed && major[majors] != static_cast<double>(count)) arrays.refuse("indptr");
  for (Index entry = 0, line = 0; entry < count; ++entry) {
    while (is_compressed && major[line + 1] <= static_cast<double>(entry)) ++line;
    const auto first = static_cast<Node>(is_compressed ? line : arrays.whole(major, entry, {0, majors}, "row"));
    const auto second = static_cast<Node>(arrays.whole(minor, entry, {0, minors}, "of indices"));
    matrix.entries.ends.insert(matrix.entries.ends.end(), {by_column ? second : first, by_column ? first : second});
    matrix.entries.weights.push_back(static_cast<float>(values[entry]));
  }
  require_finite(input.name(), as_column(matrix.entries.weights), 0);
  return matrix;
}

SparseMatrix read_on_root(const Input& input) {
  const Comm& comm = input.comm();
  SparseMatrix matrix;
  comm.on_root([&] { matrix = parse(input); });
  matrix.rows = comm.max(matrix.rows);
  matrix.columns = comm.max(matrix.columns);
  return matrix;
}

bool is_npz(const Input& input) {
  return input.head().starts_with("PK\x03\x04") && input.head().substr(0, 80).find(".npy") != kNotFound;
}

void read_npz_edges(EdgeFile& file) {
  const SparseMatrix matrix = read_on_root(file.input);
  const CooBlock& entries = matrix.entries;
  file.require_square(matrix.rows, matrix.columns);
  file.description = fmt::format("SciPy's sparse matrix, {} by {}", matrix.rows, matrix.columns);
  EdgeBatch batch;
  file.input.comm().on_root([&] {
    for (Index i = 0; i < entries.size(); ++i) {
      const std::uint64_t row = entries.ends[2 * i];
      const std::uint64_t column = entries.ends[(2 * i) + 1];
      const float weight = entries.weights[i];
      if (weight == 0 && file.ignores_weights()) continue;
      file.add_edge(batch, row, column);
      if (file.ignores_weights()) continue;
      batch.weights.push_back(
          weight >= 0 ? weight : file.weight(std::to_string(row), std::to_string(column), fmt::format("{}", weight)));
    }
  });
  file.collect(batch);
  require_few_nodes(file.input, std::max(matrix.rows, matrix.columns), file.input.comm().sum(entries.size()));
  file.add_numbered_nodes(matrix.rows, matrix.columns, 0);
}

void read_npz_features(FeatureFile& file) {
  SparseMatrix matrix = read_on_root(file.input);
  require_few_nodes(file.input, matrix.rows, file.input.comm().sum(matrix.entries.size()));
  file.description = "SciPy's sparse matrix";
  file.is_sparse = true;
  file.count_rows_from(0);
  file.add_entries({std::move(matrix.entries)}, matrix.rows, matrix.columns, false);
}

}  // namespace

extern const EdgeFormat kNpzEdges{"npz", read_npz_edges, is_npz, {".npz"}};
extern const FeatureFormat kNpzFeatures{"npz", read_npz_features, is_npz, {".npz"}};

}  // namespace krein::io

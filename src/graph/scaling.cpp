#include "graph/scaling.hpp"

#include <cmath>

#include "core/parallel.hpp"
#include "graph/columns.hpp"

namespace krein {
namespace {

void keep_columns(const Scaling& scaling, Features& features) {
  SparseRows& sparse = features.sparse;
  constexpr Node kDropped = std::numeric_limits<Node>::max();
  parallel_for(sparse.entries(), [&](Index entry, int /*thread*/) {
    const Index place = scaling.place_of(sparse.columns[entry]);
    sparse.columns[entry] = place < 0 ? kDropped : static_cast<Node>(place);
  });
  sparse.keep_entries([&](Index entry) { return sparse.columns[entry] != kDropped; });
  features.dim = std::ssize(scaling.columns);
}

void make_unit(std::span<float> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  const double factor = squares > 0 ? 1 / std::sqrt(squares) : 1;
  for (float& value : values) value = static_cast<float>(value * factor);
}

}  // namespace

Index Scaling::place_of(Node column) const {
  if (column < columns.size() && columns[column] == column) return column;  // as in any vocabulary without gaps
  const auto found = std::ranges::lower_bound(columns, column);
  return found != columns.end() && *found == column ? found - columns.begin() : -1;
}

Scaling Scaling::fit(const Comm& comm, const std::string& kind, const Features& features, std::span<const Role> roles,
                     Role last, std::span<const Node> known) {
  Scaling scaling{kind};
  if (features.is_sparse)
    std::ranges::set_union(used_columns(comm, features, roles, last), known, std::back_inserter(scaling.columns));
  if (kind != "standardize" && kind != "tfidf") return scaling;

  // For each kept column, the sum of `term(its place, value)` over the training rows' values that are not zero.
  const auto column_sums = [&](const auto& term) {
    std::vector<double> sums(features.is_sparse ? scaling.columns.size() : features.dim);
    for (Index row = 0; row < features.rows(); ++row) {
      if (roles[row] != Role::kTrain) continue;
      features.for_each_nonzero(row, [&](Index column, double value) {
        const Index place = features.is_sparse ? scaling.place_of(static_cast<Node>(column)) : column;
        sums[place] += term(place, value);
      });
    }
    comm.all_reduce(std::span(sums));
    return sums;
  };
  const double rows = std::max(1.0, comm.sum(static_cast<double>(std::ranges::count(roles, Role::kTrain))));
  const std::vector<double> nonzeros = column_sums([](Index, double) { return 1.0; });
  if (kind == "tfidf") {
    for (const double count : nonzeros)
      scaling.factor.push_back(static_cast<float>(1 + std::log((1 + rows) / (1 + count))));
    return scaling;
  }
  std::vector<double> means = column_sums([](Index, double value) { return value; });
  for (double& mean : means) mean /= rows;
  const std::vector<double> squares =
      column_sums([&](Index column, double value) { return (value - means[column]) * (value - means[column]); });
  for (Index column = 0; column < std::ssize(means); ++column) {
    const double mean = means[column];
    const double deviation = std::sqrt((squares[column] + ((rows - nonzeros[column]) * mean * mean)) / rows);
    // A column that varies by no more than a float's rounding is constant, and is left at its scale.
    const bool varies = deviation > std::max(1e-7 * std::abs(mean), 1e-30);
    scaling.factor.push_back(varies ? static_cast<float>(1 / deviation) : 1.0F);
    if (!features.is_sparse) scaling.shift.push_back(static_cast<float>(mean));
  }
  return scaling;
}

void Scaling::apply(Features& features) const {
  if (features.is_sparse) keep_columns(*this, features);
  if (kind == "none" || features.dim == 0) return;
  assert((factor.empty() || std::ssize(factor) == features.dim) && (shift.empty() || !features.is_sparse));
  const bool logarithm = kind == "log";
  const bool unit = kind == "unit" || kind == "tfidf";
  SparseRows& sparse = features.sparse;
  parallel_for(features.rows(), [&](Index row, int) {
    const std::span<float> values = features.is_sparse
                                        ? std::span(sparse.values).subspan(sparse.offsets[row], sparse.degree(row))
                                        : features.dense.row(row);
    for (size_t i = 0; i < values.size(); ++i) {
      if (logarithm) values[i] = std::copysign(std::log1p(std::abs(values[i])), values[i]);
      if (!shift.empty()) values[i] -= shift[i];
      if (!factor.empty()) values[i] *= factor[features.is_sparse ? sparse.row(row)[i] : i];
    }
    if (unit) make_unit(values);
  });
}

}  // namespace krein

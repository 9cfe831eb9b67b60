#include "graph/scaling.hpp"

#include <cmath>

#include "core/parallel.hpp"

namespace krein {
namespace {

/// For each column, the sum of `term(column, value)` over the training rows' values that are not zero.
template <class Term>
std::vector<double> column_sums(const Comm& comm, const Features& features, std::span<const Role> roles,
                                const Term& term) {
  std::vector<double> sums(features.dim);
  for (Index row = 0; row < features.rows(); ++row) {
    if (roles[row] != Role::kTrain) continue;
    features.for_each_nonzero(row, [&](Index column, double value) { sums[column] += term(column, value); });
  }
  comm.all_reduce(std::span(sums));
  return sums;
}

void make_unit(std::span<float> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  const double factor = squares > 0 ? 1 / std::sqrt(squares) : 1;
  for (float& value : values) value = static_cast<float>(value * factor);
}

}  // namespace

Scaling Scaling::fit(const Comm& comm, const std::string& kind, const Features& features, std::span<const Role> roles) {
  Scaling scaling{kind};
  if (kind != "standardize" && kind != "tfidf") return scaling;
  const double rows = std::max(1.0, comm.sum(static_cast<double>(std::ranges::count(roles, Role::kTrain))));
  const std::vector<double> nonzeros = column_sums(comm, features, roles, [](Index, double) { return 1.0; });
  if (kind == "tfidf") {
    for (const double count : nonzeros)
      scaling.factor.push_back(static_cast<float>(1 + std::log((1 + rows) / (1 + count))));
    return scaling;
  }
  std::vector<double> means = column_sums(comm, features, roles, [](Index, double value) { return value; });
  for (double& mean : means) mean /= rows;
  const std::vector<double> squares = column_sums(comm, features, roles, [&](Index column, double value) {
    return (value - means[column]) * (value - means[column]);
  });
  for (Index column = 0; column < features.dim; ++column) {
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

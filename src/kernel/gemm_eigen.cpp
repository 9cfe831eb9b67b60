// Float products where oneDNN is not installed.
#include <Eigen/Core>

#include <stdexcept>

#include "kernel/gemm_library.hpp"

namespace krein::kernel {
namespace {

template <class T>
auto mapped(View<T> matrix) {
  using Plain = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Map = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>, 0, Eigen::OuterStride<>>;
  return Map(matrix.data, matrix.rows, matrix.cols, Eigen::OuterStride<>(matrix.stride));
}

template <class Use>
void oriented(Factor<float> factor, const Use& use) {
  factor.is_transposed ? use(mapped(factor.stored).transpose()) : use(mapped(factor.stored));
}

}  // namespace

void library_gemm(Factor<float> a, Factor<float> b, View<float> c, bool add) {
  if (!add) c.fill(0);
  oriented(a, [&](const auto& left) { oriented(b, [&](const auto& right) { mapped(c).noalias() += left * right; }); });
}

void gemm(Factor<Bf16> /*a*/, Factor<Bf16> /*b*/, View<float> /*c*/, bool /*add*/) {
  throw std::logic_error("bf16 products need oneDNN");
}

bool has_bf16() { return false; }

}  // namespace krein::kernel

#include "kernel/gemm.hpp"
#include "kernel/sparse.hpp"
#include "kernel/targets.hpp"

namespace krein::test {
namespace {

/// Small whole numbers, whose products are exact in every type; the rows are further apart than they are long.
template <class T>
Matrix<T> whole_numbers(Index rows, Index cols, Index seed) {
  Matrix<T> matrix;
  matrix.resize_aligned(rows, cols);
  Random random(seed);
  for (Index i = 0; i < rows; ++i) {
    for (T& element : matrix.row(i)) {
      const auto value = static_cast<float>(random.below(9) - 4);
      if constexpr (std::is_same_v<T, Bf16>) {
        element.bits = std::bit_cast<std::uint32_t>(value) >> 16U;
      } else {
        element = value;
      }
    }
  }
  return matrix;
}

template <class T>
void check_gemm(Index m, Index k, Index n) {
  using Sum = std::conditional_t<std::is_same_v<T, double>, double, float>;
  for (unsigned form = 0; form < 8; ++form) {
    const bool flips_a = (form & 1U) != 0;
    const bool flips_b = (form & 2U) != 0;
    const bool add = (form & 4U) != 0;
    INFO(m, " by ", k, " by ", n, ", form ", form);
    const Matrix<T> a = whole_numbers<T>(flips_a ? k : m, flips_a ? m : k, 1);
    const Matrix<T> b = whole_numbers<T>(flips_b ? n : k, flips_b ? k : n, 2);
    const Matrix<Sum> before = whole_numbers<Sum>(m, n + 1, 3);
    const Matrix<Sum> c = whole_numbers<Sum>(m, n + 1, 3);
    kernel::gemm(kernel::Factor<T>(a, flips_a), kernel::Factor<T>(b, flips_b), c.columns({0, n}), add);
    CHECK(has_elements(c, [&](Index i, Index j) {
      Sum sum = add || j == n ? before(i, j) : 0;
      for (Index l = 0; l < k && j < n; ++l) {
        sum += static_cast<Sum>(static_cast<float>(flips_a ? a(l, i) : a(i, l)) *
                                static_cast<float>(flips_b ? b(j, l) : b(l, j)));
      }
      return sum;
    }));
  }
}

template <class T>
void check_shapes() {
  for (const auto [m, k, n] : {std::array<Index, 3>{1, 1, 1},
                               {5, 1, 3},
                               {1, 7, 19},
                               {9, 6, 1},
                               {17, 35, 21},
                               {70, 90, 81},
                               {4, 0, 3},
                               {0, 2, 3}}) {
    check_gemm<T>(m, k, n);
  }
}

TEST_CASE("gemm equals a plain loop in every type and form, also for thin and empty factors") {
  check_shapes<float>();
  if (kernel::has_bf16()) check_shapes<Bf16>();
  check_shapes<double>();
  on_every_target([](Index width) {
    check_gemm<float>(7, 3, width);
    check_gemm<double>(7, 3, width);
  });
}

TEST_CASE_TEMPLATE("sparse products equal a plain loop, with and without values", T, float, double) {
  const std::vector<Index> offsets{1, 4, 4, 5, 14};
  const std::vector<Node> columns{9, 0, 2, 5, 3, 0, 1, 2, 3, 4, 5, 5, 1, 0};
  const Matrix<T> values = whole_numbers<T>(1, std::ssize(columns), 0);
  on_every_target([&](Index width) {
    for (const T* given : {static_cast<T*>(nullptr), values.data}) {
      const kernel::SparseView<T> a{offsets, columns.data(), given};
      const Matrix<T> left = whole_numbers<T>(4, width, 1);
      const Matrix<T> right = whole_numbers<T>(6, width, 2);
      const Matrix<T> product(4, width);
      const Matrix<T> transposed(right.view());
      std::vector<T> listed(columns.size());
      for (Index i = 0; i < 4; ++i) {
        for (Index entry = offsets[i]; entry < offsets[i + 1]; ++entry) {
          for (Index k = 0; k < width; ++k) {
            product(i, k) += (given == nullptr ? 1 : given[entry]) * right(columns[entry], k);
            transposed(columns[entry], k) += (given == nullptr ? 1 : given[entry]) * left(i, k);
            listed[entry] += left(i, k) * right(columns[entry], k);
          }
        }
      }
      for (const bool add : {false, true}) {
        const Matrix<T> c(left.view());
        kernel::sparse_product(a, right, c, add);
        CHECK(has_elements(c, [&](Index i, Index k) { return product(i, k) + (add ? left(i, k) : 0); }));
      }
      const Matrix<T> c(right.view());
      kernel::add_transposed_product(a, left, c);
      CHECK(has_elements(c, transposed));
      std::vector<T> out(columns.size());
      kernel::listed_products(a, left, right, out.data());
      CHECK(out == listed);
    }
  });
}

}  // namespace
}  // namespace krein::test

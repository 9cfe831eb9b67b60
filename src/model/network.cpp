#include "model/network.hpp"

#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/passes.hpp"
#include "core/team.hpp"
#include "kernel/gemm.hpp"
#include "kernel/neural.hpp"
#include "kernel/sparse.hpp"
#include "kernel/vector.hpp"
#include "model/sparse_input.hpp"

namespace krein {
namespace {

/// Batches are padded to a multiple of this, so that their products take few shapes.
constexpr Index kRowUnit = 16;

struct TileShape {
  Index rows;
  Index cols;
  Index row_unit = kRowUnit;
};

/// A tile of a product stays in the core's cache until its element-wise pass has read it.
constexpr TileShape kDenseTile{384, 256};

/// A sparse product reads the same strip of the dense factor for every row, so that strip should be cached too.
constexpr TileShape kSparseTile{1024, 128};
constexpr TileShape kSparseGradientTile{1024, 512, 1};

/// Calls `work(rows, cols, thread)` for tiles that cover a matrix, in a number that the threads can share evenly.
template <class Work>
void for_tiles(Index rows, Index cols, TileShape most, const Work& work) {
  const Index panels = divide_up(cols, most.cols);
  const Index units = divide_up(rows, most.row_unit);
  const Index bands =
      std::min(units, round_up(divide_up(rows, most.rows), thread_count() / std::gcd<Index>(panels, thread_count())));
  parallel_for(panels * bands, [&](Index tile, int thread) {
    const Range band = Range{0, units}.piece(tile % bands, bands);
    const Index first = tile / bands * most.cols;
    work(Range{0, rows} & Range{band.begin * most.row_unit, band.end * most.row_unit},
         Range{0, cols} & Range{first, first + most.cols}, thread);
    attend();
  });
}

template <class T>
constexpr T kOne = 1;
template <>
constexpr Bf16 kOne<Bf16>{0x3F80};

template <class T>
class TypedNetwork final : public Network {
 public:
  View<const float> forward(const Layers& layers, const Features& input, Range range,
                            const DropoutPlan& dropout) override {
    prepare(layers, input, range, dropout);
    for (size_t l = 0; l < layers.size(); ++l) {
      const bool sparse = l == 0 && is_sparse_;
      const bool last = l + 1 == layers.size();
      for_tiles(rows_, layers[l].cols, sparse ? kSparseTile : kDenseTile, [&](Range rows, Range cols, int thread) {
        const View<float> out = last ? output_.slice(rows).columns(cols) : tile(thread, rows, cols);
        if (sparse) {
          multiply_sparse(rows, layers[0].columns(cols), out, thread);
        } else {
          kernel::gemm(stages_[l].input.slice(rows), stages_[l].weights.columns(cols), out);
        }
        if (!last)
          kernel::activate(out, 0, dropout_of(l + 1, rows.begin, cols.begin),
                           stages_[l + 1].input.slice(rows).columns(cols));
      });
      const Index terms = sparse ? sparse_.by_row().entries() : range.size() * layers[l].rows;
      flops_ += (l == 0 ? 4.0 : 6.0) * static_cast<double>(terms * layers[l].cols);  // with the way back
    }
    return output_.slice({0, range.size()});
  }

  const SparseRows& sparse_input() const override { return sparse_.by_row(); }

  void backward(View<const float> d_output) override {
    for (Stage& stage : stages_) stage.d_output.resize_aligned(rows_, stage.outputs);
    parallel_ranges(d_output.rows, [&](Range rows, int /*thread*/) {
      kernel::activate(d_output.slice(rows), -INFINITY, {}, stages_.back().d_output.slice(rows));
    });
    stages_.back().d_output.slice({d_output.rows, rows_}).fill({});
    for (size_t l = stages_.size() - 1; l > 0; --l) {
      const Stage& stage = stages_[l];
      for_tiles(rows_, stage.input.cols - 1, kDenseTile, [&](Range rows, Range cols, int thread) {
        const View<float> d_input = tile(thread, rows, cols);
        kernel::gemm(stage.d_output.slice(rows), kernel::transposed(stage.weights.slice(cols)), d_input);
        kernel::gate(d_input, stage.input.slice(rows).columns(cols), dropout_of(l, 0, 0).gain(),
                     stages_[l - 1].d_output.slice(rows).columns(cols));
      });
    }
  }

  void weight_gradient(size_t layer, std::span<const Node> touched, const TakeTile& take) override {
    if (layer == 0 && is_sparse_) return sparse_weight_gradient(touched, take);
    const Stage& stage = stages_[layer];
    for_tiles(stage.input.cols, stage.outputs, kDenseTile, [&](Range rows, Range cols, int thread) {
      const View<float> gradient = tile(thread, rows, cols);
      kernel::gemm(kernel::transposed(stage.input.columns(rows)), stage.d_output.columns(cols), gradient);
      take(rows, cols, gradient);
    });
  }

  double flops() const override { return flops_; }

 private:
  struct Stage {
    Matrix<T> input;  ///< rows by (inputs + 1)
    View<const T> weights;
    Matrix<T> rounded;  ///< holds the weights unless T is float
    Index outputs = 0;
    Matrix<T> d_output;
  };

  void prepare(const Layers& layers, const Features& input, Range range, const DropoutPlan& dropout) {
    rows_ = round_up(range.size(), kRowUnit);
    is_sparse_ = input.is_sparse;
    dropout_ = dropout;
    keys_.resize(rows_);
    std::fill(std::copy_n(dropout.keys.data(), dropout.keys.size(), keys_.data()), keys_.data() + rows_, 0);
    output_.resize_aligned(rows_, layers.back().cols);
    stages_.resize(layers.size());
    for (size_t l = 0; l < layers.size(); ++l) stages_[l].outputs = layers[l].cols;
    for (size_t l = is_sparse_ ? 1 : 0; l < layers.size(); ++l) {
      Stage& stage = stages_[l];
      const Index had_rows = stage.input.cols == layers[l].rows ? stage.input.rows : 0;
      stage.input.resize_aligned(rows_, layers[l].rows);
      for (Index row = had_rows; row < rows_; ++row) stage.input.row(row).back() = kOne<T>;
      if constexpr (std::is_same_v<T, float>) {
        stage.weights = layers[l];
      } else {
        stage.rounded.resize(layers[l].rows, layers[l].cols);
        parallel_ranges(layers[l].rows, [&](Range rows, int /*thread*/) {
          kernel::convert(stage.rounded.slice(rows).flat(), layers[l].slice(rows).flat());
        });
        stage.weights = stage.rounded;
      }
    }
    is_sparse_ ? sparse_.take(input.sparse, range, rows_, layers[0].rows, dropout_of(0, 0, 0))
               : take_dense(input.dense.slice(range));
  }

  void take_dense(View<const float> input) {
    const View<T> taken = stages_[0].input.columns({0, input.cols});
    parallel_ranges(input.rows, [&](Range rows, int /*thread*/) {
      kernel::activate(input.slice(rows), -INFINITY, dropout_of(0, rows.begin, 0), taken.slice(rows));
    });
    taken.slice({input.rows, rows_}).fill({});
  }

  kernel::Dropout dropout_of(size_t layer, Index first_row, Index first_unit) const {
    return {layer == 0 ? dropout_.input : dropout_.hidden, keys_.data() + first_row,
            first_unit + kernel::Dropout::first_unit_of(static_cast<Index>(layer))};
  }

  View<float> tile(int thread, Range rows, Range cols) {
    tiles_[thread].resize(rows.size(), cols.size());
    return tiles_[thread];
  }

  /// The product is bound by reading the weights, so where each is read several times they are first rounded to T.
  void multiply_sparse(Range rows, View<const float> weights, View<float> out, int thread) {
    const kernel::SparseView<float> input = kernel::view_of(sparse_.by_row()).slice(rows);
    if (std::is_same_v<T, float> || input.offsets.back() - input.offsets.front() < 6 * weights.rows) {
      kernel::sparse_product(input, weights, out);
      return;
    }
    strips_[thread].resize(weights.rows, weights.cols);
    kernel::activate(weights, -INFINITY, {}, strips_[thread]);
    kernel::sparse_product(input, strips_[thread], out);
  }

  /// The input is transposed, so that each row of the gradient is summed in registers. Many rows with many entries, as
  /// those of a convolution are, are taken in bands whose gradients stay in the cache.
  void sparse_weight_gradient(std::span<const Node> touched, const TakeTile& take) {
    constexpr Index kBandNumbers = Index{1} << 18U;
    constexpr Index kLeastEntries = 32;  // of an input in a band
    const View<const T> d_output = stages_[0].d_output;
    const Index inputs = std::ssize(touched);
    const Index bands = std::max<Index>(
        1, std::min(rows_ * d_output.cols / kBandNumbers, sparse_.by_row().entries() / (kLeastEntries * (inputs + 1))));
    carried_.resize(bands > 1 ? inputs : 0, d_output.cols);
    for (Index band = 0; band < bands; ++band) {
      const Range summed = Range{0, rows_}.piece(band, bands);
      const kernel::SparseView<float> by_input = kernel::view_of(sparse_.transpose(touched, summed));
      for_tiles(inputs, d_output.cols, kSparseGradientTile, [&](Range mine, Range cols, int thread) {
        // A few rows at a time, so that the optimizer's loads from memory overlap the next product.
        const Index few = divide_up(kSparseGradientTile.cols, cols.size());
        for (Index first = mine.begin; first < mine.end; first += few) {
          const Range rows = mine & Range{first, first + few};
          const View<float> gradient = bands > 1 ? carried_.slice(rows).columns(cols) : tile(thread, rows, cols);
          kernel::sparse_product(by_input.slice(rows), d_output.slice(summed).columns(cols), gradient, band > 0);
          if (band + 1 == bands) take(rows, cols, gradient);
        }
      });
    }
  }

  Index rows_ = 0;  ///< with the padding
  bool is_sparse_ = false;
  DropoutPlan dropout_;
  Buffer<std::uint32_t> keys_;
  std::vector<Stage> stages_;
  Matrix<float> output_;
  PerThread<Matrix<float>> tiles_;
  double flops_ = 0;

  SparseInput sparse_;
  PerThread<Matrix<T>> strips_;
  Matrix<float> carried_;  ///< the first layer's gradient, from band to band
};

}  // namespace

std::unique_ptr<Network> make_network(bool bf16) {
  if (bf16) return std::make_unique<TypedNetwork<Bf16>>();
  return std::make_unique<TypedNetwork<float>>();
}

void encode(const Layers& layers, const Features& input, Matrix<float>& output) {
  const Index chunk = kDenseTile.rows * thread_count();
  TypedNetwork<float> network;
  output.resize(input.rows(), layers.back().cols);
  for (Index first = 0; first < output.rows; first += chunk) {
    const Range rows = Range{0, output.rows} & Range{first, first + chunk};
    output.slice(rows).copy_from(network.forward(layers, input, rows, {}));
  }
}

}  // namespace krein

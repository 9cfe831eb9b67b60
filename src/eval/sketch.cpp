#include "eval/sketch.hpp"

#include <cmath>
#include <queue>

#include "core/parallel.hpp"
#include "eval/bounds.hpp"
#include "kernel/bytes.hpp"
#include "kernel/vector.hpp"

namespace krein {
namespace {

/// Each query is a pass over the sketch, and this many cost what one scan of the lifts does.
constexpr Index kMostQueries = 8;

/// The candidates must outnumber the answers so many times, or too many of them remain.
constexpr Index kCandidatesPerAnswer = 64;

}  // namespace

void Sketch::make(const Lift<float>& lift, View<const float> rows) {
  const Index width = round_up(lift.shape.lifted, kernel::kByteUnit);
  const float summing = 4 * static_cast<float>(width) * std::numeric_limits<float>::epsilon();
  bytes_.resize(rows.rows, width);
  keys_.resize(rows.rows);
  parallel_ranges(rows.rows, [&](Range mine, int /*thread*/) {
    Matrix<float> lifted(1, width);
    const std::span<float> key = lifted.row(0);
    for (Index row = mine.begin; row < mine.end; ++row) {
      lift.lift(Side::kRight, std::array<const float*, 1>{&rows(row, 0)}, lifted.columns({0, lift.shape.lifted}));
      const float length = generous_length<float>(key);
      float scale = std::numeric_limits<float>::min();
#pragma omp simd reduction(max : scale)
      for (Index k = 0; k < width; ++k) scale = std::max(scale, std::abs(key[k]) * (1.0F / 127));
      std::int8_t* bytes = &bytes_(row, 0);
      std::fill_n(bytes, width, 0);
      const Index rounded = std::isfinite(length) ? width : 0;
#pragma omp simd
      for (Index k = 0; k < rounded; ++k) {
        const auto nearest = static_cast<int>((key[k] / scale) + 128.5F) - 128;
        bytes[k] = static_cast<std::int8_t>(nearest);
        key[k] -= scale * static_cast<float>(nearest);
      }
      keys_[row] = {scale, generous_length<float>(key) + (summing * length)};
    }
  });
}

void Sketch::add_survivors(std::span<const float> query, std::span<const Node> excluded, const Search& search,
                           Buffer<Node>& kept) const {
  constexpr float kLowest = std::numeric_limits<float>::lowest();
  struct Part {
    float threshold = kLowest;                    ///< k of this thread's candidates are no lower
    std::vector<std::pair<float, Node>> reached;  ///< with their upper bounds
  };
  const float length = generous_length<float>(query);
  PerThread<Part> parts;
  parallel_ranges(std::ssize(search.candidates), [&](Range mine, int thread) {
    Part& part = parts[thread];
    std::priority_queue lows(std::greater<float>(), std::vector<float>(search.k, kLowest));
    std::array<float, 256> products{};
    for (Index first = mine.begin; first < mine.end; first += products.size()) {
      const auto rows = std::span(search.candidates).subspan(first, std::min(std::ssize(products), mine.end - first));
      kernel::dot_rows(query, bytes_, rows, products.data());
      for (size_t i = 0; i < rows.size(); ++i) {
        const float product = products[i] * keys_[rows[i]].scale;
        const float margin = length * keys_[rows[i]].slack;
        if (product + margin < lows.top() || holds(excluded, rows[i])) continue;
        part.reached.emplace_back(product + margin, rows[i]);
        if (!std::isfinite(product) || !(product - margin > lows.top())) continue;
        lows.pop();
        lows.push(product - margin);
      }
    }
    part.threshold = lows.top();
  });
  float threshold = kLowest;
  parts.for_each([&](const Part& part) { threshold = std::max(threshold, part.threshold); });
  parts.for_each([&](const Part& part) {
    for (const auto& [high, row] : part.reached) {
      if (!(high < threshold)) kept.push_back(row);
    }
  });
}

std::optional<Buffer<Node>> Sketch::narrow(const Embedding& embedding, const Search& search) {
  if (embedding.similarity.needs_double() || search.queries.rows > kMostQueries || search.k < 1 ||
      search.k > std::ssize(search.candidates) / kCandidatesPerAnswer || !was_wanted_.exchange(true)) {
    return std::nullopt;
  }
  const auto& lift = static_cast<const Lift<float>&>(embedding.similarity);
  std::call_once(made_, [&] { make(lift, embedding.target); });
  Matrix<float> queries(search.queries.rows, bytes_.cols);
  lift.lift(Side::kLeft, row_pointers(search.queries), queries.columns({0, lift.shape.lifted}));
  SparseRows kept;
  for (Index i = 0; i < queries.rows; ++i) add_survivors(queries.row(i), search.excluded.row(i), search, kept.columns);
  kept.end_row_sorted();
  return std::move(kept.columns);
}

}  // namespace krein

#pragma once

#include <functional>
#include <vector>

#include "core/matrix.hpp"
#include "core/settings.hpp"
#include "sample/batch.hpp"

// The model as the papers write it, in double and without lifts. It shares no code with the program.
namespace krein::test {

using Vector = std::vector<double>;
using Vectors = std::vector<Vector>;

Vectors widened(View<const float> rows);

/// `lambda` is read by `ipds` and `wips`.
double similarity_formula(const ModelSettings& model, const Vector& lambda, const Vector& y, const Vector& z);

/// The positions in `block.others` of each anchor's negatives, without the excluded ones.
std::vector<std::vector<Index>> negatives_of(const Block& block);

/// `rows` has the anchors' vectors and then the others'.
double loss_formula(const Settings& settings, const Block& block, const Vectors& rows, const Vector& lambda);

/// A layer has a row for each input and then the bias. `masks`, if any, multiply each layer's input.
Vector perceptron_formula(const std::vector<Vectors>& layers, Vector x, const Vectors& masks = {});

/// How far `gradient` is from central differences of `loss` along a few random directions of `point`, relative to its
/// size. `loss` reads `point`, which is put back.
double gradient_error(Vectors& point, const Vectors& gradient, const std::function<double()>& loss);

/// |a - b| / |b|
double relative_error(const Vectors& a, const Vectors& b);

}  // namespace krein::test

#pragma once

#include "kernel/gemm.hpp"

namespace krein::kernel {

/// The float product of oneDNN or, in a build without it, of Eigen.
void library_gemm(Factor<float> a, Factor<float> b, View<float> c, bool add);

}  // namespace krein::kernel

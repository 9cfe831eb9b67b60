// Float and bf16 products on oneDNN 2 or 3.
#include <omp.h>

#include <array>

#include <oneapi/dnnl/dnnl.hpp>

#include "core/recent.hpp"
#include "kernel/gemm_library.hpp"

namespace krein::kernel {
namespace {

using dnnl::memory;

/// oneDNN sizes its own thread team by the OpenMP default. Ours are at work already.
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// The compiled product of one shape.
class Product {
 public:
  Product(const memory::desc& a, const memory::desc& b, const memory::desc& c, bool add) {
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    if (add) {
      dnnl::post_ops sum;
      sum.append_sum();
      attributes.set_post_ops(sum);
    }
#if DNNL_VERSION_MAJOR >= 3
    const dnnl::matmul::primitive_desc description(engine(), a, b, c, attributes);
#else
    const dnnl::matmul::primitive_desc description(dnnl::matmul::desc(a, b, c), attributes, engine());
#endif
    primitive_ = dnnl::matmul(description);
    scratch_bytes_ = description.scratchpad_desc().get_size();
    const auto handle = [](const memory::desc& shape) { return memory(shape, engine(), DNNL_MEMORY_NONE); };
    operands_ = {handle(a), handle(b), handle(c), handle(description.scratchpad_desc())};
  }

  void operator()(const void* a, const void* b, float* c) {
    thread_local const dnnl::stream stream(engine());
    thread_local Buffer<std::byte> scratch;
    if (scratch.size() < scratch_bytes_) scratch.resize(scratch_bytes_);
    constexpr std::array kRoles{DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD};
    const std::array<const void*, 4> data{a, b, c, scratch.data()};
    std::array<dnnl_exec_arg_t, 4> arguments{};
    for (size_t i = 0; i < data.size(); ++i) {
      operands_[i].set_data_handle(const_cast<void*>(data[i]));
      arguments[i] = {kRoles[i], operands_[i].get()};
    }
    dnnl::error::wrap_c_api(dnnl_primitive_execute(primitive_.get(), stream.get(), arguments.size(), arguments.data()),
                            "a matrix product failed");
  }

 private:
  static const dnnl::engine& engine() {
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
  }

  dnnl::matmul primitive_;
  std::array<memory, 4> operands_;
  size_t scratch_bytes_ = 0;
};

template <class T>
memory::desc describe(Factor<T> matrix) {
  return {{matrix.rows(), matrix.cols()},
          std::is_same_v<T, float> ? memory::data_type::f32 : memory::data_type::bf16,
          memory::dims{matrix.row_stride(), matrix.col_stride()}};
}

template <class T>
void multiply(Factor<T> a, Factor<T> b, View<float> c, bool add) {
  assert(a.rows() == c.rows && a.cols() == b.rows() && b.cols() == c.cols);
  if (c.rows == 0 || c.cols == 0 || a.cols() == 0) {
    if (!add) c.fill(0);
    return;
  }
  const OneThread one_thread;
  const std::array<Index, 9> shape{c.rows,         c.cols,         a.cols(), a.row_stride(), a.col_stride(),
                                   b.row_stride(), b.col_stride(), c.stride, add ? 1 : 0};
  constexpr Index kMostShapes = 1024;  // as in oneDNN's own cache, which all threads share
  thread_local Recent<std::array<Index, 9>, Product> products(kMostShapes);
  Product& product = products.get(shape, [&] { return Product(describe(a), describe(b), describe<float>(c), add); });
  product(a.stored.data, b.stored.data, c.data);
}

}  // namespace

void library_gemm(Factor<float> a, Factor<float> b, View<float> c, bool add) { multiply(a, b, c, add); }
void gemm(Factor<Bf16> a, Factor<Bf16> b, View<float> c, bool add) { multiply(a, b, c, add); }

bool has_bf16() {
  // Each instruction set's code includes the bits of those that it extends.
  const auto wanted = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

}  // namespace krein::kernel

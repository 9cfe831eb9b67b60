// The pipeline on CUDA. All work goes to the default stream, which keeps its order.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include "backend/device/pipeline.hpp"

namespace krein::device {
namespace {

void check(cudaError_t status, const char* failure = "the GPU failed") {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  throw Error(std::string(failure) + ": " + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

/// For the calling thread's card. It is never destroyed, since at exit the runtime may be gone first.
cublasHandle_t blas() {
  thread_local std::map<int, cublasHandle_t> handles;
  int card = 0;
  check(cudaGetDevice(&card));
  if (handles[card] == nullptr) check(cublasCreate(&handles[card]));
  return handles[card];
}

/// cuBLAS is column-major, in which terms the row-major c = a b is c' = b' a'.
template <class T, class Gemm>
void run(const Products<T>& p, const Gemm& gemm) {
  const T one = 1;
  const T zero = 0;
  const auto operation = [](bool is_transposed) { return is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  check(gemm(blas(), operation(p.b_is_transposed), operation(p.a_is_transposed), p.cols, p.rows, p.terms, &one,  //
             p.b, p.b_is_transposed ? p.terms : p.cols, p.terms * p.cols,                                        //
             p.a, p.a_is_transposed ? p.rows : p.terms, p.rows * p.terms,                                        //
             &zero, p.c, p.cols, p.rows * p.cols, p.count));
}

}  // namespace

std::string take_card(int local_rank) {
  int cards = 0;
  check(cudaGetDeviceCount(&cards), "device is cuda, but no GPU can be used");
  const int card = local_rank % cards;
  check(cudaSetDevice(card));

  // Thrust allocates in every sort, so the pool keeps what is freed.
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept = UINT64_MAX;
  check(cudaDeviceGetDefaultMemPool(&pool, card));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, card));
  return properties.name;
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocAsync(&memory, bytes, cudaStreamLegacy),
        "the run does not fit the GPU; use more ranks, or device=cpu");
  return memory;
}

void release(void* memory) noexcept {
  if (memory != nullptr) cudaFreeAsync(memory, cudaStreamLegacy);
}

void copy_in(void* card, const void* host, std::size_t bytes) {
  check(cudaMemcpy(card, host, bytes, cudaMemcpyHostToDevice));
}

void copy_out(void* host, const void* card, std::size_t bytes) {
  check(cudaMemcpy(host, card, bytes, cudaMemcpyDeviceToHost));
}

void run(const std::function<void()>& launch) {
  try {
    launch();
  } catch (const thrust::system_error& error) {
    throw Error(std::string("the GPU failed: ") + error.what());
  }
}

void run(const Products<float>& products) { run(products, cublasSgemmStridedBatched_64); }
void run(const Products<double>& products) { run(products, cublasDgemmStridedBatched_64); }

}  // namespace krein::device

// The pipeline on the host, as a module to load in the place of the CUDA one. Its memory behaves as a card's: it starts
// as rubbish, and the host faults on touching it other than through platform.hpp.
#include <sys/mman.h>
#include <Eigen/Core>

#include <cstring>

#include "backend/device/pipeline.hpp"

/// In either direction, so far.
extern "C" [[gnu::visibility("default")]] krein::Index krein_host_card_copies;
krein::Index krein_host_card_copies = 0;

namespace krein::device {
namespace {

constexpr Index kCapacity = Index{1} << 36U;
constexpr Index kPage = 1 << 16;
constexpr Index kMostGuarded = 1 << 25;  // more than any test holds; guarding a real graph would take all the time

/// Addresses are never used twice, and a gap follows each allocation.
struct Memory {
  char* first =
      static_cast<char*>(mmap(nullptr, kCapacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  Index used = 0;
  Index held = 0;
  std::map<void*, Index> sizes;

  void allow(int access) const {
    if (mprotect(first, used, access) != 0) throw Error("the host's card has no memory");
  }
  void require(const void* address) const {
    if (address < first || address >= first + used) throw Error("the host's memory was taken for the card's");
  }
} card_memory;

template <class T>
void multiply_on_host(const Products<T>& p) {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto factor = [](const T* data, Index rows, Index cols, bool is_transposed) -> Matrix {
    card_memory.require(data);
    return Eigen::Map<const Matrix, 0, Stride>(data, rows, cols, is_transposed ? Stride(1, rows) : Stride(cols, 1));
  };
  run([&] {
    for (Index i = 0; i < p.count; ++i) {
      Eigen::Map<Matrix>(p.c + (i * p.rows * p.cols), p.rows, p.cols).noalias() =
          factor(p.a + (i * p.rows * p.terms), p.rows, p.terms, p.a_is_transposed) *
          factor(p.b + (i * p.terms * p.cols), p.terms, p.cols, p.b_is_transposed);
    }
  });
}

}  // namespace

std::string take_card(int /*local_rank*/) { return "the host, standing in for a card"; }

void* allocate(std::size_t bytes) {
  void* memory = card_memory.first + card_memory.used;
  const Index size = card_memory.sizes[memory] = round_up(static_cast<Index>(bytes) + 64, kPage);
  card_memory.used += size;
  card_memory.held += size;
  if (card_memory.used > kCapacity) throw Error("the host's card is full");
  run([&] { std::memset(memory, 0xFE, bytes + 64); });
  return memory;
}

void release(void* memory) noexcept {
  if (memory == nullptr) return;
  const Index size = card_memory.sizes.extract(memory).mapped();
  card_memory.held -= size;
  madvise(memory, size, MADV_DONTNEED);
}

void copy_in(void* card, const void* host, std::size_t bytes) {
  ++krein_host_card_copies;
  card_memory.require(card);
  run([&] { std::memcpy(card, host, bytes); });
}

void copy_out(void* host, const void* card, std::size_t bytes) {
  ++krein_host_card_copies;
  card_memory.require(card);
  run([&] { std::memcpy(host, card, bytes); });
}

void run(const std::function<void()>& launch) {
  card_memory.allow(PROT_READ | PROT_WRITE);
  launch();
  if (card_memory.held < kMostGuarded) card_memory.allow(PROT_NONE);
}

void run(const Products<float>& products) { multiply_on_host(products); }
void run(const Products<double>& products) { multiply_on_host(products); }

}  // namespace krein::device

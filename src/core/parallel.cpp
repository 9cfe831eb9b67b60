#include "core/parallel.hpp"

namespace krein {
namespace {

int rank_threads = 1;

}  // namespace

int thread_count() { return rank_threads; }
void set_thread_count(int threads) { rank_threads = threads; }

}  // namespace krein

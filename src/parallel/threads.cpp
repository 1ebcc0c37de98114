#include "decant/parallel/threads.hpp"

#include <exception>

#include <omp.h>

namespace decant {

int thread_count() {
  return omp_get_max_threads();
}

void set_thread_count(int threads) {
  omp_set_num_threads(threads);
}

void parallel_for(Index count, const std::function<void(Index, int)>& work) {
  std::exception_ptr failure;
  Index failed_item = count;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (Index item = 0; item < count; ++item) {
    try {
      work(item, omp_get_thread_num());
    } catch (...) {
#pragma omp critical(decant_parallel_for)
      if (item < failed_item) {
        failed_item = item;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace decant

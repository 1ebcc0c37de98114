#pragma once

#include <functional>

#include "decant/parallel/partition.hpp"

namespace decant {

/// The OpenMP threads of this rank.
int thread_count();
void set_thread_count(int threads);

/// Calls `work(item, thread)` for items 0 to `count` - 1, handing them to the threads as they fall
/// idle. An exception, which must not leave an OpenMP region, is thrown again afterwards: the
/// earliest item's.
void parallel_for(Index count, const std::function<void(Index item, int thread)>& work);

}  // namespace decant

#pragma once

#include <cstddef>

namespace decant {

/// Asks that fresh memory of some megabytes be backed by huge pages, which makes touching it for
/// the first time several times cheaper.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// The bytes that this process could have at best: the host's, or fewer under `ulimit -v`.
std::size_t memory_ceiling();

/// The most bytes that this process has had resident since it began or `reset_peak_memory` ran.
std::size_t peak_memory();
void reset_peak_memory();

}  // namespace decant

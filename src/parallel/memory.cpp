#include "decant/parallel/memory.hpp"

#include <algorithm>
#include <fstream>
#include <memory>
#include <string>

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace decant {

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return;
  madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

std::size_t memory_ceiling() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<std::size_t>(limit.rlim_cur, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

std::size_t peak_memory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::size_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes << 10;
}

void reset_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // See proc(5).
}

}  // namespace decant

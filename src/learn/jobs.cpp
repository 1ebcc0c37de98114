#include "learn/jobs.hpp"

#include <atomic>

#include <omp.h>

#include "decant/parallel/threads.hpp"

namespace decant {

std::vector<JobResult> run_jobs(Context& context, const std::string& stage, Index count,
                                Index bytes, const std::function<JobResult(Index)>& work) {
  constexpr Index memory = Index{2} << 30;
  const Communicator& comm = context.comm;
  const auto phase = context.timer.start(stage);
  std::vector<Index> mine;
  for (Index job = comm.rank(); job < count; job += comm.size()) mine.push_back(job);
  const Index workers = std::clamp<Index>(memory / (bytes + 1), 1, thread_count());

  std::vector<JobResult> results(count);
  comm.agree([&] {
    Progress progress(context.console, stage, std::ssize(mine));
    std::atomic<Index> next = 0;
    std::atomic<Index> unreported = 0;
    parallel_for(workers, [&](Index, int thread) {
      omp_set_num_threads(1);  // Until this region ends.
      for (Index i = next++; i < std::ssize(mine); i = next++) {
        results[mine[i]] = work(mine[i]);
        ++unreported;
        if (thread == 0) progress.advance(unreported.exchange(0));
      }
    });
  });
  for (Index job = 0; job < count; ++job) {
    results[job] = comm.from_root(std::move(results[job]), static_cast<int>(job % comm.size()));
  }
  return results;
}

}  // namespace decant

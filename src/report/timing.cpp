#include "decant/report/timing.hpp"

#include "decant/parallel/threads.hpp"

namespace decant {

Grid timing_table(Context& context) {
  Grid grid{{"phase", "min", "mean", "max"}};
  const auto seconds = [](double value) { return fmt::format("{:.3f}", value); };
  for (const PhaseTime& time : context.timer.summarise(context.comm)) {
    grid.push_back({time.phase, seconds(time.min), seconds(time.mean), seconds(time.max)});
  }
  return grid;
}

void print_timing(Context& context) {
  const Grid grid = timing_table(context);
  if (grid.size() == 1) return;
  const int ranks = context.comm.size();
  context.console.say("\nSeconds by phase, over {} rank{} of {} thread{}:\n{}", ranks,
                      ranks == 1 ? "" : "s", thread_count(), thread_count() == 1 ? "" : "s",
                      aligned(grid));
}

}  // namespace decant

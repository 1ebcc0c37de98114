#include "decant/parallel/console.hpp"

#include <thread>

#include "decant/parallel/timer.hpp"

#include "support/support.hpp"

namespace decant::test {
namespace {

using namespace std::chrono_literals;

/// What a stage shows that reaches a quarter after `pause`, and then goes on at once.
std::string progress_shown(bool is_terminal, std::chrono::milliseconds pause) {
  testing::internal::CaptureStderr();
  {
    Progress progress(Console(stdout, stderr, is_terminal), "fit", 400);
    std::this_thread::sleep_for(pause);
    progress.advance(100, "loss 1");
    for (int i = 0; i < 300; ++i) progress.advance();
  }
  return testing::internal::GetCapturedStderr();
}

TEST(Progress, IsABarOnATerminalAndRarePlainLinesInALog) {
  EXPECT_THAT(progress_shown(true, 250ms),
              testing::HasSubstr("fit [#####               ]  25%, 0:"));
  EXPECT_THAT(progress_shown(false, 2050ms),
              testing::MatchesRegex("fit:  25%, 0:[0-9]+ left, loss 1\n"));
}

TEST(PhaseTimerOnRanks, NestsPhasesAndCountsAbsentRanksAsZero) {
  PhaseTimer timer;
  timer.time("fit", [&] {
    if (world().is_root()) timer.time("read", [] { std::this_thread::sleep_for(1ms); });
  });
  const std::vector<PhaseTime> times = timer.summarise(world());
  ASSERT_EQ(times.size(), 2);
  EXPECT_EQ(times[1].phase, "fit/read");
  EXPECT_GT(times[1].max, 0);
  EXPECT_EQ(times[1].min, world().size() == 1 ? times[1].max : 0);
  EXPECT_DOUBLE_EQ(times[1].mean, times[1].max / world().size());
}

}  // namespace
}  // namespace decant::test

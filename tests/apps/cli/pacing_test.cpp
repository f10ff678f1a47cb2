#include "host/apps/common/pacing.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace scree::cli {
namespace {

TEST(Pacer, GrowsToATenthOfASecondAndShrinksAtOnce) {
  Pacer pacer;
  const auto run = [&pacer](double step_seconds) {
    pacer.measured(pacer.run_length(), static_cast<double>(pacer.run_length()) * step_seconds);
  };
  run(0);
  EXPECT_EQ(pacer.run_length(), 2);
  for (int i = 0; i < 12; ++i) run(3e-4);
  EXPECT_EQ(pacer.run_length(), 333);
  pacer.measured(1, 3e-4);  // cut short by a frame
  EXPECT_EQ(pacer.run_length(), 333);
  run(5);
  EXPECT_EQ(pacer.run_length(), 1);
}

TEST(CheckpointTimer, WaitsFiveSecondsOrFiftyTimesTheLastWrite) {
  CheckpointTimer timer(std::nullopt);
  EXPECT_FALSE(timer.is_due(4.9));
  EXPECT_TRUE(timer.is_due(5));
  timer.written(5, 7);
  EXPECT_FALSE(timer.is_due(106));
  EXPECT_TRUE(timer.is_due(107.1));

  CheckpointTimer given(1);
  given.written(1, 3);
  EXPECT_FALSE(given.is_due(3.9));
  EXPECT_TRUE(given.is_due(4));
}

TEST(Progress, RedrawsOneLineWithinATerminal) {
  Progress wide(2000, 80);
  EXPECT_EQ(wide.update(10, 0.1), "");
  EXPECT_EQ(wide.erase(), "");
  EXPECT_EQ(wide.update(125, 1), "\r\x1b[Kstep 125 of 2,000 (6%), 125 steps/s, 15 s left");
  EXPECT_EQ(wide.erase(), "\r\x1b[K");
  EXPECT_EQ(Progress(2000, 9).update(125, 1), "\r\x1b[Kstep 125");
}

TEST(Progress, FollowsTheRecentRateInALog) {
  Progress progress(1000, 0);
  EXPECT_EQ(progress.update(100, 1), "");
  EXPECT_EQ(progress.update(640, 5), "step 640 of 1,000 (64%), 128 steps/s, 3 s left\n");
  EXPECT_EQ(progress.update(650, 10), "step 650 of 1,000 (65%), 2 steps/s, 2 min 55 s left\n");
  EXPECT_EQ(progress.erase(), "");
}

TEST(Progress, KeepsADaysLogShort) {
  constexpr int kSeconds = 86'400;
  Progress progress(kSeconds, 0);
  std::string log;
  for (int second = 1; second <= kSeconds; ++second) log += progress.update(second, second);
  const auto lines = std::count(log.begin(), log.end(), '\n');
  EXPECT_GT(lines, 100);
  EXPECT_LT(lines, 200);
}

TEST(BatchProgress, CountsRunsUnderWayAndNotThoseOfAnEarlierStart) {
  BatchProgress progress(100, 50, 0);
  EXPECT_EQ(progress.update(50, 0, 0, 1), "");
  EXPECT_EQ(progress.update(50, 0, 0, 5), "50 of 100 runs done (50%)\n");
  EXPECT_EQ(progress.update(55, 2, 5, 10), "55 of 100 runs done (60%), 2 failed, 40 s left\n");
  EXPECT_EQ(progress.erase(), "");
}

}  // namespace
}  // namespace scree::cli

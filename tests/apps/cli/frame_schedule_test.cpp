#include "host/apps/common/frame_schedule.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scree/error.h"

namespace scree::cli {
namespace {

using testing::ElementsAre;

std::vector<std::uint64_t> frames(const FrameOptions& options, double dt, std::uint64_t steps) {
  const FrameSchedule schedule(options, {.dt = dt, .steps = steps});
  std::vector<std::uint64_t> found{0};
  while (found.back() < steps) found.push_back(schedule.next_after(found.back()));
  EXPECT_EQ(schedule.frame_count(), found.size());
  return found;
}

TEST(FrameSchedule, HasTheFirstStepEveryKthAndTheLastOnceEach) {
  EXPECT_THAT(frames({}, 0.1, 3), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(frames({.every = 4}, 0.1, 10), ElementsAre(0, 4, 8, 10));
  EXPECT_THAT(frames({.every = 4}, 0.1, 8), ElementsAre(0, 4, 8));
  EXPECT_THAT(frames({.every = kMaxSteps}, 0.1, 8), ElementsAre(0, 8));
  EXPECT_THAT(frames({.every = 4}, 0.1, 0), ElementsAre(0));
  EXPECT_DOUBLE_EQ(FrameSchedule({.every = 4}, {.dt = 0.01}).frame_rate(), 25);
}

TEST(FrameSchedule, TakesTheNearestStepAndDoesNotDrift) {
  EXPECT_THAT(frames({.fps = 24}, 1.0 / 60, 15), ElementsAre(0, 3, 5, 8, 10, 13, 15));
  EXPECT_THAT(frames({.fps = 30}, 0.01, 12), ElementsAre(0, 3, 7, 10, 12));
  EXPECT_THAT(frames({.fps = 1e-320}, 0.01, 12), ElementsAre(0, 12));
  EXPECT_EQ(frames({.fps = 24}, 0.001, 3'600'000).size(), 3600 * 24 + 1);
  EXPECT_FALSE(FrameSchedule({.fps = 24}, {}).is_even());
}

TEST(FrameSchedule, ForgivesARoundedDt) {
  EXPECT_THAT(frames({.fps = 60}, 0.0166667, 3), ElementsAre(0, 1, 2, 3));
  EXPECT_TRUE(FrameSchedule({.fps = 30}, {.dt = 0.0166667}).is_even());
}

TEST(FrameSchedule, RefusesMoreFramesThanStepsAndTooManySteps) {
  EXPECT_THAT([] { frames({.fps = 100}, 1.0 / 60, 1); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("--set settings.dt=0.01")));
  EXPECT_THROW(FrameSchedule({}, {.steps = kMaxSteps + 1}), InputError);
}

}  // namespace
}  // namespace scree::cli

#include <gmock/gmock.h>

#include <cmath>

#include "tests/geometry/refusal.h"
#include "tests/io/frames/file_testing.h"
#include "tests/physics/harness.h"
#include "tests/physics/robot_workout.h"

namespace scree::test {
namespace {

using enum RobotField;
using testing::FloatNear;
using testing::Pointwise;

Worlds robots_on(Backend backend, std::uint32_t count) {
  WorldList list({.backend = backend});
  list.add(small_scene("robot"), count);
  return Worlds(std::move(list));
}

TEST_P(Kernels, ARobotHasTheSameBitsAloneAndInAPackAndOnTheCpu) {
  constexpr std::uint32_t kWorlds = 7;
  const auto pack = robot_workout({.backend = GetParam(), .threads = 3, .shuffle = true}, kWorlds, 0, 20);
  for (std::size_t world = 0; world < kWorlds; ++world) {
    const auto alone = robot_workout({.backend = Backend::kCpu, .threads = 1}, 1, world, 20);
    for (std::size_t round = 0; round < pack.size(); ++round) {
      for (std::size_t field = 0; field < pack[round].size(); ++field) {
        const std::vector<float>& own = alone[round][field];
        ASSERT_THAT(std::span(pack[round][field]).subspan(world * own.size(), own.size()),
                    testing::ElementsAreArray(own))
            << "world " << world << ", round " << round << ", field " << field;
      }
    }
  }
}

TEST_P(Kernels, ARobotGoesOnFromACheckpointWithItsControlsAndScales) {
  const file_testing::Folder folder;
  Worlds worlds = robots_on(GetParam(), 3);
  work_out(worlds.robot(), 0);
  static_cast<void>(worlds.step(10));
  worlds.save(folder / "saved");
  Worlds resumed(Checkpoint(folder / "saved"), {.backend = GetParam()});
  for (Worlds* each : {&worlds, &resumed}) static_cast<void>(each->step(10));
  EXPECT_EQ(all_fields(resumed.robot()), all_fields(worlds.robot()));
}

TEST_P(Kernels, ARobotReadsBackWhatWasSetInTheWorldsOfTheMask) {
  const Worlds worlds = robots_on(GetParam(), 2);
  const Robots robot = worlds.robot();
  const std::vector<double> positions{1, 2, 3, 0.5, -0.5, 0.5, 0.5, 0.1, 0, 0.6, 0, 0.8, 7.5, -7.5};
  const std::vector<double> velocities{1, -2, 3, 0.4, 0.5, -0.6, 0.7, -1, 2, 0.5, 3, -3};
  std::vector<float> expected_positions = robot.get(kPositions);
  std::vector<float> expected_velocities = robot.get(kVelocities);
  std::ranges::copy(repeated(positions, 1), expected_positions.begin());
  std::ranges::copy(repeated(velocities, 1), expected_velocities.begin());
  const std::array<std::uint8_t, 2> first{1, 0};
  robot.set(kVelocities, repeated(velocities, 2), first);
  robot.set(kPositions, repeated(positions, 2), first);
  EXPECT_THAT(robot.get(kPositions), Pointwise(FloatNear(1e-5F), expected_positions));
  EXPECT_THAT(robot.get(kVelocities), Pointwise(FloatNear(1e-5F), expected_velocities));
}

TEST_P(Kernels, ARobotsResetKeepsItsScalesAndAWorldsResetDoesNot) {
  Worlds worlds = robots_on(GetParam(), 1);
  const Robots robot = worlds.robot();
  const auto fresh = all_fields(robot);
  work_out(robot, 0);
  const std::vector<float> masses = robot.get(kMassScales);
  static_cast<void>(worlds.step(5));
  const RobotKeyframe& start = robot.description().start;
  robot.reset(repeated(start.positions, 1), repeated(start.velocities, 1));
  EXPECT_THAT(robot.get(kControls), testing::Each(0));
  EXPECT_THAT(robot.get(kContactForces), testing::Each(0));
  EXPECT_EQ(robot.get(kMassScales), masses);
  worlds.reset(std::array{0U});
  EXPECT_EQ(all_fields(robot), fresh);
}

TEST_P(Kernels, ABadCallOnARobotChangesNothing) {
  Worlds worlds = robots_on(GetParam(), 2);
  const Robots robot = worlds.robot();
  const auto before = all_fields(robot);
  const std::vector<float> still(2 * robot.width(kVelocities));
  EXPECT_CONTAINS(refusal_of([&] {
                    robot.set(kControls, std::vector{1.0F, 1.0F, 1.0F, NAN});
                  }),
                  "world 1: controls[1]: nan is out of range");
  EXPECT_CONTAINS(refusal_of([&] { robot.set(kControls, std::vector{1.0F}); }), "there must be 2 for each of 2 worlds");
  EXPECT_CONTAINS(refusal_of([&] { robot.set(kEfforts, std::vector<float>(4)); }), "efforts can only be read");
  EXPECT_CONTAINS(refusal_of([&] { robot.reset(std::vector<float>(2 * robot.width(kPositions)), still); }),
                  "positions[6]: it ends a quaternion");
  EXPECT_CONTAINS(refusal_of([&] { static_cast<void>(worlds.robot(1)); }), "there is no robot 1");
  EXPECT_EQ(all_fields(robot), before);
  worlds.stop(std::array{0U});
  EXPECT_TRUE(std::isnan(robot.get(kPositions).front()));
  EXPECT_FALSE(std::isnan(robot.get(kPositions).back()));
}

}  // namespace
}  // namespace scree::test

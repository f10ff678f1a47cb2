// Results depend on ids alone, and not on where a body lies in its table.
#include "tests/io/checkpoint/relay.h"
#include "tests/physics/harness.h"
#include "tests/physics/worlds_workout.h"

namespace scree::test {
namespace {

// The checkpoints are equal too.
TEST_P(Kernels, EverySmallSceneIsTheSameWhenShuffledInEachStep) {
  for (const Scene& scene : small_scenes())
    expect_relay_matches(scene, {{.backend = GetParam(), .threads = 1, .shuffle = true}}, scene.settings.steps / 2 + 1);
}

TEST_P(Kernels, DrivenWorldsAreTheSameWhenShuffled) {
  const WorldOptions shuffled{.backend = GetParam(), .threads = 1, .shuffle = true};
  EXPECT_TRUE(workout_outcomes(shuffled) == workout_outcomes());
  if (GetParam() == Backend::kCuda) return;  // the next reads device_state() with memcpy
  EXPECT_TRUE(worlds_workout(kWorkoutScenes, shuffled, true) ==
              worlds_workout(kWorkoutScenes, {.backend = Backend::kCpu, .threads = 1}, true));
}

// A shuffled table also drops a body at once, where another keeps its row for a while.
TEST_P(Kernels, JointsThatHaveLostABodyDoNotDependOnWhenItsRowIsDropped) {
  for (const char* joints :
       {R"("count": [3, 1, 1], "joints": {"type": "fixed"})", R"("count": [4, 3, 1], "joints": {"type": "ball"})",
        R"("count": [6, 6, 6], "joints": {"type": "fixed"})"}) {
    const Scene scene = parse_scene(std::string(R"({"bodies": [{"type": "static", "shape": {"type": "plane"}}],
      "fills": [{"type": "grid", "shape": {"type": "box", "half_extents": [0.1, 0.1, 0.1]}, "spacing": 0.2,
                 "position": [0, 0, 0.12], "angular_velocity": [1, 0, 2], )") +
                                    joints + "}]}");
    std::vector<std::map<std::string, std::string>> found;
    for (const bool shuffle : {false, true}) {
      World world(scene, {.backend = GetParam(), .threads = 1, .shuffle = shuffle});
      world.step(5);
      world.remove_body(3);
      world.step(25);
      found.push_back(readings(world));
    }
    EXPECT_TRUE(found[0] == found[1]) << joints;
  }
}

TEST_P(Kernels, ARunWithEmittersAndSinksHaltsOnlyToGrow) {
  World world = start(parse_scene(R"({
    "settings": {"sleep": false},
    "emitters": [{"shape": {"type": "sphere", "radius": 0.1}, "rate": 600, "count": 1000000, "velocity": [0, 0, -5],
                  "region": {"shape": {"type": "box", "half_extents": [2, 2, 0.5]}, "position": [0, 0, 3]}}],
    "sinks": [{"region": {"shape": {"type": "plane"}}}]})"));
  world.step(300);
  const Profile warm = world.profile();
  world.step(1200);
  EXPECT_GT(world.flows().removed[0], 14000);
  EXPECT_EQ(world.profile().halts, warm.halts);
  EXPECT_LT(world.profile().memory_bytes, 2 * warm.memory_bytes);
}

}  // namespace
}  // namespace scree::test

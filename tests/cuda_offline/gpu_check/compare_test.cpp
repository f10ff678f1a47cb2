#include "tests/cuda_offline/gpu_check/compare.h"

#include <gmock/gmock.h>

#include "tests/cuda_offline/gpu_check/plant.h"
#include "tests/cuda_offline/runtime/emulator.h"
#include "tests/cuda_offline/small_scenes.h"
#include "tests/cuda_offline/switched.h"

namespace scree::side_by_side {
namespace {

using testing::StartsWith;

TEST(SideBySide, FindsNoStageThatDiffersWhenNoneIsPlanted) {
  emulator::reset();
  for (const Scene& scene : test::small_scenes()) {
    EXPECT_EQ(first_differing_stage(scene, {.initial_capacity = 1}, 2).value_or(""), "") << scene.source;
  }
}

TEST(SideBySide, NamesTheStageOfAPlantedDifference) {
  const test::Switched as_if_large("no-one-block");
  for (const auto& [kernel, stage] : {std::pair{"SweepBounds", "broad phase"}, std::pair{"Collide", "narrow phase"},
                                      std::pair{"PrepareRows", "prepare"}, std::pair{"SolveContacts", "solve"},
                                      std::pair{"FinishBodies", "commit"}}) {
    emulator::plant_wrong_sums(kernel);
    const char* step = stage == std::string_view("prepare") ? "2" : "1";  // the fault changes no row of the first
    EXPECT_THAT(compare(test::small_scene("every_pair")).difference.value_or(""),
                StartsWith(std::string("at step ") + step + ", stage \"" + stage + '"'))
        << "planted in " << kernel;
  }
}

TEST(SideBySide, PassesOnTheErrorOfADeviceThatFaults) {
  emulator::reset({.edit_ptx = [](std::string& text) { text.replace(text.rfind("ret;"), 4, "trap;"); }});
  EXPECT_THAT(compare(test::small_scene("empty")).difference.value_or(""),
              testing::AllOf(StartsWith("by step 1"), testing::HasSubstr("CUDA failed while stepping")));
}

// The ball's bounds, swept by 0.1 m a step, first reach the plane in the fifth step, in the middle of a run of three.
TEST(SideBySide, NamesTheStepOfAPlantedDifference) {
  emulator::plant_wrong_sums("Collide");
  const Scene scene = parse_scene(R"({"settings": {"steps": 9, "dt": 0.01, "gravity": [0, 0, 0]}, "bodies": [
      {"type": "static", "shape": {"type": "plane"}},
      {"shape": {"type": "sphere", "radius": 0.1}, "position": [1, 2, 0.56], "velocity": [0, 0, -10]}]})");
  EXPECT_THAT(compare(scene).difference.value_or(""), StartsWith("at step 5, stage \"narrow phase\""));
}

}  // namespace
}  // namespace scree::side_by_side

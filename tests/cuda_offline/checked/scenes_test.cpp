#include <gmock/gmock.h>

#include "host/sim/engine/back_ends.h"
#include "host/sim/engine/kernel_engine.h"
#include "kernels/core/device/kernel_name.h"
#include "tests/cuda_offline/checked/checked_device.h"
#include "tests/cuda_offline/small_scenes.h"
#include "tests/physics/robot_workout.h"
#include "tests/physics/worlds_workout.h"

// The linker takes these two in place of the library's, so in this program the cuda back end is the checked device. It
// throws on a race, on an access out of bounds and on a read of what was never written.
scree::DeviceInfo scree::describe_cuda() { return {.backend = Backend::kCuda, .usable = true}; }

std::unique_ptr<scree::Engine> scree::make_cuda_engine(const Model& model, const WorldOptions& options) {
  return std::make_unique<KernelEngine<checked::CheckedDevice>>(model, options, options.initial_capacity + 1);
}

namespace scree::checked {
namespace {

void expect_cpu_bits(std::uint32_t initial_capacity, bool shuffle) {
  const WorldOptions checked{.backend = Backend::kCuda, .initial_capacity = initial_capacity, .shuffle = shuffle};
  for (const Scene& scene : test::small_scenes()) {
    SCOPED_TRACE(scene.source);
    const auto outcome_on = [&](const WorldOptions& options) {
      World world(scene, options);
      try {
        world.step(scene.settings.steps);
      } catch (const RunError& stop) {
        EXPECT_THAT(scene.source, testing::HasSubstr("stops_")) << stop.what();
      } catch (const Violation& violation) {
        ADD_FAILURE() << violation.what();
      }
      return std::pair(world.steps_done(), test::outcome(world));
    };
    EXPECT_TRUE(outcome_on(checked) == outcome_on({.backend = Backend::kCpu, .threads = 1}));
  }
  EXPECT_TRUE(test::workout_outcomes(checked) == test::workout_outcomes());
  EXPECT_EQ(test::robot_workout(checked), test::robot_workout({.backend = Backend::kCpu, .threads = 1}));
  // One pack at a time, as each checked device knows only its own memory.
  for (const char* const& name : test::kWorkoutScenes) {
    EXPECT_TRUE(test::worlds_workout({&name, 1}, checked, false) ==
                test::worlds_workout({&name, 1}, {.backend = Backend::kCpu, .threads = 1}, false))
        << name;
  }
}

TEST(CheckedScenes, HaveNoRaceAndGiveTheCpusBitsInShuffledOrder) {
  expect_cpu_bits(0, true);
  // The emulator sees only whether a whole launch has had work, and not each of its parts.
  for (const auto& [kernel, elements] : CheckedDevice::elements_so_far())
    EXPECT_GT(elements, 0) << kernels::kernel_name(kernel) << " needs a scene in " << test::small_scene_folder();
}

TEST(CheckedScenes, DoSoFromBuffersOfCapacityOne) { expect_cpu_bits(1, false); }

}  // namespace
}  // namespace scree::checked

#include <gtest/gtest.h>

#include "host/world/kernel_engine.h"
#include "tests/cuda_offline/checked/checked_device.h"
#include "tests/cuda_offline/small_scenes.h"

namespace scree::checked {
namespace {

// The device throws on a race, on an access out of bounds and on a read of what was never written.
void expect_cpu_bits(std::uint32_t initial_capacity, std::uint32_t seed) {
  for (const Scene& scene : test::small_scenes()) {
    SCOPED_TRACE(scene.source);
    World cpu(scene, {.backend = Backend::kCpu, .threads = 1});
    try {
      cpu.step(scene.settings.steps);
    } catch (const RunError&) {
      // Some scenes are made to stop. The steps done are compared below.
    }
    KernelEngine<CheckedDevice> engine(build_model(scene), initial_capacity, seed);
    try {
      engine.step(scene.settings.steps);
    } catch (const Violation& violation) {
      ADD_FAILURE() << violation.what();
      continue;
    }
    EXPECT_EQ(engine.steps_done(), cpu.steps_done());
    State state = cpu.state();
    engine.read_motion(state);
    EXPECT_EQ(state_hash(state), state_hash(cpu.state()));
  }
}

TEST(CheckedScenes, HaveNoRaceAndGiveTheCpusBitsInShuffledOrder) { expect_cpu_bits(0, 1); }
TEST(CheckedScenes, DoSoFromBuffersOfCapacityOne) { expect_cpu_bits(1, 2); }

}  // namespace
}  // namespace scree::checked

// The shipped cuda back end, its host code and its PTX, on the stand-in runtime.
#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <map>

#include "scree/devices.h"
#include "scree/error.h"
#include "tests/checkpoint/relay.h"
#include "tests/cuda_offline/gpu_check/compare.h"
#include "tests/cuda_offline/runtime/emulator.h"
#include "tests/cuda_offline/small_scenes.h"
#include "tests/physics/worlds_workout.h"

namespace scree::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

void expect_cpu_bits(const std::vector<Scene>& scenes, const WorldOptions& options, int poison) {
  emulator::reset({.poison = static_cast<std::byte>(poison)});
  for (const Scene& scene : scenes) {
    SCOPED_TRACE(scene.source);
    EXPECT_EQ(side_by_side::compare(scene, options).difference.value_or(""), "");
    EXPECT_THAT(emulator::complaints(), IsEmpty());
    EXPECT_EQ(emulator::live_objects(), 0);
  }
}

// Those that have written nothing. A launch alone shows little: a graph launches them all.
std::vector<std::string> idle_kernels() {
  std::vector<std::string> idle;
  for (const emulator::KernelUse& kernel : emulator::kernels()) {
    if (kernel.global_writes == 0) idle.push_back(kernel.name);
  }
  return idle;
}

std::uint64_t cpu_hash(const Scene& scene, std::uint64_t steps) {
  World world(scene, {.backend = Backend::kCpu});
  world.step(steps);
  return state_hash(world.state());
}

void copy_from_card(void* to, const void* from, std::size_t bytes) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  EXPECT_EQ(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST(Emulated, SmallScenesGiveTheCpusBitsAndEveryKernelWork) {
  expect_cpu_bits(small_scenes(), {}, 0xFF);
  EXPECT_TRUE(workout_outcomes({.backend = Backend::kCuda}) == workout_outcomes());
  EXPECT_TRUE(worlds_workout(kWorkoutScenes, {.backend = Backend::kCuda}, true, copy_from_card) ==
              worlds_workout(kWorkoutScenes, {.backend = Backend::kCpu, .threads = 1}, true));
  EXPECT_THAT(emulator::complaints(), IsEmpty());
  EXPECT_THAT(idle_kernels(), IsEmpty()) << "add a scene to " << small_scene_folder();
}

TEST(Emulated, TheyDoFromBuffersOfCapacityOne) {
  expect_cpu_bits(small_scenes(), {.initial_capacity = 1}, 0x7F);
  EXPECT_GT(emulator::counts().captures, 2 * small_scenes().size());
}

TEST(Emulated, TheyDoWithoutGraphs) {
  expect_cpu_bits(small_scenes(), {.cuda_graphs = false}, 0x80);
  EXPECT_EQ(emulator::counts().captures, 0);
}

TEST(Emulated, ACheckpointGoesFromCudaToTheCpuAndBack) {
  emulator::reset();
  for (const Scene& scene : small_scenes()) {
    expect_relay_matches(scene, {{.backend = Backend::kCuda}, {.backend = Backend::kCpu, .threads = 1}},
                         scene.settings.steps / 4 + 1);
  }
  EXPECT_THAT(emulator::complaints(), IsEmpty());
}

TEST(Emulated, AKernelWithoutASceneIsNoticed) {
  expect_cpu_bits({small_scene("empty")}, {}, 0xFF);
  EXPECT_THAT(idle_kernels(), Contains(HasSubstr("Collide")));
}

TEST(Emulated, AStepIsOneGraphAndARunOfStepsWaitsNoMoreThanOne) {
  emulator::reset();
  World world(small_scene("empty"), {.backend = Backend::kCuda});
  world.step(8);
  const emulator::Counts before = emulator::counts();
  world.step(1);
  const emulator::Counts between = emulator::counts();
  world.step(10);
  const emulator::Counts after = emulator::counts();
  EXPECT_EQ(after.graph_launches - between.graph_launches, 10);
  EXPECT_EQ(after.waits - between.waits, between.waits - before.waits);
  EXPECT_EQ(after.captures, before.captures);
  EXPECT_EQ(after.allocations, before.allocations);
}

TEST(Emulated, EachStageIsCharged) {
  emulator::reset();
  World world(small_scene("empty"), {.backend = Backend::kCuda});
  world.step(2);
  const std::vector<StageTime> stages = world.profile().stages;
  ASSERT_FALSE(stages.empty());
  for (const StageTime& stage : stages) EXPECT_GT(stage.seconds, 0) << stage.name;
}

Scene three_cubes() {
  return parse_scene(R"({"settings": {"substeps": 1}, "fills": [{"type": "grid", "count": [1, 1, 3], "spacing": 0.99,
                         "shape": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}}]})");
}

TEST(Emulated, AnyAllocationMayFailWithAClearErrorAndNothingLostOrLeaked) {
  const Scene scene = three_cubes();
  const WorldOptions options{.backend = Backend::kCuda, .initial_capacity = 1};
  const std::uint64_t expected = cpu_hash(scene, 2);
  emulator::reset();
  World(scene, options).step(2);
  const std::uint64_t allocations = emulator::counts().allocations;
  for (std::uint64_t failing = 0; failing < allocations; ++failing) {
    SCOPED_TRACE(failing);
    emulator::fail_allocation(failing);
    std::optional<World> world;
    const auto run = [&] {
      if (!world) world.emplace(scene, options);
      world->step(2 - world->steps_done());
    };
    ASSERT_THAT(run, ThrowsMessage<RunError>(HasSubstr("out of GPU memory")));
    if (world) {
      run();
      ASSERT_EQ(state_hash(world->state()), expected);
    }
    world.reset();
    ASSERT_EQ(emulator::live_objects(), 0);
  }
}

// Each step is tried with its first allocation failing, then its second, and so on until it needs no more.
TEST(Emulated, NorIsAnythingLostWhenOneFailsBetweenSteps) {
  const Scene scene = small_scene("sleep_and_flow");
  emulator::reset();
  World world(scene, {.backend = Backend::kCuda, .initial_capacity = 1});
  int failures_with_sleepers = 0;
  for (std::uint64_t failing = 0; world.steps_done() < scene.settings.steps;) {
    emulator::fail_allocation(failing);
    try {
      world.step();
      failing = 0;
    } catch (const RunError& error) {
      ASSERT_THAT(error.what(), HasSubstr("out of GPU memory"));
      ++failing;
      failures_with_sleepers += world.summary().sleeping > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(failures_with_sleepers, 0);
  EXPECT_EQ(state_hash(world.state()), cpu_hash(scene, scene.settings.steps));
}

TEST(Emulated, NorWhenOneFailsWhileAWorldIsDrivenInPhases) {
  emulator::reset();
  int failures = 0;
  const auto step = [&](World& world) {
    const std::uint64_t next = world.steps_done() + 1;
    for (std::uint64_t failing = 0; world.steps_done() < next; ++failing) {
      emulator::fail_allocation(failing);
      try {
        while (world.steps_done() < next) world.step_phase();
      } catch (const RunError& error) {
        ASSERT_THAT(error.what(), HasSubstr("out of GPU memory"));
        ++failures;
      }
    }
    emulator::fail_allocation(UINT32_MAX);
  };
  const std::string last = workout_outcomes({.backend = Backend::kCuda}, step).back();
  EXPECT_GT(failures, 50);
  EXPECT_THAT(emulator::complaints(), testing::Each(HasSubstr("out of memory")));
  EXPECT_TRUE(last == workout_outcomes().back());
}

// The steps behind the one that stops still pass through the queue, and must spoil nothing.
TEST(Emulated, ARunStopsAsItDoesOnTheCpu) {
  for (const char* name : {"stops_crowded", "stops_non_finite"}) {
    emulator::reset();
    std::map<Backend, std::pair<std::string, std::uint64_t>> outcomes;
    for (const Backend backend : {Backend::kCpu, Backend::kCuda}) {
      World world(small_scene(name), {.backend = backend});
      try {
        world.step(30);
        ADD_FAILURE() << "it did not stop";
      } catch (const RunError& error) {
        outcomes[backend] = {error.what(), state_hash(world.state())};
      }
    }
    EXPECT_EQ(outcomes[Backend::kCuda], outcomes[Backend::kCpu]);
  }
}

TEST(Emulated, AutoFallsBackAndCudaRefusesWithoutAUsableCard) {
  for (const auto& [options, why] : {std::pair{emulator::Options{.has_driver = false}, "no NVIDIA driver"},
                                     std::pair{emulator::Options{.has_kernel_image = false}, "no kernel image"}}) {
    emulator::reset(options);
    const World world(three_cubes());
    EXPECT_EQ(world.info().backend, Backend::kCpu);
    EXPECT_THAT(world.info().fallback_reason, HasSubstr(why));
    EXPECT_THAT([] { World(three_cubes(), {.backend = Backend::kCuda}); }, ThrowsMessage<RunError>(HasSubstr(why)));
  }
  emulator::reset();
  EXPECT_EQ(World(three_cubes()).info().device, "PTX emulator (not a GPU)");
}

}  // namespace
}  // namespace scree::test

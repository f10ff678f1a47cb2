#include "scree/dump.h"
#include "scree/frames.h"
#include "tests/io/frames/file_testing.h"
#include "tests/physics/driving.h"
#include "tests/physics/workout.h"

namespace scree::test {
namespace {

TEST_P(Kernels, DrivingGivesTheSameBitsOnAnyThreadsLanesAndCapacity) {
  EXPECT_TRUE(workout_outcomes({.backend = GetParam(), .threads = 3, .simd_width = 4, .initial_capacity = 1}) ==
              workout_outcomes());
}

TEST_P(Kernels, PhasesGiveWhatAStepDoes) {
  for (const std::uint32_t capacity : {0U, 1U}) {
    const WorldOptions options{.backend = GetParam(), .initial_capacity = capacity};
    EXPECT_TRUE(workout_outcomes(options, [](World& world) {
                  do world.step_phase();
                  while (world.next_phase() != StepPhase::kDrive);
                }) == workout_outcomes());
    EXPECT_TRUE(workout_outcomes(options, [](World& world) {
                  for (std::uint64_t phase = 0; phase < world.steps_done() % 5; ++phase) world.step_phase();
                  if (world.steps_done() % 2 == 0) world.release_scratch();
                  world.step();
                }) == workout_outcomes());
  }
}

TEST_P(Kernels, AForceMayBeAppliedToThePairsOfTheStepInHand) {
  Scene scene = stack_on_table(BodyType::kKinematic);
  scene.paths.push_back({0, {.type = PathType::kKeyframes, .keyframes = {{1, Vec3{1, 0, -0.5}}}}});
  World world = start(scene);
  EXPECT_THAT([&] { return world.pending_pairs(); }, is_refused("only between"));
  world.step_phase();
  EXPECT_NEAR(velocity_of(world, 0).x, 1, 1e-5);
  EXPECT_EQ(place_of(world, 0).x, 0);
  while (world.next_phase() != StepPhase::kSolve) world.step_phase();
  EXPECT_THAT(world.pending_pairs(), testing::ElementsAre(std::pair(0, 1), std::pair(1, 2), std::pair(2, 3)));
  world.apply_force(3, {0, 9, 0});
  world.step_phase();
  EXPECT_EQ(world.steps_done(), 0);
  world.step_phase();

  World plain = start(scene);
  plain.apply_force(3, {0, 9, 0});
  plain.step();
  EXPECT_EQ(state_hash(world.state()), state_hash(plain.state()));
}

TEST_P(Kernels, AStepInHandShowsInNoContactAndNoNewPath) {
  World world = put_to_sleep(start(stack_on_table(BodyType::kKinematic)));
  const std::size_t points = world.contacts().size();
  world.set_target(0, {{1, 0, -0.5}});
  while (world.next_phase() != StepPhase::kCommit) world.step_phase();
  EXPECT_EQ(world.contacts().size(), points);
  world.set_path(0, {.type = PathType::kSpring});
  world.step(10);
  EXPECT_EQ(place_of(world, 0).x, 0);
}

TEST_P(Kernels, EventsAreWrittenOnceFromACallback) {
  const file_testing::Folder folder;
  const Scene scene = workout_scene();
  for (const std::string name : {"each", "once"}) {
    World world = start(scene);
    Recorder recorder(scene, world.info(), {.events = folder / name});
    world.advance(8 * kDt, {.after_step = [&] {
                    if (name == "each") recorder.record_events(world);
                  }});
    recorder.record_events(world);
  }
  EXPECT_THAT(folder.read("each"), testing::HasSubstr("sensor_enter"));
  EXPECT_EQ(folder.read("each"), folder.read("once"));
}

// Each step is saved after its calls, so forces that wait are saved too.
TEST_P(Kernels, ACheckpointAtAnyStepGivesTheSameHashAndEvents) {
  const file_testing::Folder folder;
  EXPECT_TRUE(workout_outcomes({.backend = GetParam()}, [&](World& world) {
                if (world.steps_done() % 4 == 1) world.step_phase();
                world.save(folder / "saved");
                world = World(Checkpoint(folder / "saved"), {.backend = GetParam()});
                world.step();
              }) == workout_outcomes());
}

TEST_P(Kernels, CallersAt30And144HzGetTheSameSimulation) {
  const std::vector<std::string> expected = workout_outcomes();
  for (const int rate : {30, 144}) {
    World world = start(workout_scene());
    std::vector<std::uint64_t> hashes;
    const AdvanceOptions options{.before_step = [&] { work_out(world); },
                                 .after_step = [&] { hashes.push_back(state_hash(world.state())); }};
    for (int frame = 0; frame < rate; ++frame) world.advance(1.0 / rate, options);
    ASSERT_EQ(hashes.size(), 60) << rate;
    for (std::size_t i = 0; i < 60; ++i) ASSERT_THAT(expected[i], testing::StartsWith(std::to_string(hashes[i]) + " "));
  }
}

TEST_P(Kernels, ADumpDescribesAddedBodiesAlsoWhenItIsResumed) {
  const file_testing::Folder folder;
  const Scene scene = workout_scene();
  World world = start(scene);
  RecorderMark mark;
  {
    Recorder recorder(scene, world.info(), {.dump = folder / "dump"});
    while (world.steps_done() < 12) {
      work_out(world);
      world.step();
      recorder.record(world);
    }
    mark = recorder.mark();
  }
  const Recorder resumed(scene, world.info(), {.dump = folder / "dump", .resume = mark});
  const DumpReader dump(folder / "dump");
  const State last = dump.read(11);
  EXPECT_EQ(state_hash(last), state_hash(world.state()));
  const Body& described = dump.manifest().range_of(last.id.back()).body;
  EXPECT_EQ(std::tie(described.name, described.material), std::tuple("late", 1));
}

Scene spinning_cube() {
  Scene scene = empty_scene({});
  add(scene, cube(0.5), {.velocity = {3, 0, 0}, .angular_velocity = {0, 0, 2}});
  return scene;
}

TEST_P(Kernels, BlendedPosesMoveEvenlyOneStepBehind) {
  World world = start(spinning_cube());
  for (int frame = 1; frame <= 50; ++frame) {
    world.advance(1.0 / 144);
    const State state = world.blended_state();
    const double time = std::max(frame / 144.0 - kDt, 0.0);
    ASSERT_NEAR(state.time, time, 1e-9);
    ASSERT_NEAR(state.position[0][0], 3 * time, 1e-5);
    ASSERT_NEAR(state.orientation[0][2], std::sin(time), 1e-5);
  }
  world.set_pose(0, {{50, 0, 0}});
  EXPECT_EQ(world.blended_state().position[0][0], 50) << "a jump leaves no streak";
}

TEST_P(Kernels, AdvanceCapsTheCatchUpAndSavesWhatIsLeft) {
  World world = start(spinning_cube());
  const Advance done = world.advance(1 + kDt / 4, {.max_steps = 5});
  EXPECT_EQ(world.steps_done(), 5);
  EXPECT_NEAR(done.dropped, 55 * kDt, 1e-9);
  EXPECT_NEAR(done.blend, 0.25, 1e-9);
  const file_testing::Folder folder;
  world.save(folder / "saved");
  EXPECT_EQ(World(Checkpoint(folder / "saved")).advance(0.8 * kDt).steps, 1);
  EXPECT_THAT([&] { world.advance(-1); }, is_refused("advance.elapsed"));
  EXPECT_THAT([&] { world.advance(kDt, {.after_step = [&] { world.step(); }}); }, is_refused("cannot step"));
  world.step();
  EXPECT_EQ(world.steps_done(), 7);
}

}  // namespace
}  // namespace scree::test

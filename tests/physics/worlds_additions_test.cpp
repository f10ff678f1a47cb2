// What is added to one of many worlds, saved or recorded, against the same world alone.
#include <gmock/gmock.h>

#include "scree/error.h"
#include "scree/frames.h"
#include "tests/io/frames/file_testing.h"
#include "tests/physics/harness.h"
#include "tests/physics/worlds_workout.h"

namespace scree::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Scene yard() {
  return parse_scene(R"({
    "settings": {"substeps": 4},
    "materials": {"plain": {}, "sticky": {"rolling_resistance": 0.2}},
    "shapes": {"ball": {"type": "sphere", "radius": 0.3}, "cube": {"type": "box", "half_extents": [0.3, 0.3, 0.3]},
               "ground": {"type": "plane"}, "wall": {"type": "plane", "normal": [-1, 0, 0]}},
    "bodies": [{"type": "static", "shape": "ground"}, {"shape": "cube", "position": [0, 0, 0.3]},
               {"shape": "ball", "position": [0.1, 0, 1]}, {"shape": "cube", "position": [1, 0, 2]}],
    "joints": [{"type": "ball", "a": 3, "anchor": [1.5, 0, 2.5]}],
    "sensors": [{"shape": "ball", "position": [0, 0, 0.5]}],
    "emitters": [{"shape": "ball", "rate": 20, "count": 30,
                  "region": {"shape": {"type": "box", "half_extents": [1, 1, 0.4]}, "position": [0, 0, 4]}}],
    "sinks": [{"region": {"shape": "cube", "position": [-1, 0, 0.3]}}]})");
}

std::uint32_t index_named(const auto& list, std::string_view name) {
  return static_cast<std::uint32_t>(std::ranges::find(list, name, [](const auto& each) { return each.name; }) -
                                    list.begin());
}

// One random change. `which` is nothing for a World, and the world's number for Worlds.
template <class Simulation, class... Which>
void change_at_random(std::uint64_t seed, const Scene& scene, Simulation& simulation, Which... which) {
  Random random(seed);
  const auto below = [&](std::size_t end) { return static_cast<std::uint32_t>(random.uniform(0, 1) * double(end)); };
  const std::vector<std::uint32_t> ids = simulation.state(which...).id;
  const std::uint32_t some_body = ids[1 + below(ids.size() - 1)];
  const Vec3 place{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(1, 3)};
  const std::uint32_t shape = index_named(scene.shapes, below(2) == 0 ? "ball" : "cube");
  const std::vector<JointState> joints = simulation.joint_states(which...);
  try {
    switch (below(9)) {
      case 0:
        return simulation.remove_body(which..., some_body);
      case 1:
        return void(simulation.add_joint(which..., {.type = JointType::kDistance, .a = some_body, .anchor_b = place}));
      case 2:
        return joints.empty() ? void() : simulation.remove_joint(which..., joints[below(joints.size())].id);
      case 3:
        return void(simulation.add_sensor(which..., {.shape = shape, .position = place, .scale = 3}));
      case 4:
        return simulation.remove_sensor(which..., below(2));
      case 5:
        return void(simulation.add_body(
            which..., {.type = BodyType::kStatic, .shape = index_named(scene.shapes, "wall"), .position = {2, 0, 0}}));
      default:
        const std::uint32_t material = index_named(scene.materials, below(8) == 0 ? "sticky" : "plain");
        simulation.add_body(which...,
                            {.shape = shape, .material = material, .position = place, .scale = random.uniform(0.3, 1)});
    }
  } catch (const InputError&) {
    return;  // both must refuse it, or their states differ
  }
}

TEST_P(Kernels, WorldsThatAreAddedToResetAndSavedAtRandomStayTheSameAsLoneOnes) {
  const Scene scene = yard();
  const file_testing::Folder folder;
  for (const std::uint64_t seed : random_seeds(3)) {
    const WorldOptions options{.backend = GetParam(), .threads = 1, .shuffle = seed % 2 == 1};
    Worlds worlds(scene, 3, options);
    std::vector<World> alone;
    while (alone.size() < worlds.size()) alone.push_back(start(scene, Backend::kCpu));
    for (std::uint64_t round = 0; round < 40; ++round) {
      const auto chosen = static_cast<std::uint32_t>((round * round + seed) % 5 % 3);
      change_at_random(100 * seed + round, scene, worlds, chosen);
      change_at_random(100 * seed + round, scene, alone[chosen]);
      if (round % 17 == 16) {
        worlds.reset(chosen);
        alone[chosen] = start(scene, Backend::kCpu);
      }
      if (round % 7 == 6) {
        worlds.save(folder / "saved", {}, true);
        worlds = Worlds(Checkpoint(folder / "saved"), options);
      }
      ASSERT_THAT(worlds.step(4), IsEmpty());
      for (std::uint32_t world = 0; world < worlds.size(); ++world) {
        alone[world].step(4);
        ASSERT_THAT(differences(worlds, world, alone[world]), IsEmpty())
            << "seed " << seed << ", round " << round << ", world " << world;
      }
    }
  }
}

TEST_P(Kernels, ACheckpointOfManyWorldsKeepsThoseThatHaveStopped) {
  const file_testing::Folder folder;
  Worlds worlds(small_scenes(), {.backend = GetParam(), .threads = 1});
  worlds.step(9);
  worlds.stop(std::array{1U});
  worlds.save(folder / "saved");
  Worlds resumed(Checkpoint(folder / "saved"), {.backend = Backend::kCpu, .threads = 1});
  EXPECT_THAT([&] { World{Checkpoint(folder / "saved")}; }, ThrowsMessage<InputError>(HasSubstr("worlds")));
  for (const bool after_reset : {false, true}) {
    for (Worlds* each : {&worlds, &resumed}) {
      if (after_reset) each->reset(std::array{0U, 1U, 2U});
      each->step(7);
    }
    for (std::uint32_t world = 0; world < worlds.size(); ++world) {
      EXPECT_TRUE(readings(worlds, world) == readings(resumed, world)) << worlds.scene(world).source;
      EXPECT_EQ(worlds.failure(world).value_or(WorldFailure{}).cause,
                resumed.failure(world).value_or(WorldFailure{}).cause);
    }
  }
}

TEST(Worlds, BodiesThatChangeHowAWorldStepsGiveItAPackOfItsOwnUntilItIsReset) {
  const Scene scene = yard();
  Worlds worlds(scene, 2);
  worlds.add_body(1, {.material = index_named(scene.materials, "plain"), .position = {5, 0, 1}});
  EXPECT_EQ(worlds.packs(), 1);
  worlds.add_body(1, {.material = index_named(scene.materials, "sticky"), .position = {7, 0, 1}});
  EXPECT_EQ(worlds.packs(), 2);
  worlds.reset(1);
  EXPECT_EQ(worlds.packs(), 1);
  worlds.stop(std::array{0U});
  EXPECT_THAT([&] { worlds.add_body(0, {}); }, ThrowsMessage<InputError>(HasSubstr("stopped")));
}

TEST(Worlds, ARecorderWritesOneWorldsRunAsItWouldAlone) {
  const Scene scene = yard();
  const file_testing::Folder folder;
  Worlds worlds(scene, 2);
  World alone(scene);
  const auto outputs = [&](const std::string& name) {
    return RecorderOptions{.dump = folder / name, .csv = folder / (name + ".csv"), .events = folder / (name + ".log")};
  };
  Recorder of_many(scene, worlds.info(1), outputs("many"));
  Recorder of_one(scene, alone.info(), outputs("one"));
  for (std::uint64_t round = 0; round < 12; ++round) {
    change_at_random(round, scene, worlds, 1U);
    change_at_random(round, scene, alone);
    worlds.step(5);
    alone.step(5);
    of_many.record(worlds, 1);
    of_many.record_events(worlds, 1);
    of_one.record(alone);
    of_one.record_events(alone);
  }
  of_many.flush();
  of_one.flush();
  EXPECT_TRUE(folder.read("many.csv") == folder.read("one.csv"));
  EXPECT_EQ(folder.read("many.log"), folder.read("one.log"));
  EXPECT_EQ(folder.read("many/manifest.json"), folder.read("one/manifest.json"));
  EXPECT_THAT([&] { of_many.record(worlds, 0); }, ThrowsMessage<InputError>(HasSubstr("of world 1")));
  worlds.reset(1);
  EXPECT_THAT([&] { of_many.record(worlds, 1); }, ThrowsMessage<InputError>(HasSubstr("has been reset")));
}

}  // namespace
}  // namespace scree::test

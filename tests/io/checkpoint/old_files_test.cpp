// Every later release must open the files that each format version wrote.
#include <gmock/gmock.h>

#include "scree/dump.h"
#include "scree/error.h"
#include "scree/scene_file.h"
#include "scree/world.h"
#include "scree/worlds.h"

namespace scree::test {
namespace {

std::filesystem::path version_1() { return SCREE_SOURCE_DIR "/tests/io/checkpoint/version_1"; }

constexpr std::uint64_t kStoredHash = 0x49a6f672a1e29855;

TEST(OldFiles, ADumpOfVersion1OpensWhole) {
  const DumpReader dump(version_1() / "dump");
  ASSERT_EQ(dump.frame_count(), 3);
  EXPECT_EQ(dump.manifest().shapes.size(), 9);
  EXPECT_EQ(dump.manifest().range_of(2).body.name, "high");
  EXPECT_EQ(dump.manifest().range_of(2).body.mass, 50);
  EXPECT_EQ(dump.manifest().materials.at(0).color, (Color{128 / 255.0, 64 / 255.0, 32 / 255.0}));
  EXPECT_EQ(dump.read(0).size(), 12);
  EXPECT_EQ(dump.read(2).step, 150);
  EXPECT_EQ(state_hash(dump.read(2)), kStoredHash);
}

TEST(OldFiles, SoDoesOneFromBeforeColoursAndSceneHashes) {
  const DumpReader dump(version_1() / "plain_dump");
  EXPECT_EQ(dump.manifest().scene_hash, "");
  EXPECT_TRUE(dump.manifest().materials.at(0).color);
  EXPECT_EQ(dump.read(0).position.at(2), (std::array{0.0F, 0.0F, 0.75F}));
}

// Its later bits may change with the solver, so they are held to the physics.
TEST(OldFiles, ACheckpointOfVersion1OpensWholeAndGoesOn) {
  const Checkpoint checkpoint(version_1() / "checkpoint.npz");
  EXPECT_EQ(scene_hash(checkpoint.scene()), scene_hash(load_scene(version_1() / "scene.json")));
  EXPECT_EQ(scene_hash(checkpoint.scene()), "dc18034f10418742") << "a new field must be added() in its table";
  EXPECT_EQ(checkpoint.notes().every, 75);
  EXPECT_EQ(checkpoint.notes().outputs.dump.size, 3);
  World world(checkpoint, {.threads = 1});
  const State before = world.state();
  EXPECT_EQ(state_hash(before), kStoredHash);
  EXPECT_EQ(world.summary().sleeping, 6);
  EXPECT_EQ(world.contacts().size(), 20);
  EXPECT_THAT(world.flows().emitted, testing::ElementsAre(8));

  world.step(30);
  const State after = world.state();
  EXPECT_EQ(after.position.at(2), before.position.at(2)) << "the stack sleeps on";
  EXPECT_NEAR(after.velocity.at(3)[0], before.velocity.at(3)[0] - 0.5 * 9.81 * 0.5, 0.01) << "the slider slides on";
  EXPECT_GT(world.flows().emitted.at(0), 8);
}

TEST(OldFiles, SoDoesOneWithJoints) {
  World world(Checkpoint(version_1() / "joints.npz"), {.threads = 1});
  EXPECT_EQ(world.find_joint("axle"), 0);
  ASSERT_EQ(world.joint_breaks().size(), 1);
  EXPECT_EQ(world.joint_breaks()[0].ended_at, 1);
  EXPECT_NEAR(world.joint_states()[0].position, 8, 0.01);
  world.step(60);
  EXPECT_NEAR(world.joint_states()[0].position, 16, 0.01);
  EXPECT_THAT([&] { world.add_joint({.a = 2}); }, testing::ThrowsMessage<InputError>(testing::HasSubstr("dynamic")));
}

TEST(OldFiles, AKinematicBodyOfVersion1GetsItsMass) {
  World world(Checkpoint(version_1() / "kinematic.npz"), {.threads = 1});
  world.set_type(0, BodyType::kDynamic);
  world.apply_impulse(0, {0, 6, 0});
  EXPECT_EQ(world.body(0).velocity, (Vec3{1, 3, 0}));
}

// It is that of tests/physics/workout.h, with the calls before step 37 made.
TEST(OldFiles, ACheckpointOfVersion2OpensWholeAndGoesOn) {
  World world(Checkpoint(SCREE_SOURCE_DIR "/tests/io/checkpoint/version_2/driven.npz"), {.threads = 1});
  EXPECT_EQ(world.steps_done(), 36);
  EXPECT_EQ(world.find_body("late"), 11);
  EXPECT_EQ(world.body(7).type, BodyType::kDynamic);
  EXPECT_THAT(world.bodies_in(0), testing::ElementsAre(0, 1, 2));
  EXPECT_TRUE(world.sensor(2).reports_stays);
  world.step(12);
  EXPECT_EQ(world.body(4).pose.position, (Vec3{3, 2, 1})) << "its parabola arrives";
  for (const SensorEvent& event : world.events().sensors) EXPECT_NE(event.sensor, 0) << "nothing enters again";
}

TEST(OldFiles, ACheckpointOfVersion3OpensWithAllItsWorlds) {
  Worlds worlds(Checkpoint(SCREE_SOURCE_DIR "/tests/io/checkpoint/version_3/worlds.npz"), {.threads = 1});
  ASSERT_EQ(worlds.size(), 3);
  worlds.step(20);
  EXPECT_EQ(worlds.steps_done(0), 30);
  EXPECT_EQ(worlds.steps_done(2), 5) << "it had been stopped";
  EXPECT_EQ(worlds.find_body(1, "late"), 2);
  EXPECT_EQ(worlds.find_joint(1, "hook"), 0);
  EXPECT_NEAR(worlds.state(1).position.at(2)[2], 2, 1e-3) << "it hangs there";
  EXPECT_THAT(worlds.bodies_in(1, 0), testing::ElementsAre(1));
}

}  // namespace
}  // namespace scree::test

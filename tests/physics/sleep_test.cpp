#include "tests/physics/harness.h"

namespace scree::test {
namespace {

// Bodies 1 to 3 are a stack of unit cubes at the origin, and body 4 is a cube by itself.
Scene stack_scene() {
  Scene scene = ground_scene();
  scene.settings.sleep = true;
  for (const double z : {0.5, 1.5, 2.5}) add(scene, cube(0.5), {.position = {0, 0, z}, .mass = 1});
  add(scene, cube(0.5), {.position = {0, 5, 0.5}, .mass = 1});
  return scene;
}

double load_on_the_ground(const World& world) {
  double load = 0;
  for (const ContactPoint& point : world.contacts()) load += point.a == 0 ? point.force.z : 0;
  return load;
}

TEST_P(Kernels, RestingBodiesSleepAndKeepTheirContactForces) {
  World world = start(stack_scene());
  for (int step = 0; step < 120; ++step) {
    world.step();
    if (step < 20) continue;
    ASSERT_NEAR(load_on_the_ground(world), 4 * kG, 0.05) << step;
  }
  EXPECT_EQ(world.summary().sleeping, 4);
  EXPECT_EQ(world.summary().contacts, 4);
  EXPECT_EQ(world.profile().candidate_pairs, 0);
  const std::uint64_t hash = state_hash(world.state());
  world.step(50);
  EXPECT_EQ(fastest(frame_of(world)), 0);
  EXPECT_EQ(state_hash(world.state()), hash);
}

TEST_P(Kernels, ABlowWakesOneIslandWhichRespondsAsIfAwake) {
  Scene scene = stack_scene();
  add(scene, Shape::sphere(0.2),
      {.position = {-40, 0, 2.5 - 2 * kG}, .velocity = {20, 0, 2 * kG}, .mass = 0.3, .mask = 2});
  for (std::size_t i = 1; i < 5; ++i) scene.bodies[i].group = 3;
  World world = start(scene);
  world.step(110);
  ASSERT_EQ(world.summary().sleeping, 4);
  world.step(15);
  EXPECT_EQ(world.summary().sleeping, 1);
  scene.settings.sleep = false;
  const Frame awake = after(scene, 125);
  const Frame woken = frame_of(world);
  ASSERT_GT(awake[3].velocity.x, 2);
  for (std::size_t i = 1; i < awake.size(); ++i) EXPECT_LT(distance(woken[i].velocity, awake[i].velocity), 0.02) << i;
}

// A cold start would let it sag and spring back.
TEST_P(Kernels, AStackThatIsWokenByATouchDoesNotStir) {
  Scene scene = stack_scene();
  add(scene, cube(0.1), {.type = BodyType::kKinematic, .position = {-2.6, 0.61, 2.5}, .velocity = {1, 0, 0}});
  World world = start(scene);
  world.step(100);
  ASSERT_EQ(world.summary().sleeping, 4);
  for (int step = 0; step < 60; ++step) {
    world.step();
    ASSERT_LT(length(frame_of(world)[3].velocity), 1e-3) << step;
  }
  EXPECT_EQ(world.summary().sleeping, 1);
  world.step(120);
  EXPECT_EQ(world.summary().sleeping, 4);
  EXPECT_NEAR(load_on_the_ground(world), 4 * kG, 0.05);
}

TEST_P(Kernels, ASleepingStackFallsWhenASinkTakesItsBase) {
  Scene scene = stack_scene();
  scene.sinks.push_back({.region = {scene.add(cube(0.05)), {0, 0, 0.5}}, .start = 2});
  World world = start(scene);
  world.step(119);
  ASSERT_EQ(world.summary().sleeping, 4);
  world.step(20);
  const Frame frame = frame_of(world);
  ASSERT_EQ(frame.size(), 4);
  EXPECT_NEAR(frame[2].velocity.z, -kG * 19 / 60, 0.01);
  EXPECT_EQ(world.summary().sleeping, 1);
}

// The ball spins for ever, on a raft of cubes that is large or small.
TEST_P(Kernels, AFewBodiesThatRattleDoNotKeepALargeIslandAwake) {
  for (const auto& [side, speed, sleeping] :
       {std::tuple{7U, 0.0, 50}, std::tuple{3U, 0.0, 0}, std::tuple{7U, 0.3, 0}}) {
    Scene scene = ground_scene();
    scene.settings.sleep = true;
    add(scene, Shape::sphere(0.5), {.position = {1, 1, 1.5}, .velocity = {speed, 0, 0}, .angular_velocity = {0, 0, 3}},
        {.friction = 0});
    scene.fills.push_back({.body = {.position = {0, 0, 0.5}},
                           .shapes = {scene.add(cube(0.5))},
                           .count = {side, side, 1},
                           .spacing = {1, 1, 1}});
    World world = start(scene);
    world.step(60);
    EXPECT_EQ(world.summary().sleeping, sleeping) << side << " " << speed;
  }
}

TEST_P(Kernels, NothingSleepsThatIsSlowlyGainingSpeedOrSinking) {
  Scene slope = slope_scene(0.05);
  add(slope, Shape::sphere(0.5), {.position = {0, 0, 0.5}});
  add(slope, Shape::sphere(0.5), {.position = {0, 0, 9}, .linear_damping = 1e5});
  const Frame awake = after(slope, 240);
  slope.settings.sleep = true;
  const Frame found = after(slope, 240);
  EXPECT_GT(awake[1].position.x, 0.04);
  EXPECT_EQ(found[1].position, awake[1].position);
  EXPECT_EQ(found[2].position, awake[2].position);
}

TEST_P(Kernels, NothingSleepsOnASlowLiftOrWhileItDrifts) {
  Scene lift = stack_scene();
  lift.bodies[0].type = BodyType::kKinematic;
  lift.bodies[0].velocity = {0, 0, -1e-3};
  World lowered = start(lift);
  lowered.step(180);
  EXPECT_EQ(lowered.summary().sleeping, 0);
  EXPECT_NEAR(frame_of(lowered)[4].position.z, 0.497, 3e-4);

  Scene space = empty_scene({});
  space.settings.sleep = true;
  add(space, cube(0.5), {.velocity = {1e-3, 0, 0}});
  EXPECT_NEAR(after(space, 180)[0].position.x, 3e-3, 1e-6);
}

}  // namespace
}  // namespace scree::test

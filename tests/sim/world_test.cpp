#include "scree/world.h"

#include <gmock/gmock.h>

#include "scree/devices.h"
#include "scree/error.h"
#include "tests/sim/on_cpu.h"
#include "tests/support/piles.h"
#include "tests/support/random_shapes.h"

namespace scree {
namespace {

// The ball comes first, so that the smaller body is also the lower id; the cube comes last, so that it is not.
Scene resting_scene() {
  Scene scene;
  scene.add(Body{.shape = scene.add(Shape::sphere(0.5)), .position = {3, 0, 0.5}, .mass = 2});
  scene.add(Body{.type = BodyType::kStatic, .shape = scene.add(Shape::plane({0, 0, 1}))});
  scene.add(Body{.shape = scene.add(Shape::box({0.5, 0.5, 0.5})), .position = {0, 0, 0.5}, .mass = 3});
  return scene;
}

TEST(World, StartsWithTheStateThatItWasGiven) {
  Scene scene;
  scene.add(Shape::sphere(1));
  scene.add(Body{.shape = scene.add(test::box_hull({1, 2, 3}, {5, 0, 0})),
                 .position = {1, 2, 3},
                 .orientation = {0, 0, 1, 0},
                 .velocity = {4, 5, 6},
                 .angular_velocity = {7, 8, 9}});
  const State state = World(scene, kOnCpu).state();
  EXPECT_EQ(state.step, 0);
  EXPECT_THAT(state.id, testing::ElementsAre(0));
  EXPECT_THAT(state.shape, testing::ElementsAre(1));
  EXPECT_THAT(state.position[0], testing::Pointwise(testing::FloatNear(1e-6F), {1.0F, 2.0F, 3.0F}));
  EXPECT_THAT(state.orientation[0], testing::ElementsAre(0, 0, 1, 0));
  EXPECT_THAT(state.velocity[0], testing::ElementsAre(4, 5, 6));
  EXPECT_THAT(state.angular_velocity[0], testing::ElementsAre(7, 8, 9));
}

TEST(World, StepsWithNoBodiesOrNoneThatMove) {
  Scene scene;
  for (std::size_t bodies = 0; bodies < 3; ++bodies) {
    World world(scene, kOnCpu);
    world.step(3);
    EXPECT_EQ(world.steps_done(), 3);
    EXPECT_EQ(world.state().size(), bodies);
    EXPECT_TRUE(world.contacts().empty());
    scene.add(
        Body{.type = BodyType::kStatic, .shape = scene.add(bodies == 0 ? Shape::plane({0, 0, 1}) : Shape::sphere(1))});
  }
}

TEST(World, ContactsPointFromTheLowerIdWhicheverBodyIsSmaller) {
  World world(resting_scene(), kOnCpu);
  EXPECT_TRUE(world.contacts().empty());
  world.step(60);
  const std::vector<ContactPoint> points = world.contacts();
  ASSERT_EQ(points.size(), 5);
  EXPECT_EQ(std::pair(points[0].a, points[0].b), std::pair(0U, 1U));
  EXPECT_NEAR(points[0].position.x, 3, 1e-5);
  EXPECT_NEAR(points[0].normal.z, -1, 1e-6);
  EXPECT_NEAR(points[0].force.z, -2 * 9.81, 1e-2);
  EXPECT_EQ(std::pair(points[4].a, points[4].b), std::pair(1U, 2U));
  EXPECT_NEAR(points[4].normal.z, 1, 1e-6);
  EXPECT_NEAR(points[1].force.z + points[2].force.z + points[3].force.z + points[4].force.z, 3 * 9.81, 1e-2);
}

TEST(World, SummaryCountsPairsAndEnergy) {
  Scene scene = resting_scene();
  scene.bodies[0].velocity = {1, 0, 0};
  scene.bodies[0].angular_velocity = {0, 2, 0};
  World world(scene, kOnCpu);
  world.step(30);
  const Summary summary = world.summary();
  EXPECT_EQ(summary.contacts, 2);
  EXPECT_NEAR(summary.kinetic_energy, 0.7 * 2, 1e-3);
  EXPECT_NEAR(summary.potential_energy, 5 * 9.81 * 0.5, 1e-2);
  EXPECT_GT(summary.mean_overlap, 0);
  EXPECT_GE(summary.max_overlap, summary.mean_overlap);
  EXPECT_LT(summary.max_overlap, 1e-4);
}

TEST(World, AutoSaysWhyItDidNotTakeCudaAndCudaNeverFallsBack) {
  const DeviceInfo cuda = devices().front();
  ASSERT_EQ(cuda.backend, Backend::kCuda);
  EXPECT_THAT(World(resting_scene()).info().fallback_reason, testing::HasSubstr("too small"));
  Scene chain;
  chain.fills.push_back({.shapes = {chain.add(Shape::sphere(0.1))},
                         .count = {1000, 1, 1},
                         .spacing = {1, 1, 1},
                         .joints = GridJoints{.type = JointType::kBall}});
  EXPECT_THAT(World(chain).info().fallback_reason, testing::HasSubstr("one mechanism"));
  Scene pile = test::falling_pile(Shape::box({0.5, 0.5, 0.5}), 16, 4);
  const World world(pile);
  pile.fills.front().body.material = pile.add(Material{.restitution = 0.3});
  EXPECT_THAT(World(pile).info().fallback_reason, testing::HasSubstr("too small"));
  EXPECT_EQ(world.info().backend, cuda.usable ? Backend::kCuda : Backend::kCpu);
  EXPECT_EQ(world.info().fallback_reason, cuda.usable ? "" : cuda.detail);
  if (!cuda.usable) {
    EXPECT_THAT([] { World(resting_scene(), {.backend = Backend::kCuda}); },
                testing::ThrowsMessage<RunError>(testing::HasSubstr(cuda.detail)));
  }
}

TEST(World, RefusesOptionsThatItCannotHonour) {
  EXPECT_THROW(World(Scene{}, {.threads = 100000}), InputError);
  for (const std::uint32_t width : {2U, 3U, 32U}) EXPECT_THROW(World(Scene{}, {.simd_width = width}), InputError);
  EXPECT_THROW(World(Scene{}, {.initial_capacity = 0xFFFFFFFF}), InputError);
}

TEST(StateHash, SeesEveryBitOfEveryArray) {
  const State start = World(resting_scene(), kOnCpu).state();
  for (int array = 0; array < 4; ++array) {
    State changed = start;
    std::array<float*, 4> zeros{changed.position[2].data(), &changed.orientation[1][2], &changed.velocity[0][1],
                                &changed.angular_velocity[2][2]};
    *zeros.at(array) = -0.0F;
    EXPECT_NE(state_hash(changed), state_hash(start)) << array;
  }
}

}  // namespace
}  // namespace scree

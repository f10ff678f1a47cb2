#include <gmock/gmock.h>

#include "scree/error.h"
#include "scree/world.h"
#include "tests/sim/on_cpu.h"

namespace scree {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

Scene crowd(std::uint32_t bodies) {
  Scene scene;
  scene.add(Body{.shape = scene.add(Shape::sphere(0.5)), .position = {50, 0, 0}});
  for (std::uint32_t i = 0; i < bodies; ++i) scene.add(Body{});
  return scene;
}

TEST(Limits, FiveThousandBodiesAtOnePointAreRefusedInBoundedMemory) {
  World world(crowd(5000), kOnCpu);
  EXPECT_THAT([&] { world.step(); }, ThrowsMessage<RunError>(AllOf(HasSubstr("step 1:"), HasSubstr("around body 1;"),
                                                                   HasSubstr("settings.max_pairs"))));
  EXPECT_EQ(world.steps_done(), 0);
  EXPECT_LT(world.profile().memory_bytes, 20 << 20);
}

TEST(Limits, ExactlyTheAllowedNumberOfPairsIsSolved) {
  Scene scene = crowd(100);
  scene.settings.max_pairs = 4950;
  World world(scene, kOnCpu);
  world.step();
  EXPECT_EQ(world.contacts().size(), 4950);
  scene.settings.max_pairs = 4949;
  EXPECT_THROW(World(scene, kOnCpu).step(), RunError);
}

TEST(Limits, ANonFiniteStateNamesTheBodyAndStepAndKeepsTheLastGoodOne) {
  Scene scene = crowd(1);
  scene.settings.dt = 1;
  scene.add(Body{.name = "rocket", .position = {0, 9, 0}, .velocity = {0, 1e38, 0}});
  World world(scene, kOnCpu);
  EXPECT_THAT([&] { world.step(10); },
              ThrowsMessage<RunError>(AllOf(HasSubstr("step 4:"), HasSubstr("body 2 (\"rocket\")"))));
  EXPECT_EQ(world.steps_done(), 3);

  World unbroken(scene, kOnCpu);
  unbroken.step(3);
  EXPECT_EQ(state_hash(world.state()), state_hash(unbroken.state()));
  EXPECT_THROW(world.step(), RunError);
}

// With lengths and gravity scaled alike, a scene takes the same time.
TEST(Limits, APileSettlesAlikeFromATenthOfAMillimetreToAKilometre) {
  const auto settled_height = [](double size) {
    Scene scene;
    scene.settings.gravity = {0, 0, -9.81 * size};
    scene.add(Body{.type = BodyType::kStatic, .shape = scene.add(Shape::plane({0, 0, 1}))});
    const double half = size / 2;
    const std::vector<Vec3> corners{
        {-size, -size, 0}, {size, -size, 0}, {size, size, 0}, {-size, size, 0}, {0, 0, size}};
    scene.add(Body{.shape = scene.add(Shape::box({2 * size, 2 * size, half})), .position = {0, 0, 0.6 * size}});
    scene.add(Body{.shape = scene.add(Shape::cylinder(1.5 * size, half)), .position = {0, 0, 1.7 * size}});
    scene.add(Body{.shape = scene.add(Shape::hull(corners)), .position = {0, 0, 2.3 * size}});
    World world(scene, kOnCpu);
    world.step(90);
    return world.state().position[3][2] / size;
  };
  for (const double size : {1e-4, 1.0, 1e3}) EXPECT_NEAR(settled_height(size), 2, 1e-3) << size;
}

}  // namespace
}  // namespace scree

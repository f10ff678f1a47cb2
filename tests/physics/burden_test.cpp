// Heavy loads on light bodies.
#include <algorithm>
#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

TEST_P(Kernels, SmallCubesBearAThousandTimesTheirMass) {
  for (const int layers : {1, 3}) {
    Scene scene = ground_scene();
    for (int i = 0; i < layers; ++i) add(scene, cube(0.05), {.position = {0, 0, 0.05 + 0.1 * i}});
    const std::uint32_t load = add(scene, cube(0.5), {.position = {0, 0, 0.5 + 0.1 * layers}});
    for (const Motion& motion : track(scene, load, 60))
      ASSERT_NEAR(motion.position.z, 0.5 + 0.1 * layers, 3e-3 * layers);
  }
}

TEST_P(Kernels, AHeavyBoxLandsDeadOnALoosePlate) {
  for (const double mass : {10.0, 50.0, 1000.0}) {
    Scene scene = ground_scene();
    add(scene, Shape::box({0.2, 0.2, 0.01}), {.position = {0, 0, 0.01}, .mass = 1});
    add(scene, cube(0.2), {.position = {0, 0, 0.72}, .mass = mass});
    for (const Motion& motion : track(scene, 2, 40)) {
      ASSERT_LT(motion.velocity.z, 0.1) << mass;
      ASSERT_GT(motion.position.z, 0.218) << mass;
    }
  }
}

TEST_P(Kernels, AHeavyLoadStandsStillOnAStackAndRollsOnRollers) {
  for (const double mass : {30.0, 1000.0}) {
    Scene stack = ground_scene();
    for (int i = 0; i < 4; ++i)
      add(stack, Shape::box({0.1, 0.1, 0.05}), {.position = {0, 0, 0.05 + 0.1 * i}, .mass = 1});
    add(stack, cube(0.2), {.position = {0.03, 0, 0.6}, .mass = mass});
    EXPECT_LT(distance(after(stack, 180).back().position, dvec3(0.03, 0, 0.6)), 5e-4) << mass;

    Scene rollers = ground_scene();
    for (const double x : {-0.5, 0.0, 0.5}) {
      add(rollers, Shape::cylinder(0.05, 0.4),
          {.position = {x, 0, 0.05},
           .orientation = turn({1, 0, 0}, kPi / 2),
           .velocity = {0.1, 0, 0},
           .angular_velocity = {0, 2, 0},
           .mass = 1});
    }
    add(rollers, Shape::box({1, 0.3, 0.1}), {.position = {0, 0, 0.2}, .velocity = {0.2, 0, 0}, .mass = 3 * mass});
    EXPECT_NEAR(after(rollers, 180).back().velocity.x, 0.2, 3e-3) << mass;
  }
}

TEST_P(Kernels, ACrateStaysWhereItIsOnManySmallBalls) {
  Scene scene = ground_scene();
  add(scene, Shape::box({0.5, 0.5, 0.25}), {.position = {0, 0, 0.29}, .mass = 300});
  for (const double x : {-0.2, 0.0, 0.2, 0.4}) {
    for (const double y : {-0.4, -0.1, 0.1, 0.4}) add(scene, Shape::sphere(0.02), {.position = {x, y, 0.02}});
  }
  EXPECT_LT(distance(after(scene, 30)[1].position, dvec3(0, 0, 0.29)), 3e-4);
}

TEST_P(Kernels, AJointedRamDoesNotPressAPlateIntoTheFloor) {
  Scene scene = ground_scene();
  add(scene, Shape::box({0.1, 0.1, 0.025}), {.position = {0, 0, 0.025}, .mass = 0.5});
  add(scene, cube(0.1), {.position = {0, 0, 0.15}, .mass = 1000});
  scene.add(Joint{.type = JointType::kSlider, .a = 2, .axis = Vec3{0, 0, 1}});
  for (const Motion& motion : track(scene, 2, 60)) ASSERT_NEAR(motion.position.z, 0.15, 3e-4);
}

TEST_P(Kernels, RandomHeavyBodiesThatFallOnLightOnesGainNoEnergy) {
  for (const std::uint64_t seed : random_seeds(40)) {
    Random random(seed);
    const auto shape = [&](double size) {
      return random.shape(kConvexTypes.at(static_cast<std::size_t>(random.uniform(0, 5))), 0.5 * size, size);
    };
    const Material material{.friction = random.uniform(0, 1),
                            .restitution = seed % 2 == 0 ? 0 : random.uniform(0, 0.9)};
    Scene scene = ground_scene();
    add(scene, shape(0.06), {.position = {0, 0, 0.15}, .orientation = quat(random.rotation()), .mass = 1}, material);
    add(scene, shape(0.15),
        {.position = {random.uniform(0, 0.08), 0, random.uniform(1, 3)},
         .orientation = quat(random.rotation()),
         .mass = std::pow(10, random.uniform(2, 4))},
        material);
    if (seed % 3 == 0) scene.add(Joint{.type = JointType::kSlider, .a = 2, .axis = Vec3{0, 0, 1}});
    World world = start(scene);
    const double first = total_energy(world);
    for (double least = first; world.steps_done() < 70; least = std::min(total_energy(world), least)) {
      world.step();
      ASSERT_LT(total_energy(world), least + 0.02 * first) << "seed " << seed << ", step " << world.steps_done();
    }
  }
}

TEST_P(Kernels, AChainOfLooseLinksHangsStillUnderALoad) {
  Scene scene = empty_scene();
  const std::uint32_t side = scene.add(Shape::capsule(0.004, 0.02));
  const std::uint32_t end = scene.add(Shape::capsule(0.004, 0.011));
  const Quat across = turn({0, 1, 0}, kPi / 2);
  const Shape link = Shape::compound(
      {{side, {0.011, 0, 0}}, {side, {-0.011, 0, 0}}, {end, {0, 0, 0.02}, across}, {end, {0, 0, -0.02}, across}});
  for (int i = 0; i < 6; ++i) {
    add(scene, link,
        {.type = i > 0 ? BodyType::kDynamic : BodyType::kStatic,
         .position = {0, 0, -0.032 * i},
         .orientation = turn({0, 0, 1}, i % 2 * kPi / 2),
         .mass = i < 5 ? 0.04 : 4});
  }
  const Frame last = after(scene, 90);
  EXPECT_LT(distance(last.back().position, dvec3(0, 0, -0.16)), 5e-4);
  EXPECT_LT(fastest(last), 0.01);
}

TEST_P(Kernels, APlateBetweenTwoBallsOrRollersLiesStill) {
  for (const Shape& shape : {Shape::sphere(0.08), Shape::cylinder(0.08, 0.08)}) {
    Scene scene = empty_scene();
    const Quat lying = turn({1, 0, 0}, kPi / 2);
    const Material stone{.density = 2500};
    add(scene, shape, {.orientation = lying, .lock_position = {true, true, true}}, stone);
    add(scene, shape, {.position = {0, 0, 0.172}, .orientation = lying, .lock_position = {true, true, false}}, stone);
    add(scene, Shape::box({0.04, 0.032, 0.006}),
        {.position = {0, 0, 0.086}, .angular_velocity = {0, 0.05, 0}, .lock_position = {true, true, false}});
    const Frame end = after(scene, 180);
    EXPECT_LT(length(end[2].spin), 0.05) << type_name(shape.type);
    EXPECT_NEAR(end[1].position.z, 0.172, 1e-4) << type_name(shape.type);
  }
}

TEST_P(Kernels, AThinPlateInAChainOfForcesIsNotCrushed) {
  Scene scene = ground_scene();
  add(scene, Shape::box({0.05, 0.05, 0.006}), {.position = {0, 0, 0.006}, .mass = 0.1});
  const std::uint32_t block = add(scene, cube(0.1), {.position = {0, 0, 0.112}, .mass = 3});
  // They give the block many contacts.
  for (const dvec3 side : {dvec3(1, 0, 0), {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}})
    add(scene, cube(0.05), {.type = BodyType::kStatic, .position = vec(0.151 * side + dvec3(0, 0, 0.112))});
  World world = start(scene);
  for (int step = 0; step < 90; ++step) {
    world.apply_force(block, {0, 0, -25.0 * std::min(step, 60)});
    world.step();
  }
  EXPECT_NEAR(frame_of(world)[block].position.z, 0.112, 1e-3);
}

}  // namespace
}  // namespace scree::test

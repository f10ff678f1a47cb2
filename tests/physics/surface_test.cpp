#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

TEST_P(Kernels, RollingResistanceSlowsABallAndACylinderAsTheorySays) {
  const Material rough{.friction = 1, .rolling_resistance = 0.1};
  for (const auto& [shape, inertia] : {std::pair{Shape::sphere(0.2), 0.4}, std::pair{Shape::cylinder(0.2, 0.3), 0.5}}) {
    Scene scene = ground_scene(rough);
    add(scene, shape,
        {.position = {0, 0, 0.2},
         .orientation = turn({1, 0, 0}, kPi / 2),
         .velocity = {2, 0, 0},
         .angular_velocity = {0, 10, 0}},
        rough);
    const Motion end = after(scene, 240)[1];
    EXPECT_NEAR(end.position.x, 2 * 2 / (2 * 0.1 * kG / (1 + inertia)), 0.03);
    EXPECT_LT(length(end.velocity), 1e-4);
  }
}

TEST_P(Kernels, RollingResistanceHoldsABallOnASlopeUpToItsAngle) {
  const Material rough{.friction = 1, .rolling_resistance = 0.2};
  for (const double slope : {0.19, 0.21}) {
    Scene scene = slope_scene(glm::degrees(std::atan(slope)), rough);
    add(scene, Shape::sphere(0.2), {.position = {0, 0, 0.2}}, rough);
    const double expected = std::max(slope - 0.2, 0.0) * kG * std::cos(std::atan(slope)) / 1.4 * 3;
    EXPECT_NEAR(after(scene, 180)[1].velocity.x, expected, 0.01) << slope;
  }
}

TEST_P(Kernels, SpinningResistanceStopsATop) {
  Scene scene = ground_scene();
  add(scene, Shape::sphere(0.2), {.position = {0, 0, 0.2}, .angular_velocity = {0, 0, 10}},
      {.spinning_resistance = 0.05});
  EXPECT_NEAR(after(scene, 60)[1].spin.z, 10 - 0.05 * kG / (0.4 * 0.2), 0.05);
  EXPECT_NEAR(after(scene, 120)[1].spin.z, 0, 1e-5);
}

TEST_P(Kernels, CohesionHoldsABallToACeilingUpToThePullOffForce) {
  for (const double share : {0.95, 1.05}) {
    const Material sticky{.cohesion = 2 * kG / share / (3 * kPi * 0.1)};
    Scene scene = ground_scene(sticky);
    scene.settings.gravity = {0, 0, kG};
    add(scene, Shape::sphere(0.1), {.position = {0, 0, 0.1}, .mass = 2}, sticky);
    World world = start(scene);
    world.step(60);
    const double height = frame_of(world)[1].position.z;
    EXPECT_TRUE(share < 1 ? std::abs(height - 0.1) < 1e-4 : height > 1) << share << ": " << height;
    if (share > 1) continue;
    EXPECT_NEAR(world.contacts().at(0).force.z, -2 * kG, 0.01);
  }
}

TEST_P(Kernels, AConveyorCarriesItsLoadAndStaysWhereItIs) {
  for (const Shape& belt : {Shape::plane({0, 0, 1}), terrain(5, 10)}) {
    Scene scene = empty_scene();
    scene.settings.sleep = true;
    add(scene, belt,
        {.type = BodyType::kStatic, .orientation = turn({0, 0, 1}, kPi / 2), .surface_velocity = {1, 0, 0}});
    add(scene, cube(0.25), {.position = {0, 0, 0.25}});
    const Frame end = after(scene, 120);
    EXPECT_EQ(end[0].position, dvec3(0));
    EXPECT_LT(distance(end[1].velocity, dvec3(0, 1, 0)), 1e-3);
    EXPECT_NEAR(end[1].position.y, 2 - 1 / kG, 0.012);
  }
}

TEST_P(Physics, ContactForcesAddUpToTheChangeOfMomentum) {
  Scene scene = ground_scene({.restitution = 0.6});
  add(scene, cube(0.2), {.position = {0, 0, 1}, .orientation = turn({1, 2, 3}, 1), .velocity = {3, 0, 0}, .mass = 2});
  World world = start(scene);
  dvec3 impulse(0);
  for (int step = 0; step < 90; ++step) {
    world.step();
    for (const ContactPoint& point : world.contacts()) impulse += from(point.force) / 60.0;
  }
  EXPECT_LT(distance(impulse, 2.0 * (frame_of(world)[1].velocity - dvec3(3, 0, -1.5 * kG))), 2e-3);
}

}  // namespace
}  // namespace scree::test

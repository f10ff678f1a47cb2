#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

// At x = 0: a box 1 cm thick, and a mesh.
std::vector<std::pair<Shape, Quat>> thin_walls() {
  return {{Shape::box({0.005, 4, 4}), {}}, {terrain(4, 8), turn({0, 1, 0}, kPi / 2)}};
}

Scene wall_scene(const std::pair<Shape, Quat>& wall) {
  Scene scene = empty_scene({});
  add(scene, wall.first, {.type = BodyType::kStatic, .orientation = wall.second});
  return scene;
}

double furthest_x(const Scene& scene, std::uint32_t body, int steps = 20) {
  double furthest = -1e9;
  for (const Motion& motion : OnBackend::track(scene, body, steps)) furthest = std::max(furthest, motion.position.x);
  return furthest;
}

// Nor does any overlap pass a third of its size.
TEST_P(Kernels, ARestingBodyIsNotStruckThroughAThinWall) {
  for (const auto& wall : thin_walls()) {
    for (const Shape& shape : {Shape::sphere(0.05), cube(0.05)}) {
      for (const double mass : {1, 20, 1000}) {
        for (const double gap : {0.06, 0.2, 0.5}) {
          Scene scene = wall_scene(wall);
          add(scene, shape, {.position = {-gap, 0.1, 0.2}, .mass = 1});
          add(scene, shape, {.position = {-gap - 0.3, 0.1, 0.2}, .velocity = {100, 0, 0}, .mass = mass});
          SCOPED_TRACE(testing::Message()
                       << wall.first.triangles.size() << " " << shape.radius << " " << mass << " " << gap);
          EXPECT_LT(furthest_x(scene, 1), -0.015);
          EXPECT_LT(furthest_x(scene, 2), -0.075);
        }
      }
    }
  }
}

TEST_P(Kernels, WithoutContinuousCollisionItIs) {
  Scene scene = wall_scene(thin_walls()[0]);
  add(scene, Shape::sphere(0.05), {.position = {-0.2, 0, 0}});
  add(scene, Shape::sphere(0.05), {.position = {-0.5, 0, 0}, .velocity = {100, 0, 0}});
  World world = start(scene);
  world.step();
  EXPECT_GT(world.profile().steps_redone, 0);
  scene.settings.continuous = false;
  EXPECT_GT(after(scene, 1)[1].position.x, 0);
}

TEST_P(Kernels, AStruckBodyPassesOnTheBlowWithinTheStep) {
  Scene scene = empty_scene({});
  add(scene, Shape::sphere(0.05), {.velocity = {120, 0, 0}});
  for (const double x : {0.2, 0.45, 2.3}) add(scene, Shape::sphere(0.05), {.position = {x, 0, 0}});
  World world = start(scene);
  for (int step = 0; step < 10; ++step) {
    world.step();
    const Frame frame = frame_of(world);
    for (std::size_t i = 1; i < frame.size(); ++i)
      ASSERT_GT(frame[i].position.x - frame[i - 1].position.x, 0.05) << step;
  }
}

TEST_P(Kernels, ARicochetDoesNotCarryABodyThroughASecondWall) {
  for (const auto& wall : thin_walls()) {
    Scene scene = wall_scene(wall);
    add(scene, Shape::plane({1, 0, 1}), {.type = BodyType::kStatic, .position = {-0.5, 0, 0}}, {.friction = 0});
    add(scene, Shape::sphere(0.05), {.position = {-0.4, 0, 0.3}, .velocity = {0, 0, -150}});
    EXPECT_LT(furthest_x(scene, 2), -0.02);
  }
}

// 2 m long, along x, and turning 3.3 rad in a step.
Scene rod_scene(BodyType type) {
  Scene scene = empty_scene({});
  add(scene, Shape::box({1, 0.02, 0.02}), {.type = type, .angular_velocity = {0, 0, 200}, .mass = 10});
  return scene;
}

TEST_P(Kernels, AFastSpinningRodStrikesABallWhereverItLiesInItsSweep) {
  for (const BodyType type : {BodyType::kDynamic, BodyType::kKinematic}) {
    for (const double angle : {0.2, 0.9, 1.6, 2.8}) {
      Scene scene = rod_scene(type);
      const dvec3 spoke(std::cos(angle), std::sin(angle), 0);
      add(scene, Shape::sphere(0.03), {.position = vec(0.8 * spoke), .mass = 0.01});
      const dvec3 velocity = after(scene, 2)[1].velocity;
      EXPECT_NEAR(dot(velocity, cross(dvec3(0, 0, 1), spoke)), 160, 25) << angle << " " << static_cast<int>(type);
    }
  }
}

TEST_P(Kernels, AFastSpinningRodMissesWhatItJustClears) {
  Scene scene = rod_scene(BodyType::kDynamic);
  add(scene, Shape::sphere(0.1), {.position = {0, 1.12, 0}});
  add(scene, Shape::sphere(0.1), {.position = {0.3, 0.4, 0.14}});
  add(scene, Shape::plane({1, 0, 0}), {.type = BodyType::kStatic, .position = {-1.02, 0, 0}});
  const Frame end = after(scene, 30);
  EXPECT_NEAR(end[0].spin.z, 200, 0.01);
  EXPECT_LT(fastest(end), 1e-3);
  EXPECT_LT(angle_between(end[0].orientation, angleAxis(100.0, dvec3(0, 0, 1))), 0.05);
}

TEST_P(Kernels, AFastSpinningRodDoesNotCutIntoAThinWall) {
  for (const auto& wall : thin_walls()) {
    Scene scene = wall_scene(wall);
    add(scene, Shape::capsule(0.02, 0.5),
        {.position = {-0.9, 0, 0}, .velocity = {8, 0, 0}, .angular_velocity = {0, 200, 0}});
    World world = start(scene);
    const double energy = total_energy(world);
    for (int step = 0; step < 30; ++step) {
      world.step();
      const Motion rod = frame_of(world)[1];
      ASSERT_LT(rod.position.x + std::abs((rod.orientation * dvec3(0, 0, 0.5)).x), 0) << step;
    }
    EXPECT_LT(frame_of(world)[1].velocity.x, 0);
    EXPECT_LT(total_energy(world), energy);
  }
}

}  // namespace
}  // namespace scree::test

// Impacts on several contacts, through touching bodies and joints, and with no restitution.
#include <algorithm>
#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

const Material kElastic{.friction = 0, .restitution = 1};

Shape on_feet(Scene& scene, const std::vector<Vec3>& places) {
  Shape shape = Shape::compound({});
  const std::uint32_t foot = scene.add(Shape::sphere(0.1));
  for (const Vec3& place : places) shape.parts.push_back({foot, place});
  return shape;
}

TEST_P(Kernels, ARowOfBallsPassesOnABlowAtAnySpeedAndGap) {
  for (const double speed : {0.02, 2.0, 40.0}) {
    for (const double gap : {0.0, 1e-3}) {
      Scene scene = ground_scene({.friction = 0});
      add(scene, Shape::sphere(0.03), {.position = {-0.06 - speed / 20, 0, 0.03}, .velocity = {speed, 0, 0}}, kElastic);
      for (int i = 0; i < 12; ++i) add(scene, Shape::sphere(0.03), {.position = {i * (0.06 + gap), 0, 0.03}}, kElastic);
      const Frame end = after(scene, 60);
      EXPECT_NEAR(end.back().velocity.x / speed, 1, 0.01) << speed << " " << gap;
      EXPECT_LT(fastest({end.begin(), end.end() - 1}), 0.01 * speed) << speed << " " << gap;
    }
  }
}

TEST_P(Kernels, ATableLeavesAllItsFeetWithItsRestitution) {
  for (const double restitution : {0.0, 0.3, 0.8}) {
    for (const double height : {0.2, 0.21, 0.23}) {
      Scene scene = ground_scene();
      scene.settings.gravity = {};
      add(scene, on_feet(scene, {{-0.3, -0.3, 0}, {0.3, -0.3, 0}, {-0.3, 0.3, 0}, {0.3, 0.3, 0}}),
          {.position = {0, 0, height}, .velocity = {0, 0, -5}}, {.restitution = restitution});
      const Motion end = after(scene, 6)[1];
      EXPECT_NEAR(end.velocity.z, 5 * restitution, 0.02);
      EXPECT_NEAR(end.position.z, 0.1 + restitution * (0.6 - height), 2e-3);
      EXPECT_LT(length(end.spin), 0.02);
    }
  }
}

TEST_P(Kernels, ABallLeavesARestingCrateAsItWouldTheFloor) {
  for (const double restitution : {0.0, 0.7}) {
    for (const double height : {0.6, 0.63, 0.66}) {
      Scene scene = ground_scene();
      add(scene, cube(0.2), {.position = {0, 0, 0.2}, .mass = 1});
      add(scene, Shape::sphere(0.1), {.position = {0, 0, height}, .velocity = {0, 0, -5}, .mass = 1},
          {.restitution = restitution});
      double rebound = 0;
      for (const Motion& motion : track(scene, 2, 5)) rebound = std::max(motion.velocity.z, rebound);
      EXPECT_NEAR(rebound, 5.2 * restitution, 0.2) << height;
    }
  }
}

TEST_P(Kernels, UnequalRestitutionsInAWedgeAddNoEnergy) {
  Scene scene = empty_scene({});
  add(scene, Shape::plane({1, 0, 0.3}), {.type = BodyType::kStatic}, kElastic);
  add(scene, Shape::plane({-1, 0, 0.3}), {.type = BodyType::kStatic}, {.friction = 0});
  add(scene, Shape::sphere(0.1), {.position = {0, 0, 0.5}, .velocity = {0, 0, -3}});
  for (const Motion& motion : track(scene, 2, 20)) ASSERT_LT(length(motion.velocity), 3.001);
}

TEST_P(Kernels, ABallOnARailHasAllOfItsBounce) {
  Scene scene = empty_scene({});
  add(scene, Shape::plane({-1, 0, 1}), {.type = BodyType::kStatic}, {.friction = 0, .restitution = 0.8});
  add(scene, Shape::sphere(0.1),
      {.position = {-0.5, 0, 0}, .velocity = {2, 0, 0}, .lock_position = {false, true, true}});
  EXPECT_NEAR(after(scene, 30)[1].velocity.x, -1.6, 2e-3);
}

TEST_P(Kernels, BouncesTakeNoTime) {
  Scene scene = empty_scene({});
  for (const double side : {-1, 1})
    add(scene, Shape::plane({side, 0, 0}), {.type = BodyType::kStatic, .position = {-0.55 * side, 0, 0}}, kElastic);
  add(scene, Shape::sphere(0.05), {.velocity = {20.1, 0, 0}}, kElastic);
  EXPECT_NEAR(after(scene, 60)[2].position.x, 0.1, 1e-4);
}

TEST_P(Kernels, AnElasticStackStaysAtRest) {
  Scene scene = ground_scene({.restitution = 1});
  for (int i = 0; i < 8; ++i) add(scene, cube(0.1), {.position = {0, 0, 0.1 + 0.2 * i}}, {.restitution = 1});
  EXPECT_LT(fastest(after(scene, 120)), 1e-3);
}

TEST_P(Kernels, CohesionTakesOnlyWhatRestitutionLosesOfItsWork) {
  // The pull gives a 2 mm grain 50 m/s² over 40 µm.
  const double cohesion = 50 * (4e3 / 3 * kPi * 8e-9) / (3 * kPi * 2e-3);
  for (const double restitution : {1.0, 0.5, 0.2}) {
    for (int phase = 0; phase < 6; ++phase) {
      Scene scene = ground_scene({.cohesion = cohesion});
      scene.settings.gravity = {};
      add(scene, Shape::sphere(2e-3), {.position = {0, 0, 6e-3 + phase * 5.5e-4}, .velocity = {0, 0, -0.2}},
          {.restitution = restitution, .cohesion = cohesion});
      const double left = restitution * restitution * (0.04 + 4e-3) - 4e-3;
      EXPECT_NEAR(after(scene, 6)[1].velocity.z, std::sqrt(std::max(left, 0.0)), 2e-3) << restitution << " " << phase;
    }
  }
}

TEST_P(Kernels, ACradleOnStringsOrHingesSwingsOnWithItsEnergy) {
  constexpr double kLength = 0.15;
  for (const JointType type : {JointType::kDistance, JointType::kHinge}) {
    Scene scene = empty_scene();
    for (std::uint32_t i = 0; i < 5; ++i) {
      const dvec3 pivot(0.025 * i, 0, kLength);
      const double angle = i == 0 ? 0.5 : 0;
      add(scene, Shape::sphere(0.0125), {.position = vec(pivot - kLength * dvec3(std::sin(angle), 0, std::cos(angle)))},
          kElastic);
      scene.joints.push_back(type == JointType::kHinge
                                 ? Joint{.type = type, .a = i, .anchor = vec(pivot), .axis = Vec3{0, 1, 0}}
                                 : Joint{.type = type, .a = i, .anchor_b = vec(pivot)});
    }
    World world = start(scene);
    const double first = total_energy(world);
    double farthest = 0;
    for (int step = 0; step < 300; ++step) {
      world.step();
      const Frame frame = frame_of(world);
      if (step >= 240) farthest = std::max(frame[4].position.x - 0.1, farthest);
      ASSERT_LT(std::abs(frame[2].position.x - 0.05), 2e-3) << step;
      ASSERT_LT(total_energy(world), 1.02 * first) << step;
    }
    EXPECT_NEAR(farthest, kLength * std::sin(0.5), 2e-3);
  }
}

TEST_P(Kernels, ABallMeetsAHingedBatAsThatThenFaces) {
  constexpr double kSpin = 10;
  for (const double mass : {0.9, 20.0}) {
    for (const double time : {0.02, 0.025, 0.03}) {
      const dquat facing = angleAxis(-kSpin * time, dvec3(0, 0, 1));
      Scene scene = empty_scene({});
      add(scene, Shape::box({0.4, 0.025, 0.025}),
          {.position = vec(facing * dvec3(0.4, 0, 0)),
           .orientation = quat(facing),
           .velocity = vec(facing * dvec3(0, 0.4 * kSpin, 0)),
           .angular_velocity = {0, 0, kSpin},
           .mass = mass},
          {.friction = 0});
      add(scene, Shape::sphere(0.036),
          {.position = {0.6, 0.061 + 30 * time, 0}, .velocity = {0, -30, 0}, .mass = 0.145}, {.restitution = 0.5});
      scene.joints.push_back({.type = JointType::kHinge, .a = 0, .anchor = Vec3{}, .axis = Vec3{0, 0, 1}});
      const double impulse = 1.5 * (30 + 0.6 * kSpin) / (1 / 0.145 + 0.36 / (mass * 0.64 / 3));
      const dvec3 velocity = after(scene, 4)[1].velocity;
      EXPECT_NEAR(velocity.y, impulse / 0.145 - 30, 0.15) << mass << " " << time;
      // Its face is known to a substep's turn.
      EXPECT_LT(std::abs(velocity.x), impulse / 0.145 * kSpin / 480) << mass << " " << time;
    }
  }
}

TEST_P(Kernels, ABallBouncesOnAStackOfBoardsAsOnOne) {
  for (const double mass : {0.6, 30.0}) {
    for (const int boards : {1, 2, 3}) {
      Scene scene = ground_scene();
      for (int i = 0; i < boards; ++i)
        add(scene, Shape::box({0.4, 0.1, 0.01}), {.position = {0, 0, 0.01 + 0.02 * i}, .mass = 1});
      const std::uint32_t ball =
          add(scene, Shape::sphere(0.1), {.position = {0, 0, 1.1 + 0.02 * boards}, .mass = mass}, {.restitution = 0.8});
      const std::vector<Motion> way = track(scene, ball, 60);
      double highest = 0;
      for (std::size_t step = 30; step < way.size(); ++step) highest = std::max(way[step].position.z, highest);
      EXPECT_NEAR(highest - (0.1 + 0.02 * boards), 0.64, 0.03) << mass << " " << boards;
    }
  }
}

}  // namespace
}  // namespace scree::test

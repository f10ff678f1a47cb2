#include "tests/physics/harness.h"

namespace scree::test {
namespace {

TEST_P(Physics, AThrownBodyFollowsItsParabola) {
  const dvec3 gravity(1, 0, -kG);
  const dvec3 launch(-2, 4, 12);
  Scene scene = empty_scene(vec(gravity));
  add(scene, Shape::capsule(0.1, 0.2), {.velocity = vec(launch), .angular_velocity = {3, 2, 1}});
  const Motion end = after(scene, 150)[0];
  // Semi-implicit Euler is ahead by g·t·h/2, which is 0.026 m at eight substeps.
  EXPECT_LT(distance(end.position, 2.5 * launch + 2.5 * 2.5 / 2 * gravity), 0.03);
  EXPECT_LT(distance(end.velocity, launch + 2.5 * gravity), 2e-3);
}

TEST_P(Physics, DampingIsExponentialAndABodyMayOverrideIt) {
  Scene scene = empty_scene({});
  scene.settings.linear_damping = 0.5;
  scene.settings.angular_damping = 1;
  add(scene, cube(0.5), {.velocity = {4, 0, 0}, .angular_velocity = {0, 0, 6}});
  add(scene, cube(0.5),
      {.position = {0, 5, 0},
       .velocity = {4, 0, 0},
       .angular_velocity = {0, 0, 6},
       .linear_damping = 0.0,
       .angular_damping = 0.25});
  add(scene, cube(0.5), {.type = BodyType::kKinematic, .position = {0, 10, 0}, .velocity = {4, 0, 0}});
  const Frame end = after(scene, 120);
  EXPECT_NEAR(end[0].velocity.x / (4 * std::exp(-1)), 1, 3e-3);
  EXPECT_NEAR(end[0].position.x / (8 * (1 - std::exp(-1))), 1, 3e-3);
  EXPECT_NEAR(end[0].spin.z / (6 * std::exp(-2)), 1, 3e-3);
  EXPECT_EQ(end[1].velocity.x, 4);
  EXPECT_NEAR(end[1].spin.z / (6 * std::exp(-0.5)), 1, 3e-3);
  EXPECT_EQ(end[2].velocity.x, 4);
}

TEST_P(Physics, ADampedFallReachesItsTerminalSpeed) {
  Scene scene = empty_scene();
  add(scene, Shape::sphere(0.5), {.linear_damping = 3.0});
  EXPECT_NEAR(after(scene, 240)[0].velocity.z, -kG / 3, 1e-3);
}

TEST_P(Physics, ASpinAboutTheMiddleAxisFlipsAndKeepsEnergyAndMomentum) {
  Scene scene = empty_scene({});
  add(scene, Shape::box({0.2, 0.3, 0.05}), {.angular_velocity = {12, 0.1, 0.2}, .mass = 3.0});
  const dvec3 inertia(0.0925, 0.0425, 0.13);
  const std::vector<Motion> path = track(scene, 0, 600);
  const dvec3 momentum = path[0].momentum(inertia);
  double least_spin = 0;
  for (const Motion& now : path) {
    ASSERT_LT(distance(now.momentum(inertia), momentum) / length(momentum), 2e-3);
    ASSERT_NEAR(dot(now.momentum(inertia), now.spin) / dot(momentum, path[0].spin), 1, 2e-3);
    least_spin = std::min(least_spin, now.local_spin().x);
  }
  EXPECT_LT(least_spin, -11.9);
}

TEST_P(Physics, AGivenInertiaSetsTheRateOfFreePrecession) {
  Scene scene = empty_scene({});
  add(scene, Shape::sphere(0.5), {.angular_velocity = {1, 0, 4}, .mass = 7.0, .inertia = Vec3{2, 2, 3}});
  // In the body, the spin circles the axis of symmetry at (3 - 2) / 2 · 4 rad/s.
  EXPECT_LT(distance(after(scene, 60)[0].local_spin(), {std::cos(2), std::sin(2), 4}), 2e-3);
}

TEST_P(Physics, AnOffCentreHullTurnsAboutItsCentreOfMass) {
  Scene scene = empty_scene({});
  add(scene, box_hull({0.2, 0.3, 0.4}, {2, 0, 0}),
      {.position = {1, 1, 1}, .velocity = {0, 0, 1}, .angular_velocity = {0, 0, kPi / 2}});
  const std::vector<Motion> path = track(scene, 0, 60);
  EXPECT_LT(distance(path[0].position, {1, 1, 1}), 1e-6);
  EXPECT_LT(distance(path[60].position, {3, -1, 2}), 1e-3);
  EXPECT_LT(distance(path[60].velocity, {0, 0, 1}), 1e-6);
}

TEST_P(Physics, AHullWithSkewPrincipalAxesTumblesAsTheSameBoxDoes) {
  const dquat skew = angleAxis(0.7, normalize(dvec3(1, 2, 3)));
  Shape hull = box_hull({0.2, 0.3, 0.5});
  for (Vec3& point : hull.points) point = vec(skew * from(point));
  Scene scene = empty_scene({});
  add(scene, hull, {.angular_velocity = {3, -2, 4}});
  add(scene, Shape::box({0.2, 0.3, 0.5}),
      {.position = {5, 0, 0}, .orientation = quat(skew), .angular_velocity = {3, -2, 4}});
  const Frame end = after(scene, 120);
  EXPECT_LT(angle_between(end[0].orientation * skew, end[1].orientation), 2e-3);
  EXPECT_LT(distance(end[0].spin, end[1].spin), 5e-3);
}

TEST_P(Physics, KinematicBodiesKeepTheirVelocitiesThroughAnything) {
  Scene scene = ground_scene();
  add(scene, cube(0.5),
      {.type = BodyType::kKinematic, .position = {0, 0, 1}, .velocity = {1, 0, -1}, .angular_velocity = {0.6, 0, 0.8}});
  const Frame end = after(scene, 120);
  EXPECT_EQ(end[0].position, dvec3(0));
  EXPECT_LT(distance(end[1].position, {2, 0, -1}), 1e-4);
  EXPECT_LT(angle_between(end[1].orientation, angleAxis(2.0, dvec3(0.6, 0, 0.8))), 1e-3);
}

}  // namespace
}  // namespace scree::test

#include <algorithm>
#include <span>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

double highest(std::span<const Motion> path) {
  double height = path.front().position.z;
  for (const Motion& now : path) height = std::max(height, now.position.z);
  return height;
}

TEST_P(Physics, ABallReboundsByTheLargerRestitution) {
  for (const auto& [of_ground, of_ball] : {std::pair{0.4, 0.4}, {0.9, 0.2}, {0.0, 0.7}}) {
    Scene scene = ground_scene({.restitution = of_ground});
    const auto ball = add(scene, Shape::sphere(0.2), {.position = {0, 0, 3.2}}, {.restitution = of_ball});
    const std::vector<Motion> path = track(scene, ball, 120);
    const double e = std::max(of_ground, of_ball);
    // It lands in step 47.
    EXPECT_NEAR((highest(std::span(path).subspan(48)) - 0.2) / (3 * e * e), 1, 0.02) << e;
  }
}

TEST_P(Physics, AnElasticBallNeitherGainsNorLosesHeight) {
  Scene scene = ground_scene();
  const auto ball = add(scene, Shape::sphere(0.15), {.position = {0, 0, 0.95}}, {.restitution = 1});
  const std::vector<Motion> path = track(scene, ball, 1200);
  EXPECT_LT(highest(path), 0.95 + 0.015);
  EXPECT_GT(highest(std::span(path).last(60)), 0.95 - 0.1);
}

TEST_P(Physics, ImpactsBelowTheThresholdDoNotBounce) {
  for (const double speed : {0.9, 1.1}) {
    Scene scene = ground_scene({.restitution = 1});
    scene.settings.gravity = {};
    scene.settings.bounce_threshold = 1;
    const auto ball = add(scene, Shape::sphere(0.5), {.position = {0, 0, 0.7}, .velocity = {0, 0, -speed}});
    EXPECT_NEAR(after(scene, 30)[ball].velocity.z, speed > 1 ? speed : 0, 0.01);
  }
}

TEST_P(Physics, ABoxThatLandsFlatReboundsFlat) {
  Scene scene = ground_scene({.restitution = 0.6});
  scene.settings.gravity = {};
  const auto box = add(scene, Shape::box({0.5, 0.4, 0.3}), {.position = {0, 0, 0.72}, .velocity = {0, 0, -3}});
  const Motion end = after(scene, 20)[box];
  EXPECT_LT(distance(end.velocity, {0, 0, 1.8}), 0.02);
  EXPECT_LT(length(end.spin), 0.05);
}

TEST_P(Physics, AHeadOnImpactFollowsTheMasses) {
  Scene scene = empty_scene({});
  // 2 kg, given, against 8 kg from the density.
  add(scene, Shape::sphere(0.3), {.position = {0, -1, 0}, .velocity = {0, 3, 0}, .mass = 2.0}, {.restitution = 0.6});
  add(scene, cube(0.5), {.position = {0, 1, 0}, .velocity = {0, -2, 0}}, {.density = 8});
  const Frame end = after(scene, 40);
  EXPECT_LT(distance(end[0].velocity, {0, -3.4, 0}), 5e-3);
  EXPECT_LT(distance(end[1].velocity, {0, -0.4, 0}), 5e-3);
}

TEST_P(Physics, AnOffCentreBlowFollowsTheGivenInertia) {
  Scene scene = empty_scene({});
  scene.settings.dt = 1e-3;
  add(scene, Shape::box({0.2, 1, 0.2}), {.mass = 4.0, .inertia = Vec3{1, 1, 0.5}}, {.friction = 0, .restitution = 0.5});
  add(scene, Shape::sphere(0.1), {.position = {-0.351, 0.5, 0}, .velocity = {2, 0, 0}, .mass = 1.0});
  const double impulse = 1.5 * 2 / (1 + 1 / 4.0 + 0.5 * 0.5 / 0.5);
  const Frame end = after(scene, 40);
  EXPECT_NEAR(end[0].velocity.x, impulse / 4, 5e-3);
  EXPECT_NEAR(end[0].spin.z, -0.5 * impulse / 0.5, 5e-3);
  EXPECT_NEAR(end[1].velocity.x, 2 - impulse, 5e-3);
}

TEST_P(Physics, AnObliqueBounceSkidsOrGrips) {
  for (const double friction : {0.0, 0.1, 0.9}) {
    Scene scene = ground_scene({.friction = friction, .restitution = 0.7});
    scene.settings.gravity = {};
    const auto ball =
        add(scene, Shape::sphere(0.25), {.position = {0, 0, 0.6}, .velocity = {5, 0, -4}}, {.friction = friction});
    // Friction takes its full share of the normal impulse, or as much as brings the ball to roll.
    const double slowed = std::min(friction * 1.7 * 4, 5 * 2 / 7.0);
    const Motion end = after(scene, 20)[ball];
    EXPECT_LT(distance(end.velocity, {5 - slowed, 0, 0.7 * 4}), 0.02) << friction;
    EXPECT_NEAR(end.spin.y * 0.25, 2.5 * slowed, 0.05) << friction;
  }
}

TEST_P(Physics, AnImplodingCloudKeepsItsMomentaAndLosesEnergy) {
  Random random(7);
  Scene scene = empty_scene({});
  const double inertia = 0.3;
  for (int i = 0; i < 125; ++i) {
    const dvec3 place = 2.2 * dvec3(glm::ivec3(i % 5, i / 5 % 5, i / 25) - 2);
    add(scene, random.shape(kConvexTypes.at(static_cast<std::size_t>(i % 4)), 0.35, 0.5),
        {.position = vec(place),
         .orientation = quat(random.rotation()),
         .velocity = vec(random.in_cube(-1, 1) - place + cross(dvec3(0, 0, 0.3), place)),
         .mass = random.uniform(1, 6),
         .inertia = Vec3{inertia, inertia, inertia}});
  }
  struct Totals {
    double mass = 0;
    double energy = 0;
    dvec3 linear{};
    dvec3 angular{};
  };
  const auto totals_after = [&](std::uint64_t steps) {
    const Frame frame = after(scene, steps);
    Totals sum;
    for (std::size_t i = 0; i < frame.size(); ++i) {
      const double mass = scene.bodies[i].mass.value_or(0);
      sum.mass += mass;
      sum.energy +=
          (mass * dot(frame[i].velocity, frame[i].velocity) + inertia * dot(frame[i].spin, frame[i].spin)) / 2;
      sum.linear += mass * frame[i].velocity;
      sum.angular += mass * cross(frame[i].position, frame[i].velocity) + inertia * frame[i].spin;
    }
    return sum;
  };
  const Totals first = totals_after(0);
  const Totals last = totals_after(180);
  EXPECT_LT(distance(last.linear, first.linear) / first.mass, 2e-5);
  // Lever arms are frozen over a step, in which two bodies slide past each other by up to a tenth of their size.
  EXPECT_LT(distance(last.angular, first.angular) / length(first.angular), 0.02);
  EXPECT_LT(last.energy / first.energy, 0.4);
}

// The blow comes late in a step in which the rod turns by 0.2 rad, and sets it spinning fast about its own axis.
TEST_P(Physics, ARodStruckWhileTurningGainsNoEnergy) {
  Scene scene = ground_scene();
  add(scene, Shape::box({0.02, 0.02, 0.5}),
      {.position = {0, 0, 1.5},
       .orientation = {0.10501, 0.44306, -0.28103, -0.8448},
       .velocity = {1.8286, 1.1602, -0.8353},
       .angular_velocity = {8.1735, -7.2097, 7.6022}});
  World world = start(scene);
  const double at_start = total_energy(world);
  for (int i = 0; i < 30; ++i) {
    world.step();
    ASSERT_LT(total_energy(world), 1.001 * at_start) << i;
  }
}

TEST_P(Physics, FastBodiesDoNotPassThroughAThinWall) {
  for (const Shape& shape : {Shape::sphere(0.04), cube(0.04), Shape::capsule(0.04, 0.04), Shape::cylinder(0.04, 0.04),
                             box_hull({0.04, 0.04, 0.04})}) {
    Scene scene = empty_scene({});
    add(scene, Shape::box({3, 0.004, 3}), {.type = BodyType::kStatic});
    const auto bullet = add(scene, shape, {.position = {0.5, -4.7, 0.2}, .velocity = {0, 120, 0}});
    const std::vector<Motion> path = track(scene, bullet, 10);
    // It touches at -0.044.
    for (const Motion& now : path) EXPECT_LT(now.position.y, -0.034) << type_name(shape.type);
    EXPECT_GT(path[3].position.y, -0.5) << type_name(shape.type);
  }
}

TEST_P(Physics, FastBallsDoNotPassThroughEachOther) {
  Scene scene = empty_scene({});
  add(scene, Shape::sphere(0.04), {.position = {0, 0, -1.3}, .velocity = {0, 0, 70}});
  add(scene, Shape::sphere(0.04), {.position = {0, 0, 1.4}, .velocity = {0, 0, -50}});
  World world = start(scene);
  for (int i = 0; i < 10; ++i) {
    world.step();
    const Frame now = frame_of(world);
    EXPECT_GT(now[1].position.z - now[0].position.z, 0.072);
  }
}

TEST_P(Physics, AFastNearMissIsAMiss) {
  for (const Shape& shape : {Shape::sphere(0.4), cube(0.4), Shape::cylinder(0.4, 0.4)}) {
    for (const double behind : {-2.0, -2.15, -2.3}) {
      Scene scene = empty_scene({});
      add(scene, shape, {.type = BodyType::kStatic});
      const auto flier = add(scene, shape, {.position = {0.83, behind, 0}, .velocity = {0, 25, 0}});
      EXPECT_LT(distance(after(scene, 15)[flier].velocity, {0, 25, 0}), 0.05) << type_name(shape.type) << behind;
    }
  }
}

TEST_P(Physics, CoincidentBodiesPartWithoutGainingSpeed) {
  for (const Shape& shape : {Shape::sphere(0.4), cube(0.4), Shape::capsule(0.4, 0.3), Shape::cylinder(0.4, 0.5),
                             box_hull({0.4, 0.4, 0.4})}) {
    Scene scene = empty_scene({});
    add(scene, shape, {.position = {1, 2, 3}});
    add(scene, shape, {.position = {1, 2, 3}});
    const Frame end = after(scene, 120);
    EXPECT_NEAR(distance(end[0].position, end[1].position), 0.8, 0.015) << type_name(shape.type);
    EXPECT_LT(fastest(end), 0.02) << type_name(shape.type);
  }
}

TEST_P(Physics, ABuriedBoxRisesWithoutJumping) {
  Scene scene = ground_scene();
  const auto box = add(scene, cube(0.5), {.position = {0, 0, 0.1}});
  const std::vector<Motion> path = track(scene, box, 90);
  EXPECT_LT(highest(path), 0.505);
  EXPECT_LT(distance(path.back().position, {0, 0, 0.5}), 5e-3);
}

// One corner is often leaving the wall as the next strikes it.
TEST_P(Kernels, FastElasticPolyhedraKeepTheirEnergy) {
  const Shape tetrahedron = Shape::hull({{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}});
  for (const std::uint64_t seed : random_seeds(4)) {
    Random random(seed);
    for (const Shape& shape : {tetrahedron, Shape::box({1.7, 1, 0.3}), cube(1)}) {
      Scene scene = bin_scene(1, {.friction = 0});
      scene.settings.gravity = {};
      const dvec3 velocity = random.in_cube(6, 12) * dvec3(1, 1, 0);
      add(scene, shape,
          {.position = {0, 0, 1}, .orientation = quat(random.rotation()), .velocity = vec(velocity), .scale = 0.04},
          {.friction = 0, .restitution = 1});
      World world = start(scene);
      const double before = total_energy(world);
      world.step(240);
      EXPECT_NEAR(total_energy(world) / before, 1, 0.01) << seed << type_name(shape.type);
    }
  }
}

}  // namespace
}  // namespace scree::test

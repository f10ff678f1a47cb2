#include <cmath>

#include "tests/physics/harness.h"
#include "tests/support/closed_meshes.h"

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

// The blow on a corner sets each spinning, by a radian or more in that very step.
TEST_P(Kernels, NothingThatAThinFloorMeetsAtSpeedEndsUnderIt) {
  Random random(7);
  const std::vector<Shape> shapes{Shape::cylinder(0.05, 0.005), Shape::box({0.5, 0.05, 0.01}),
                                  Shape::capsule(0.03, 0.1), random.shape(ShapeType::kHull, 0.03, 0.07)};
  for (const Shape& floor : {terrain(30, 1), terrain(8, 80), Shape::box({30, 30, 0.002})}) {
    for (const auto& [speed, rise] : {std::pair{5.0, 0.0}, {14, 0}, {100, 0}, {0, 14}, {0, 100}}) {
      Scene scene = empty_scene();
      add(scene, floor,
          {.type = rise > 0 ? BodyType::kKinematic : BodyType::kStatic, .velocity = {0, 0, rise}, .mask = 2});
      Fill fill{.body = {.position = {-1, -1, 0.6}, .velocity = {0, 0, -speed}, .group = 2, .mask = 1},
                .count = {4, 4, 2},
                .spacing = {0.61, 0.53, 0.07},
                .random_rotation = true};
      for (const Shape& shape : shapes) fill.shapes.push_back(scene.add(shape));
      scene.fills.push_back(fill);
      World world = start(scene);
      for (int step = 0; step < 20; ++step) {
        world.step();
        const Frame frame = frame_of(world);
        for (const Motion& body : frame) {
          const bool over_the_floor = std::max(std::abs(body.position.x), std::abs(body.position.y)) < 7.5;
          ASSERT_TRUE(body.position.z >= frame[0].position.z || !over_the_floor)
              << floor.triangles.size() << " " << speed << " " << rise << " " << step;
        }
      }
    }
  }
}

TEST_P(Kernels, APlankThatASeamHasCutThroughComesOutOnTop) {
  Scene scene = empty_scene();
  add(scene, terrain(20, 1), {.type = BodyType::kStatic});
  add(scene, Shape::box({0.5, 0.05, 0.01}),
      {.position = {-2.663, -2.547, 2.87}, .orientation = {-0.766, 0.395, 0.096, -0.498}});
  EXPECT_NEAR(after(scene, 120)[1].position.z, 0.01, 1e-3);
}

TEST_P(Kernels, ASmallBallThatIsTurnedTwiceInAStepStaysAboveTheGround) {
  Scene scene = empty_scene();
  add(scene, Shape::heightfield({{0, 0, 0.2}, {0, 0, 0.2}, {0.2, 0.2, 0.4}}, {1, 1}),
      {.type = BodyType::kStatic, .mask = 2}, {.friction = 0});
  scene.fills.push_back({.body = {.position = {-0.1, -0.1, 0.005}, .velocity = {5, 5, 0}, .group = 2, .mask = 1},
                         .shapes = {scene.add(Shape::sphere(0.005))},
                         .count = {10, 10, 1},
                         .spacing = {0.009, 0.008, 0}});
  for (const Motion& ball : after(scene, 8)) {
    EXPECT_GE(ball.position.z, 0.2 * (std::max(ball.position.x, 0.0) + std::max(ball.position.y, 0.0)));
  }
}

TEST_P(Physics, BoxesWithParallelFacesMissWhatTheyJustClear) {
  const dquat turned = angleAxis(kPi / 4, dvec3(0, 0, 1));
  for (const double speed : {10, 100}) {
    Scene scene = empty_scene({});
    const dvec3 velocity = turned * dvec3(speed, 0, 0);
    add(scene, cube(0.5), {.type = BodyType::kStatic, .orientation = quat(turned)});
    add(scene, cube(0.05),
        {.position = vec(turned * dvec3(-1.13, 0.6, 0)), .orientation = quat(turned), .velocity = vec(velocity)});
    EXPECT_LT(distance(after(scene, 15)[1].velocity, velocity), 1e-4) << speed;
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
      // It is struck at 160 m/s. Sliding off the end with no friction, it would leave with 231 in that direction.
      const double along = dot(velocity, cross(dvec3(0, 0, 1), spoke));
      EXPECT_GT(along, 135) << angle << " " << static_cast<int>(type);
      EXPECT_LT(along, 231) << angle << " " << static_cast<int>(type);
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

// A closed cube 1 m wide, of six thin boxes or six squares.
Shape drum(Scene& scene, bool is_a_mesh) {
  if (is_a_mesh) return mesh_cube(0.5);
  Shape whole = Shape::compound({});
  for (int side = 0; side < 6; ++side) {
    const dvec3 axis = glm::dmat3(1)[side / 2];
    whole.parts.push_back({scene.add(Shape::box(vec(0.51 - 0.505 * axis))), vec(axis * (side % 2 - 0.5) * 1.01)});
  }
  return whole;
}

TEST_P(Kernels, ACrowdInAFastDrumDoesNotSinkIntoItsWalls) {
  for (const std::uint64_t seed : random_seeds(4)) {
    Random random(seed);
    Scene scene = empty_scene();
    add(scene, drum(scene, seed % 2 == 0),
        {.type = BodyType::kKinematic, .angular_velocity = vec(random.uniform(5, 7) * random.direction())});
    for (int cell = 0; cell < 64; ++cell) {
      const dvec3 place = 0.24 * (dvec3(glm::ivec3(cell % 4, cell / 4 % 4, cell / 16)) - 1.5);
      add(scene, random.shape(cell % 3 == 0 ? ShapeType::kSphere : ShapeType::kBox, 0.012, 0.065),
          {.position = vec(place), .orientation = quat(random.rotation())});
    }
    World world = start(scene);
    world.step(120);
    const Frame end = frame_of(world);
    for (const Motion& body : end)
      EXPECT_TRUE(all(lessThan(abs(conjugate(end[0].orientation) * body.position), dvec3(0.5)))) << seed;
    EXPECT_LT(world.summary().mean_overlap, 1e-3) << seed;
  }
}

}  // namespace
}  // namespace scree::test

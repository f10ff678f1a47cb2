#include "tests/physics/harness.h"

namespace scree::test {
namespace {

// Its origin is on the floor between its feet, and its top is at 1.1.
Shape table(Scene& scene) {
  const std::uint32_t leg = scene.add(Shape::box({0.05, 0.05, 0.5}));
  Shape shape = Shape::compound({{scene.add(Shape::box({1, 1, 0.05})), {0, 0, 1.05}}});
  for (const double x : {-0.9, 0.9}) {
    for (const double y : {-0.9, 0.9}) shape.parts.push_back({leg, {x, y, 0.5}});
  }
  return shape;
}

TEST_P(Kernels, TablesStackAndABallRollsUnderThem) {
  for (const Shape& floor : {Shape::plane({0, 0, 1}), terrain(6, 12)}) {
    Scene scene = empty_scene();
    add(scene, floor, {.type = BodyType::kStatic});
    add(scene, table(scene));
    add(scene, table(scene), {.position = {0, 0, 1.12}, .orientation = turn({0, 0, 1}, 0.3), .scale = 0.5});
    add(scene, Shape::sphere(0.3), {.position = {-2, 0, 0.3}, .velocity = {3, 0, 0}, .angular_velocity = {0, 10, 0}});
    const Frame end = after(scene, 90);
    EXPECT_LT(length(end[1].position), 2e-3);
    EXPECT_LT(distance(end[2].position, dvec3(0, 0, 1.1)), 4e-3);
    EXPECT_NEAR(end[3].position.x, 2.5, 0.01);
  }
}

TEST_P(Kernels, ACompoundOfTwoHalvesMovesAsTheWholeDoes) {
  const Body thrown{
      .position = {0, 0, 1}, .orientation = turn({1, 2, 0}, 0.5), .velocity = {1, 0, 0}, .angular_velocity = {1, 2, 3}};
  Scene whole = ground_scene();
  add(whole, Shape::box({0.4, 0.3, 0.2}), thrown);
  Scene halves = ground_scene();
  const std::uint32_t half = halves.add(Shape::box({0.3, 0.2, 0.2}));
  const Quat quarter = turn({0, 0, 1}, kPi / 2);
  add(halves, Shape::compound({{half, {-0.2, 0, 0}, quarter}, {half, {0.2, 0, 0}, quarter}}), thrown);
  const Motion expected = after(whole, 30)[1];
  const Motion found = after(halves, 30)[1];
  EXPECT_LT(distance(found.position, expected.position), 0.01);
  EXPECT_LT(angle_between(found.orientation, expected.orientation), 0.03);
}

TEST_P(Kernels, ClumpsThatCollideOffCentreKeepTheirMomenta) {
  Scene scene = empty_scene({});
  const std::uint32_t ball = scene.add(Shape::sphere(0.5));
  const Shape dumbbell = Shape::compound({{ball, {0, -0.6, 0}}, {ball, {0, 0.6, 0}}});
  add(scene, dumbbell, {.position = {-2, 0, 0}, .velocity = {3, 0, 0}, .mass = 2}, {.friction = 0});
  add(scene, dumbbell, {.position = {0, 1.2, 0}, .mass = 2});
  const Frame end = after(scene, 30);
  constexpr double kInertia = 2 * (0.4 * 0.25 + 0.36);
  double turning = 0;
  for (const Motion& body : end) turning += kInertia * body.spin.z + 2 * cross(body.position, body.velocity).z;
  EXPECT_NEAR(end[0].velocity.x + end[1].velocity.x, 3, 1e-5);
  EXPECT_NEAR(turning, 0, 0.02);
  EXPECT_NEAR(end[1].spin.z, 0.6 * 3 / (2 * (0.5 + 0.36 / kInertia)) / kInertia, 0.1);
}

}  // namespace
}  // namespace scree::test

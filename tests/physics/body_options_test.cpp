#include "tests/physics/harness.h"

namespace scree::test {
namespace {

Shape doubled(Shape shape) {
  shape.radius *= 2;
  shape.half_height *= 2;
  shape.half_extents = vec(2.0 * from(shape.half_extents));
  for (Vec3& point : shape.points) point = vec(2.0 * from(point));
  return shape;
}

TEST_P(Physics, AScaledBodyMovesAsOneOfThatSizeDoes) {
  Random random(3);
  for (const ShapeType type : kConvexTypes) {
    const Shape shape = random.shape(type, 0.1, 0.2);
    std::vector<Motion> ends;
    for (const double scale : {1, 2}) {
      Scene scene = ground_scene();
      add(scene, scale == 1 ? doubled(shape) : shape,
          {.position = {0, 0, 1.3}, .orientation = turn({1, 1, 0}, 1), .scale = scale});
      add(scene, cube(0.3), {.position = {0.1, 0, 0.3}});
      ends.push_back(after(scene, 35)[1]);
    }
    EXPECT_LT(distance(ends[0].position, ends[1].position), 1e-3) << static_cast<int>(type);
  }
}

TEST_P(Physics, BodiesCollideOnlyIfEachIsInTheOthersMask) {
  Scene scene = ground_scene();
  scene.bodies[0].mask = 0b011;
  add(scene, cube(0.5), {.position = {0, 0, 0.5}, .group = 0b010});
  add(scene, cube(0.5), {.position = {0, 0, 2}, .mask = 0b001});     // through the first, onto the ground
  add(scene, cube(0.5), {.position = {3, 0, 0.5}, .group = 0b100});  // through the ground
  const Frame end = after(scene, 60);
  EXPECT_NEAR(end[1].position.z, 0.5, 1e-3);
  EXPECT_NEAR(end[2].position.z, 0.5, 1e-3);
  EXPECT_LT(end[3].position.z, -4);
}

TEST_P(Kernels, LocksKeepAPileOfAnyShapesExactlyInItsPlane) {
  Random random(4);
  Scene scene = bin_scene(1);
  scene.settings.gravity.y = 3;
  Fill fill{
      .body = {.position = {-0.6, 0, 0.5}, .lock_position = {false, true, false}, .lock_rotation = {true, false, true}},
      .count = {3, 1, 5},
      .spacing = {0.6, 0, 0.7},
      .random_rotation = true};
  for (const ShapeType type : kConvexTypes) fill.shapes.push_back(scene.add(random.shape(type, 0.12, 0.18)));
  scene.fills.push_back(fill);
  World world = start(scene);
  const double energy = total_energy(world);
  world.step(40);
  double spin = 0;
  for (const Motion& body : frame_of(world)) {
    EXPECT_EQ(dvec3(body.velocity.y, body.spin.x, body.spin.z), dvec3(0));
    spin = std::max(spin, std::abs(body.spin.y));
  }
  EXPECT_GT(spin, 1);
  world.step(200);
  EXPECT_LT(total_energy(world), 0.4 * energy);
  EXPECT_LT(world.summary().max_overlap, 5e-3);
  const Frame end = frame_of(world);
  for (std::size_t i = 5; i < end.size(); ++i) EXPECT_NEAR(end[i].position.y, 0, 1e-6);
}

// Its inertia about the free axis is that of the tilted box, not the inverse of the inverse's entry.
TEST_P(Kernels, ABodyOnAnAxleTurnsWithItsInertiaAboutThatAxle) {
  Scene scene = empty_scene({});
  const Vec3 inertia{1, 2, 5};
  add(scene, Shape::sphere(1),
      {.orientation = turn({1, 0, 0}, kPi / 4),
       .mass = 1,
       .inertia = inertia,
       .lock_position = {true, true, true},
       .lock_rotation = {true, true, false}},
      {.friction = 10});
  add(scene, Shape::sphere(0.1),
      {.position = {1.11, 0, 0}, .velocity = {-2, 1, 0}, .mass = 1, .lock_rotation = {true, true, true}},
      {.friction = 10});
  const Frame end = after(scene, 2);
  EXPECT_EQ(end[0].position, dvec3(0));
  EXPECT_NEAR(end[0].spin.z, 1 / (1 + 3.5), 0.01);
}

}  // namespace
}  // namespace scree::test

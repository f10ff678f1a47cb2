#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

Material slick() { return {.friction = 0}; }

// Each rests with its centre 0.25 above a floor.
std::vector<Shape> resting_shapes() {
  std::vector<Vec3> corners;
  corners.reserve(8);
  for (int i = 0; i < 8; ++i) corners.push_back({i % 2 - 0.5, i / 2 % 2 * 0.6 - 0.3, i < 4 ? -0.25 : 0.25});
  return {Shape::sphere(0.25), cube(0.25), Shape::cylinder(0.4, 0.25), Shape::capsule(0.25, 1e-3),
          Shape::hull(corners)};
}

Scene mesh_scene(const Shape& mesh, const Material& material = {}) {
  Scene scene = empty_scene();
  add(scene, mesh, {.type = BodyType::kStatic}, material);
  return scene;
}

void expect_to_slide_smoothly(const Shape& floor, const Shape& shape) {
  const dvec3 velocity(4, 1.4, 0);
  Scene scene = mesh_scene(floor, slick());
  add(scene, shape, {.position = {-3, -1, 0.25}, .velocity = vec(velocity)}, slick());
  const std::vector<Motion> path = OnBackend::track(scene, 1, 80);
  double worst = 0;
  for (std::size_t i = 5; i < path.size(); ++i) worst = std::max(worst, length(path[i].velocity - velocity));
  EXPECT_LT(worst, 0.01) << "shape " << static_cast<int>(shape.type) << " on " << floor.triangles.size();
}

TEST_P(Physics, NothingBumpsOverTheSeamsOfACoarseOrAFineMesh) {
  for (const std::uint32_t cells : {3U, 40U}) {
    for (const Shape& shape : resting_shapes()) expect_to_slide_smoothly(terrain(5, cells), shape);
  }
}

TEST_P(Kernels, NorWhereTrianglesMeetInATAndShareNoEdge) {
  const Shape floor = Shape::mesh({{-9, 0, 0}, {0, -9, 0}, {0, 9, 0}, {0, -8, 0}, {0, 0.03, 0}, {0, 8, 0}, {9, 0, 0}},
                                  {{0, 1, 2}, {3, 6, 4}, {4, 6, 5}});
  for (const Shape& shape : resting_shapes()) expect_to_slide_smoothly(floor, shape);
}

TEST_P(Physics, BodiesLandAndRestOnEitherSideOfAMesh) {
  for (const double side : {1, -1}) {
    for (const Shape& shape : resting_shapes()) {
      Scene scene = mesh_scene(terrain(2, 10));
      scene.settings.gravity.z *= side;
      add(scene, shape, {.position = {0, 0, side}});  // over a vertex
      const Motion end = after(scene, 70)[1];
      EXPECT_NEAR(end.position.z, 0.25 * side, 2e-3) << static_cast<int>(shape.type);
      EXPECT_LT(std::hypot(end.position.x, end.position.y), 5e-3) << static_cast<int>(shape.type);
    }
  }
}

TEST_P(Physics, ABallRestsInAFoldAndAPlankOnTwoRidges) {
  Scene fold = mesh_scene(terrain(2, 8, [](double x, double) { return std::abs(x); }));
  add(fold, Shape::sphere(0.3), {.position = {0, 0.1, 0.6}});
  EXPECT_NEAR(after(fold, 60)[1].position.z, 0.3 * std::sqrt(2), 1e-3);

  Scene ridges = mesh_scene(terrain(2, 8, [](double x, double) { return -std::abs(std::abs(x) - 1); }));
  add(ridges, Shape::box({1.4, 0.3, 0.1}), {.position = {0.1, 0, 0.2}});
  const Motion plank = after(ridges, 90)[1];
  EXPECT_LT(distance(plank.position, dvec3(0.1, 0, 0.1)), 2e-3);
  EXPECT_LT(length(plank.velocity), 1e-3);
}

TEST_P(Kernels, ABoxStaysOnARimUntilItsCentrePassesIt) {
  for (const double x : {0.95, 1.05}) {
    Scene scene = mesh_scene(terrain(1, 10));
    add(scene, Shape::box({0.4, 0.3, 0.1}), {.position = {x, 0, 0.1}});
    const double height = after(scene, 120)[1].position.z;
    EXPECT_TRUE(x < 1 ? std::abs(height - 0.1) < 1e-3 : height < -1) << x << ": " << height;
  }
}

TEST_P(Physics, AFastBodyLandsOnAFineMeshAsOnAPlane) {
  for (const Shape& shape : {Shape::sphere(0.05), cube(0.05)}) {
    Scene scene = mesh_scene(terrain(4, 40), slick());
    scene.settings.gravity = {};
    add(scene, shape, {.position = {-2, -1, 1}, .velocity = {20, 9, -25}}, slick());
    const Motion end = after(scene, 6)[1];
    EXPECT_NEAR(end.position.z, 0.05, 0.03);
    EXPECT_LT(length(dvec3(end.velocity.x - 20, end.velocity.y - 9, 0)), 0.05);
  }
}

TEST_P(Physics, AMovingScaledMeshCarriesItsLoad) {
  Scene scene = empty_scene();
  add(scene, terrain(1, 6, [](double, double) { return 0.5; }),
      {.type = BodyType::kKinematic, .velocity = {0, 0, 0.5}, .angular_velocity = {0, 0, 0.5}, .scale = 3});
  add(scene, cube(0.2), {.position = {2, 0, 1.7}, .velocity = {0, 1, 0.5}, .angular_velocity = {0, 0, 0.5}});
  EXPECT_LT(distance(after(scene, 120)[1].position, dvec3(2 * std::cos(1), 2 * std::sin(1), 2.7)), 0.02);
}

TEST_P(Kernels, AHeightfieldLiesWhereItsHeightsSay) {
  Scene scene =
      mesh_scene(Shape::heightfield({{3, 3, 3, 3}, {3, 1, 1, 3}, {3, 1, 1, 3}, {3, 2, 2, 3}, {3, 3, 3, 3}}, {2, 4}));
  add(scene, Shape::sphere(0.5), {.position = {0, -2, 3}});
  EXPECT_LT(distance(after(scene, 90)[1].position, dvec3(0, -2, 1.5)), 1e-3);
}

// Only of the first landing: each later one multiplies the difference.
TEST_P(Agreement, OfBodiesThatFallOnWavyGround) {
  Random random(5);
  for (const ShapeType type : kConvexTypes) {
    Scene scene = mesh_scene(terrain(3, 12, [](double x, double y) { return 0.3 * std::sin(x) * std::cos(y); }));
    add(scene, random.shape(type, 0.2, 0.4), {.position = {0.3, 0.2, 0.8}, .orientation = turn({1, 2, 3}, 1)});
    World world = start(scene);
    while (length(frame_of(world)[1].spin) == 0 && world.steps_done() < 60) world.step();
    world.step(2);
    const Motion found = frame_of(world)[1];
    const Motion expected = colliding_in_every_substep(scene, world.steps_done())[1];
    EXPECT_GT(length(expected.spin), 0.1) << type_name(type);
    EXPECT_LT(distance(found.position, expected.position), 2e-3) << type_name(type);
    EXPECT_LT(distance(found.velocity, expected.velocity), 0.05) << type_name(type);
  }
}

}  // namespace
}  // namespace scree::test

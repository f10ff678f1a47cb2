#include <cmath>

#include "tests/physics/harness.h"

// Where the triangles of a mesh meet.
namespace scree::test {
namespace {

// 8 m square, in cells of 0.4 m, with a height that depends on x alone.
Shape ground(const std::function<double(double)>& height = [](double) { return 0.0; }) {
  std::vector<double> row;
  for (int i = -10; i <= 10; ++i) row.push_back(height(0.4 * i));
  return Shape::heightfield(std::vector(row.size(), row), {0.4, 0.4});
}

// Thin triangles that all meet at the origin.
Shape disc() {
  constexpr std::uint32_t kSlices = 24;
  Shape mesh = Shape::mesh({{0, 0, 0}}, {});
  for (std::uint32_t i = 0; i < kSlices; ++i) {
    const double angle = 2 * kPi * i / kSlices;
    mesh.points.push_back({5 * std::cos(angle), 5 * std::sin(angle), 0});
    mesh.triangles.push_back({0, i + 1, (i + 1) % kSlices + 1});
  }
  return mesh;
}

// Body 0 is the convex one, and body 1 the mesh.
Scene on_mesh(const Shape& mesh, const Shape& shape, Body body, double friction = 0.5) {
  body.material = 0;
  return {.settings = {.sleep = false},
          .materials = {{.friction = friction}},
          .shapes = {shape, mesh},
          .bodies = {body, {.type = BodyType::kStatic, .shape = 1, .material = 0}}};
}

// Each stands 0.25 m below its centre.
std::vector<Shape> standing_shapes() {
  return {Shape::sphere(0.25), Shape::box({0.25, 0.25, 0.25}), Shape::cylinder(0.3, 0.25), box_hull({0.5, 0.3, 0.25})};
}

double lift_on_the_body(const World& world) {
  double lift = 0;
  for (const ContactPoint& point : world.contacts()) lift -= point.force.z;
  return lift;
}

TEST_P(Physics, SeamsMakeNoBumpsAndKeepTheWarmStart) {
  for (const Shape& mesh : {ground(), disc()}) {
    for (const Shape& shape : standing_shapes()) {
      World run = start(on_mesh(mesh, shape, {.position = {-2, -0.7, 0.25}, .velocity = {4, 1.4, 0}, .mass = 1}, 0));
      run.step(5);
      for (int step = 0; step < 50; ++step) {
        run.step();
        ASSERT_LT(distance(frame_of(run)[0].velocity, {4, 1.4, 0}), 0.01) << type_name(shape.type) << step;
        ASSERT_NEAR(lift_on_the_body(run), 9.81, 0.1);
        ASSERT_LE(run.contacts().size(), 4U);
      }
    }
  }
}

TEST_P(Physics, StopsFastBodiesOnEitherSide) {
  Random random(2);
  for (int i = 0; i < 40; ++i) {
    const double side = i % 2 == 0 ? 1 : -1;
    const dvec3 aim = random.in_cube(-20, 20);
    const Shape shape = standing_shapes()[static_cast<std::size_t>(i / 2 % 4)];
    World run =
        start(on_mesh(ground(), shape, {.position = {0, 0, 1.3 * side}, .velocity = {aim.x, aim.y, -50 * side}}, 0));
    for (int step = 0; step < 4; ++step) {
      run.step();
      ASSERT_GT(side * frame_of(run)[0].position.z, 0.245) << i;
    }
    EXPECT_LT(distance(frame_of(run)[0].velocity * dvec3(1, 1, 0), {aim.x, aim.y, 0}), 0.01) << i;
  }
}

TEST_P(Physics, HoldsBodiesInAFoldFromBothSides) {
  const Shape fold = ground([](double x) { return std::abs(x); });
  for (const Shape& shape : {Shape::sphere(0.25), Shape::box({0.25, 0.5, 0.25}), Shape::cylinder(0.25, 0.25)}) {
    World run = start(on_mesh(fold, shape, {.position = {0, 0.1, 0.4}, .orientation = turn({0, 1, 0}, kPi / 4)}, 0));
    run.step(60);
    EXPECT_LT(distance(frame_of(run)[0].position, {0, 0.1, 0.25 * std::numbers::sqrt2}), 1e-3) << type_name(shape.type);
    EXPECT_LT(length(frame_of(run)[0].velocity), 1e-3);
  }
}

TEST_P(Physics, BearsAPlankAlongARidge) {
  const Shape ridge = ground([](double x) { return -std::abs(x); });
  World run = start(on_mesh(ridge, Shape::box({0.3, 1, 0.1}),
                            {.position = {0, 0, 0.11}, .orientation = {0.002, 0, 0, 1}, .velocity = {0, 1, 0}}, 0));
  run.step(20);
  for (int step = 0; step < 20; ++step) {
    run.step();
    ASSERT_NEAR(frame_of(run)[0].position.z, 0.1, 1e-3);
    ASSERT_LT(distance(frame_of(run)[0].velocity, {0, 1, 0}), 0.01);
  }
}

TEST_P(Physics, LetsABoxThatOverhangsARidgeSlideBack) {
  const Shape brow = ground([](double x) { return std::min(0.0, -0.1 * x); });
  for (const double fineness : {1.0, 0.1}) {
    Scene scene =
        on_mesh(brow, Shape::box({0.2, 0.1, 0.1}), {.position = {-0.05, 0, 0.1}, .velocity = {-4, 0.3, 0}}, 0);
    scene.bodies[1].scale = fineness;
    World run = start(scene);
    run.step(4);
    EXPECT_LT(distance(frame_of(run)[0].velocity, {-4, 0.3, 0}), 0.01) << fineness;
  }
}

TEST_P(Physics, ABoxMeetsARampWithoutEnteringIt) {
  const Shape ramp = ground([](double x) { return std::max(0.0, 0.5 * x); });
  World run =
      start(on_mesh(ramp, Shape::box({0.25, 0.25, 0.25}), {.position = {-1.03, 0, 0.25}, .velocity = {4, 0, 0}}, 0));
  for (int step = 0; step < 30; ++step) {
    run.step();
    for (const ContactPoint& point : run.contacts()) ASSERT_GT(point.separation, -0.005) << step;
  }
  EXPECT_GT(frame_of(run)[0].position.z, 0.4);
}

TEST_P(Physics, ABodyFallsPastTheRim) {
  for (const Shape& shape : {Shape::sphere(0.25), Shape::box({0.25, 0.25, 0.25})}) {
    World run = start(on_mesh(ground(), shape, {.position = {4.26, 0.1, 1}, .velocity = {0, 0, -10}}));
    run.step(12);
    EXPECT_LT(distance(frame_of(run)[0].velocity, {0, 0, -10 - 9.81 * 0.2}), 1e-3);
  }
}

}  // namespace
}  // namespace scree::test

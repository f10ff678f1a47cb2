#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "host/reference/triangle_tree.h"
#include "tests/reference/running.h"
#include "tests/support/random_shapes.h"

namespace scree::reference {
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
    const double angle = 2 * std::numbers::pi * i / kSlices;
    mesh.points.push_back({5 * std::cos(angle), 5 * std::sin(angle), 0});
    mesh.triangles.push_back({0, i + 1, (i + 1) % kSlices + 1});
  }
  return mesh;
}

// Body 0 is the convex one, and body 1 the mesh.
Scene on_mesh(const Shape& mesh, const Shape& shape, Body body, double friction = 0.5) {
  body.material = 0;
  return {.materials = {{.friction = friction}},
          .shapes = {shape, mesh},
          .bodies = {body, {.type = BodyType::kStatic, .shape = 1, .material = 0}}};
}

// Each stands 0.25 m below its centre.
std::vector<Shape> standing_shapes() {
  return {Shape::sphere(0.25), Shape::box({0.25, 0.25, 0.25}), Shape::cylinder(0.3, 0.25),
          test::box_hull({0.5, 0.3, 0.25})};
}

Quat about_y(double angle) { return {0, std::sin(angle / 2), 0, std::cos(angle / 2)}; }

TEST(ReferenceTree, FindsWhatTestingEveryTriangleFinds) {
  const ModelShape mesh = cook_shape(ground([](double x) { return std::sin(x); }));
  const TriangleTree tree(mesh);
  test::Random random(1);
  std::size_t found = 0;
  for (int i = 0; i < 100; ++i) {
    const dvec3 middle = random.in_cube(-2, 2);
    const Aabb box{middle - 0.6, middle + 0.6};
    std::vector<std::uint32_t> expected;
    for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
      const auto at = [&](std::size_t corner) { return mesh.vertices[mesh.triangles[t].corners.at(corner)]; };
      if (overlap(box, {min(at(0), min(at(1), at(2))), max(at(0), max(at(1), at(2)))})) expected.push_back(t);
    }
    ASSERT_EQ(tree.near(box), expected);
    found += expected.size();
  }
  EXPECT_GT(found, 500U);
}

TEST(ReferenceMesh, SeamsMakeNoBumpsAndKeepTheWarmStart) {
  for (const Shape& mesh : {ground(), disc()}) {
    for (const Shape& shape : standing_shapes()) {
      Running run(on_mesh(mesh, shape, {.position = {-2, -0.7, 0.25}, .velocity = {4, 1.4, 0}, .mass = 1}, 0));
      run.step(5);
      for (int step = 0; step < 50; ++step) {
        run.step();
        ASSERT_LT(distance(run.velocity(0), {4, 1.4, 0}), 0.01) << test::type_name(shape.type) << step;
        ASSERT_NEAR(run.force_on(0).z, 9.81, 0.1);
        ASSERT_LE(run.contacts().size(), 4U);
      }
    }
  }
}

TEST(ReferenceMesh, StopsFastBodiesOnEitherSide) {
  test::Random random(2);
  for (int i = 0; i < 40; ++i) {
    const double side = i % 2 == 0 ? 1 : -1;
    const dvec3 aim = random.in_cube(-20, 20);
    const Shape shape = standing_shapes()[static_cast<std::size_t>(i / 2 % 4)];
    Running run(on_mesh(ground(), shape, {.position = {0, 0, 1.3 * side}, .velocity = {aim.x, aim.y, -50 * side}}, 0));
    for (int step = 0; step < 4; ++step) {
      run.step();
      ASSERT_GT(side * run.position(0).z, 0.245) << i;
    }
    EXPECT_LT(distance(run.velocity(0) * dvec3(1, 1, 0), {aim.x, aim.y, 0}), 0.01) << i;
  }
}

TEST(ReferenceMesh, HoldsBodiesInAFoldFromBothSides) {
  const Shape fold = ground([](double x) { return std::abs(x); });
  for (const Shape& shape : {Shape::sphere(0.25), Shape::box({0.25, 0.5, 0.25}), Shape::cylinder(0.25, 0.25)}) {
    Running run(on_mesh(fold, shape, {.position = {0, 0.1, 0.4}, .orientation = about_y(std::numbers::pi / 4)}, 0));
    run.step(60);
    EXPECT_LT(distance(run.position(0), {0, 0.1, 0.25 * std::numbers::sqrt2}), 1e-3) << test::type_name(shape.type);
    EXPECT_LT(length(run.velocity(0)), 1e-3);
  }
}

TEST(ReferenceMesh, BearsAPlankAlongARidge) {
  const Shape ridge = ground([](double x) { return -std::abs(x); });
  Running run(on_mesh(ridge, Shape::box({0.3, 1, 0.1}),
                      {.position = {0, 0, 0.11}, .orientation = {0.002, 0, 0, 1}, .velocity = {0, 1, 0}}, 0));
  run.step(20);
  for (int step = 0; step < 20; ++step) {
    run.step();
    ASSERT_NEAR(run.position(0).z, 0.1, 1e-3);
    ASSERT_LT(distance(run.velocity(0), {0, 1, 0}), 0.01);
  }
}

TEST(ReferenceMesh, LetsABoxThatOverhangsARidgeSlideBack) {
  const Shape brow = ground([](double x) { return std::min(0.0, -0.1 * x); });
  for (const double fineness : {1.0, 0.1}) {
    Scene scene =
        on_mesh(brow, Shape::box({0.2, 0.1, 0.1}), {.position = {-0.05, 0, 0.1}, .velocity = {-4, 0.3, 0}}, 0);
    scene.bodies[1].scale = fineness;
    Running run(scene);
    run.step(4);
    EXPECT_LT(distance(run.velocity(0), {-4, 0.3, 0}), 0.01) << fineness;
  }
}

TEST(ReferenceMesh, ABoxMeetsARampWithoutEnteringIt) {
  const Shape ramp = ground([](double x) { return std::max(0.0, 0.5 * x); });
  Running run(on_mesh(ramp, Shape::box({0.25, 0.25, 0.25}), {.position = {-1.03, 0, 0.25}, .velocity = {4, 0, 0}}, 0));
  for (int step = 0; step < 30; ++step) {
    run.step();
    for (const ContactPoint& point : run.contacts()) ASSERT_GT(point.separation, -0.005) << step;
  }
  EXPECT_GT(run.position(0).z, 0.4);
}

TEST(ReferenceMesh, ABodyFallsPastTheRim) {
  for (const Shape& shape : {Shape::sphere(0.25), Shape::box({0.25, 0.25, 0.25})}) {
    Running run(on_mesh(ground(), shape, {.position = {4.26, 0.1, 1}, .velocity = {0, 0, -10}}));
    run.step(12);
    EXPECT_LT(distance(run.velocity(0), {0, 0, -10 - 9.81 * 0.2}), 1e-3);
  }
}

TEST(ReferenceMesh, AScaledKinematicMeshCarriesItsLoad) {
  Scene scene = on_mesh(ground([](double) { return 1.0; }), Shape::box({0.1, 0.1, 0.1}), {.position = {5, 0, 2.1}});
  Body& table = scene.bodies[1];
  table.type = BodyType::kKinematic;
  table.scale = 2;
  table.velocity = {0, 0, 0.5};
  table.angular_velocity = {0, 0, 0.2};
  Running run(scene);
  run.step(60);
  const dvec3 at = run.position(0);
  EXPECT_NEAR(at.z, 2.6, 1e-3);
  EXPECT_LT(distance(run.velocity(0), {-0.2 * at.y, 0.2 * at.x, 0.5}), 0.01);
}

}  // namespace
}  // namespace scree::reference

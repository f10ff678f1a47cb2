#include "host/reference/manifold.h"

#include "tests/reference/shape_pairs.h"

namespace scree::reference {
namespace {

constexpr double kMargin = 0.05;

using Manifolds = EachPair;
INSTANTIATE_TEST_SUITE_P(Reference, Manifolds, EachPair::all(), EachPair::name);

bool is_rod(const PosedShape& posed) { return posed.is(ShapeType::kCapsule) || posed.is(ShapeType::kCylinder); }

// A capsule is a row of balls, and its points lie on those, facing the other shape.
double off_surface(const PosedShape& posed, const dvec3& point, const dvec3& outward) {
  const double radius = posed.is(ShapeType::kCapsule) ? posed.shape->radius : 0;
  return test::height_above(posed, point - radius * outward) + radius;
}

// Moves b along the normal to a slight overlap, as in a pile, and checks the manifold there.
void expect_sound(const PosedShape& a, PosedShape b) {
  const Proximity before = signed_distance(a, b);
  b.centre -= (before.distance + 0.002) * before.normal;
  const Manifold manifold = build_manifold(a, b, kMargin);
  ASSERT_FALSE(manifold.points.empty());
  EXPECT_LE(manifold.points.size(), 4U);
  // Rods within 0.05 rad of parallel count as parallel, so paired points may lie a little to the side of each other.
  const bool rods = is_rod(a) && is_rod(b);
  const double sideways = rods ? 0.05 * 2 * b.shape->half_height : 2e-5;
  double deepest = kMargin;
  for (const ManifoldPoint& point : manifold.points) {
    deepest = std::min(deepest, point.separation);
    EXPECT_LE(point.separation, kMargin);
    EXPECT_NEAR(off_surface(a, point.on_a, manifold.normal), 0, 2e-5);
    EXPECT_NEAR(off_surface(b, point.on_b, -manifold.normal), 0, 2e-5);
    EXPECT_NEAR(dot(point.on_b - point.on_a, manifold.normal), point.separation, 2e-5);
    EXPECT_LT(length(cross(point.on_b - point.on_a, manifold.normal)), sideways);
  }
  // Depths within 1e-4 of a width count as ties, once in clipping and once in choosing.
  EXPECT_NEAR(deepest, signed_distance(a, b).distance, 2e-4 * smaller_width(*a.shape, *b.shape));
}

TEST_P(Manifolds, LieOnBothSurfacesAndHoldTheDeepestPoint) {
  for_random_poses(200, expect_sound);
  for_aligned_poses(expect_sound);
}

void expect_points_on_b(const Manifold& manifold, const std::vector<dvec3>& expected) {
  EXPECT_EQ(manifold.points.size(), expected.size());
  for (const dvec3& place : expected) {
    const auto is_there = [&](const ManifoldPoint& point) { return distance(point.on_b, place) < 1e-5; };
    EXPECT_TRUE(std::ranges::any_of(manifold.points, is_there)) << place.x << ", " << place.y << ", " << place.z;
  }
}

TEST(ManifoldByHand, OffsetCubesTouchAtTheCornersOfTheirCommonRectangle) {
  const ModelShape box = cook_shape(Shape::box({1, 1, 1}));
  const ModelShape hull = cook_shape(test::box_hull({1, 1, 1}));
  expect_points_on_b(build_manifold({&box}, {&hull, {0.5, 1, 2}}, kMargin),
                     {{-0.5, 0, 1}, {1, 0, 1}, {1, 1, 1}, {-0.5, 1, 1}});
}

TEST(ManifoldByHand, CrossedEdgesTouchAtOnePoint) {
  const ModelShape box = cook_shape(Shape::box({1, 1, 1}));
  const double eighth = std::numbers::pi / 4;
  const double ridge = std::numbers::sqrt2;
  const PosedShape below{&box, {}, angleAxis(eighth, dvec3(1, 0, 0))};
  const PosedShape above{&box, {0.3, 0.2, 2 * ridge}, angleAxis(eighth, dvec3(0, 1, 0))};
  expect_points_on_b(build_manifold(below, above, kMargin), {{0.3, 0, ridge}});
}

TEST(ManifoldByHand, LyingRodsTouchAtTheEndsOfTheirCommonLine) {
  const ModelShape table = cook_shape(Shape::box({1, 1, 0.5}));
  const dquat lying = quarter_turn({0, 1, 0});
  for (const Shape& shape : {Shape::capsule(0.5, 1), Shape::cylinder(0.5, 1)}) {
    const ModelShape rod = cook_shape(shape);
    const PosedShape above{&rod, {0.6, 0, 1}, lying};
    expect_points_on_b(build_manifold({&table}, above, kMargin), {{-0.4, 0, 0.5}, {1, 0, 0.5}});
    expect_points_on_b(build_manifold({&rod, {}, lying}, above, kMargin), {{-0.4, 0, 0.5}, {1, 0, 0.5}});
  }
}

TEST(ManifoldByHand, AStandingCylinderHasFourPointsEvenlyAroundItsRim) {
  const ModelShape plane = cook_shape(Shape::plane({0, 0, 1}));
  const ModelShape drum = cook_shape(Shape::cylinder(2, 1));
  expect_points_on_b(build_manifold({&plane}, {&drum, {0, 0, 1}}, kMargin),
                     {{2, 0, 0}, {0, 2, 0}, {-2, 0, 0}, {0, -2, 0}});
}

TEST(ManifoldByHand, PointsBeyondTheMarginAreDropped) {
  const ModelShape plane = cook_shape(Shape::plane({0, 0, 1}));
  const ModelShape box = cook_shape(Shape::box({1, 1, 1}));
  // Its edges stand 0.105 and 0.305 above the plane.
  const PosedShape tilted{&box, {0, 0, 1.2}, angleAxis(0.1, dvec3(1, 0, 0))};
  EXPECT_EQ(build_manifold(tilted, {&plane}, 0.1).points.size(), 0U);
  EXPECT_EQ(build_manifold(tilted, {&plane}, 0.3).points.size(), 2U);
  EXPECT_EQ(build_manifold(tilted, {&plane}, 0.31).points.size(), 4U);
}

}  // namespace
}  // namespace scree::reference

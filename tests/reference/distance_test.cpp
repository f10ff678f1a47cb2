#include "tests/reference/shape_pairs.h"

namespace scree::reference {
namespace {

using Distance = EachPair;
INSTANTIATE_TEST_SUITE_P(Reference, Distance, EachPair::all(), EachPair::name);

bool is_polytope(const PosedShape& posed) { return posed.is(ShapeType::kBox) || posed.is(ShapeType::kHull); }

// The gap along any axis is a lower bound on the distance, and for shapes that are apart any two of their points give
// an upper bound. In overlap, the best of other axes stands in for that.
void expect_proven(const PosedShape& a, const PosedShape& b, double tolerance) {
  const Proximity found = signed_distance(a, b);
  EXPECT_NEAR(length(found.normal), 1, 1e-12);
  EXPECT_NEAR(test::gap_along(a, b, found.normal), found.distance, 1e-12);
  EXPECT_LT(test::height_above(a, found.on_a), 1e-9);
  EXPECT_LT(test::height_above(b, found.on_b), 1e-9);
  // On a curved surface a point is only as good as the root of the distance's tolerance.
  EXPECT_LT(distance(found.on_a + found.distance * found.normal, found.on_b), 10 * std::sqrt(tolerance));
  if (found.distance > 0) {
    EXPECT_NEAR(distance(found.on_a, found.on_b), found.distance, tolerance);
  } else if (is_polytope(a) && is_polytope(b)) {
    EXPECT_NEAR(found.distance, test::best_separating_axis(a, b).gap, tolerance);
  } else {
    EXPECT_GT(found.distance, test::best_sampled_axis(a, b).gap - tolerance);
  }
}

TEST_P(Distance, IsProvenInRandomPoses) {
  for_random_poses(200, [](const PosedShape& a, const PosedShape& b) { expect_proven(a, b, 1e-9); });
}

TEST_P(Distance, IsProvenInAlignedAndCoincidentPoses) {
  for_aligned_poses([](const PosedShape& a, const PosedShape& b) {
    // Along a cylinder's side a step of the search gains only the square of the error, which rounding soon hides.
    const bool has_cylinder = a.is(ShapeType::kCylinder) || b.is(ShapeType::kCylinder);
    expect_proven(a, b, has_cylinder ? 1e-7 : 1e-10);
  });
}

TEST_P(Distance, IsTheSameWithTheShapesSwapped) {
  for_random_poses(50, [](const PosedShape& first, const PosedShape& second) {
    const Proximity forward = signed_distance(first, second);
    const Proximity backward = signed_distance(second, first);
    EXPECT_NEAR(forward.distance, backward.distance, 1e-10);
    EXPECT_LT(length(forward.normal + backward.normal), 1e-4);
  });
}

TEST_P(Distance, IsContinuousThroughATouch) {
  for_random_poses(50, [](const PosedShape& a, PosedShape b) {
    b.centre = a.centre + 5.0 * normalize(b.centre - a.centre);
    const Proximity apart = signed_distance(a, b);
    for (const double gap : {1e-4, 1e-6, 1e-8, 1e-12, 0.0, -1e-12, -1e-8}) {
      const PosedShape near{b.shape, b.centre + (gap - apart.distance) * apart.normal, b.orientation};
      const Proximity found = signed_distance(a, near);
      // Sharp corners that are pushed past the touch may part sideways, or slip by each other.
      EXPECT_NEAR(found.distance, std::max(gap, 0.0), 1e-9 + std::max(-gap, 0.0));
      if (gap >= 1e-6) {
        EXPECT_GT(dot(found.normal, apart.normal), 0.999) << gap;
      }
    }
  });
}

TEST(DistanceByHand, AlignedHullCubes) {
  const ModelShape cube = cook_shape(test::box_hull({1, 1, 1}));
  for (const double apart : {1.9, 1.99975}) {
    const Proximity found = signed_distance({&cube}, {&cube, {0, apart, 0}});
    EXPECT_NEAR(found.distance, apart - 2, 1e-12);
    EXPECT_NEAR(found.normal.y, 1, 1e-12);
  }
}

TEST(DistanceByHand, CubesFaceToFaceInAnyFrame) {
  const ModelShape cube = cook_shape(Shape::box({0.5, 0.5, 0.5}));
  test::Random random(2);
  for (int i = 0; i < 1000 && !HasFailure(); ++i) {
    const dquat frame = random.rotation();
    const dvec3 axis = frame * dvec3(1, 0, 0);
    for (const double gap : {0.0, 1e-6, -1e-6, 5e-4}) {
      const Proximity found = signed_distance({&cube, {}, frame}, {&cube, (1 + gap) * axis, frame});
      EXPECT_NEAR(found.distance, gap, 1e-12);
      EXPECT_LT(distance(found.normal, axis), 1e-9);
    }
  }
}

TEST(DistanceByHand, RoundShapes) {
  const ModelShape ball = cook_shape(Shape::sphere(0.5));
  const ModelShape pea = cook_shape(Shape::sphere(0.1));
  const ModelShape cube = cook_shape(Shape::box({0.5, 0.5, 0.5}));
  const ModelShape rod = cook_shape(Shape::capsule(0.25, 2));
  const ModelShape drum = cook_shape(Shape::cylinder(1, 2));
  EXPECT_NEAR(signed_distance({&ball}, {&ball}).distance, -1, 1e-12);
  EXPECT_NEAR(signed_distance({&ball}, {&pea, {3, 4, 0}}).distance, 4.4, 1e-12);
  EXPECT_NEAR(signed_distance({&cube}, {&pea, {0.3, 0, 0}}).distance, -0.3, 1e-12);
  EXPECT_NEAR(signed_distance({&cube}, {&pea, {0.3, 0, 0}}).normal.x, 1, 1e-12);
  EXPECT_NEAR(signed_distance({&rod}, {&rod, {0, 0, 1}, quarter_turn({1, 0, 0})}).distance, -0.5, 1e-12);
  EXPECT_NEAR(signed_distance({&drum}, {&pea, {4, 0, 6}}).distance, 4.9, 1e-12);
  EXPECT_NEAR(signed_distance({&drum}, {&drum}).distance, -2, 1e-12);
}

TEST(DistanceByHand, SmallBoxInAWidePlate) {
  const ModelShape plate = cook_shape(Shape::box({50, 50, 1}));
  const ModelShape chip = cook_shape(Shape::box({0.01, 0.02, 0.03}));
  test::Random random(3);
  for (int i = 0; i < 200; ++i) {
    const PosedShape b{&chip, dvec3(0, 0, 1) + dvec3(49, 49, 0.01) * random.in_cube(-1, 1), random.rotation()};
    EXPECT_NEAR(signed_distance({&plate}, b).distance, test::best_separating_axis({&plate}, b).gap, 1e-9);
  }
}

TEST(DistanceByHand, EachShapeAgainstATurnedPlane) {
  test::Random random(4);
  for (const ShapeType type : test::kConvexTypes) {
    const ModelShape ground = cook_shape(random.shape(ShapeType::kPlane));
    const ModelShape shape = cook_shape(random.shape(type));
    const PosedShape plane{&ground, random.in_cube(-1, 1), random.rotation()};
    const PosedShape solid{&shape, random.in_cube(-1, 1), random.rotation()};
    const dvec3 up = plane.orientation * ground.normal;
    const double height = -test::reach_along(solid, -up) - dot(plane.centre, up);
    EXPECT_NEAR(signed_distance(plane, solid).distance, height, 1e-12);
    EXPECT_NEAR(signed_distance(solid, plane).distance, height, 1e-12);
    EXPECT_LT(distance(signed_distance(solid, plane).normal, -up), 1e-12);
  }
}

}  // namespace
}  // namespace scree::reference

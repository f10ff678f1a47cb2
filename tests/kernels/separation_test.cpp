#include <gtest/gtest.h>

#include <numbers>

#include "tests/kernels/pair_bench.h"
#include "tests/support/random_shapes.h"

namespace scree::test {
namespace {

using glm::dvec3;

Shape cube(double half, bool as_hull) {
  return as_hull ? box_hull({half, half, half}) : Shape::box({half, half, half});
}

// The distance is right, and the normal really gives it.
void expect_exact(const PairBench& pair, const kernels::Separation& found, double distance, double tolerance) {
  EXPECT_NEAR(found.distance, distance, tolerance);
  EXPECT_NEAR(length(found.normal), 1, 1e-5);
  if (!pair.b.is(ShapeType::kPlane)) {
    EXPECT_NEAR(gap_along(pair.a, pair.b, found.normal), distance, tolerance);
  }
}

TEST(Separation, AlignedHullCubesGiveTheirDepthAlongTheAxis) {
  PairBench pair(cube(1, true), cube(1, true));
  for (const double apart : {1.9, 1.99975}) {
    for (const dvec3& axis : {dvec3(1, 0, 0), dvec3(0, -1, 0), dvec3(0, 0, 1)}) {
      pair.pose(kUpright, axis * apart, kUpright);
      expect_exact(pair, pair.separation(), apart - 2, 1e-5);
      EXPECT_LT(length(dvec3(pair.separation().normal) - axis), 1e-6);
    }
  }
}

TEST(Separation, CoincidentShapesTakeTheShortestWayOut) {
  for (const Shape& shape :
       {Shape::sphere(0.5), Shape::capsule(0.5, 1), cube(0.5, false), cube(0.5, true), Shape::cylinder(0.8, 0.5)}) {
    const PairBench pair(shape, shape);
    expect_exact(pair, pair.separation(), -1, 1e-5);
  }
  EXPECT_EQ(PairBench(Shape::sphere(0.5), Shape::sphere(0.5)).separation().normal, glm::vec3(1, 0, 0));
}

TEST(Separation, ASphereInsideACubeLeavesByTheNearestFace) {
  for (const bool as_hull : {false, true}) {
    PairBench pair(Shape::sphere(0.1), cube(0.5, as_hull));
    pair.pose(kUpright, {-0.3, 0, 0}, kUpright);
    expect_exact(pair, pair.separation(), -0.3, 1e-5);
    EXPECT_NEAR(pair.separation().normal.x, -1, 1e-6);
  }
}

TEST(Separation, TouchingCubesKeepTheirNormalUnderAnyRotation) {
  for (const bool as_hull : {false, true}) {
    PairBench pair(cube(0.5, as_hull), cube(0.5, as_hull));
    Random random(1);
    for (int i = 0; i < 1000; ++i) {
      const glm::dquat turn = random.rotation();
      const dvec3 axis = turn * dvec3(1, 0, 0);
      for (const double gap : {0.0, 1e-6, -1e-6, 5e-4}) {
        pair.pose(turn, axis * (1 + gap), turn);
        const kernels::Separation found = pair.separation();
        ASSERT_NEAR(found.distance, gap, 1e-5) << i << (as_hull ? " hull" : " box");
        ASSERT_LT(length(dvec3(found.normal) - axis), 1e-4) << i << " at " << gap;
      }
    }
  }
}

TEST(Separation, ATiltedBoxThroughAThinPlateHasTheDepthOfSeparatingAxes) {
  for (const bool as_hull : {false, true}) {
    PairBench pair(cube(0.1, as_hull), as_hull ? box_hull({2.5, 2.5, 0.05}) : Shape::box({2.5, 2.5, 0.05}));
    Random random(2);
    for (int i = 0; i < 300; ++i) {
      pair.pose(random.rotation(), random.in_cube(-1, 1) * dvec3(2.5, 2.5, 0.1), kUpright);
      expect_exact(pair, pair.separation(), best_separating_axis(pair.a, pair.b).gap, 1e-5);
    }
  }
}

TEST(Separation, OverlappingPolytopesAgreeWithSeparatingAxes) {
  Random random(3);
  for (int i = 0; i < 1500; ++i) {
    PairBench pair(random.shape(i % 2 == 0 ? ShapeType::kHull : ShapeType::kBox),
                   random.shape(i % 3 == 0 ? ShapeType::kBox : ShapeType::kHull));
    pair.pose(random.rotation(), random.in_cube(-0.6, 0.6), random.rotation());
    const Axis best = best_separating_axis(pair.a, pair.b);
    SCOPED_TRACE(i);
    if (best.gap < 0) expect_exact(pair, pair.separation(), best.gap, 1e-5);
  }
}

class EveryPair : public testing::TestWithParam<std::tuple<ShapeType, ShapeType>> {
 protected:
  // A cylinder's curved side is only approached. An error e in the distance leaves a normal sqrt(2e/r) out, which a
  // flat neighbour turns into a gap of that order.
  static double tolerance() {
    const auto [a, b] = GetParam();
    return a == ShapeType::kCylinder || b == ShapeType::kCylinder ? 5e-4 : 2e-5;
  }

  template <class Check>
  static void for_random_poses(int count, Check check) {
    const auto [a, b] = GetParam();
    Random random(10 * static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    for (int i = 0; i < count && !HasFailure(); ++i) {
      SCOPED_TRACE(i);
      const Shape first = random.shape(a);
      PairBench pair(first, random.shape(b));
      const glm::dquat turn = random.rotation();
      const dvec3 offset = random.in_cube(-1.2, 1.2);
      pair.pose(turn, offset, i % 5 == 0 ? turn : random.rotation());
      check(pair, random);
    }
  }

  // Separating axes give only a lower bound for boxes that are apart.
  static void expect_like_reference(const PairBench& pair, const dvec3& hint = {}) {
    const double distance = pair.exact().distance;
    const bool bound = distance > 0 && pair.a.is(ShapeType::kBox) && pair.b.is(ShapeType::kBox);
    expect_exact(pair, pair.separation(hint), bound ? best_separating_axis(pair.a, pair.b).gap : distance, tolerance());
  }
};

TEST_P(EveryPair, AgreesWithTheReferenceAtAnyDepth) {
  for_random_poses(200, [](const PairBench& pair, Random& /*random*/) { expect_like_reference(pair); });
}

TEST_P(EveryPair, AgreesWithTheReferenceNearTouchingWithAndWithoutAHint) {
  for_random_poses(60, [](PairBench& pair, Random& random) {
    for (const double distance : {1e-3, 0.0, -1e-4}) {
      pair.bring_to(distance);
      expect_like_reference(pair);
      expect_like_reference(pair, normalize(pair.exact().normal + 0.02 * random.direction()));
    }
  });
}

// Here the origin falls exactly on the simplex's corners, edges and faces.
TEST_P(EveryPair, AgreesWithTheReferenceOnALattice) {
  Random random(6);
  const auto unit = [&](ShapeType type) {
    return type == ShapeType::kHull ? cube(0.5, true) : random.shape(type, 0.5, 0.5);
  };
  const Shape first = unit(std::get<0>(GetParam()));
  PairBench pair(first, unit(std::get<1>(GetParam())));
  for (int i = 0; i < 400 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    dvec3 axis(0);
    axis[i % 3] = 1;
    const double angle = std::numbers::pi / 4 * std::floor(random.uniform(0, 8));
    pair.pose(kUpright, round(random.in_cube(-5, 5)) / 4.0, glm::angleAxis(angle, axis));
    expect_like_reference(pair);
  }
}

// The rounding of the larger shape's coordinates is 100 times as coarse.
TEST_P(EveryPair, AgreesWithTheReferenceBesideAShapeAHundredTimesLarger) {
  Random random(7);
  for (int i = 0; i < 150 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const Shape small = random.shape(std::get<0>(GetParam()));
    PairBench pair(small, random.shape(std::get<1>(GetParam()), 20, 100));
    const glm::dquat turn = random.rotation();
    const dvec3 offset = random.direction() * 250.0;
    pair.pose(turn, offset, random.rotation());
    pair.bring_to(i % 2 == 0 ? 0.05 : -1e-3);
    const bool bound = i % 2 == 0 && pair.a.is(ShapeType::kBox) && pair.b.is(ShapeType::kBox);
    EXPECT_NEAR(pair.separation().distance, bound ? best_separating_axis(pair.a, pair.b).gap : pair.exact().distance,
                1e-3);
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, EveryPair,
                         testing::Combine(testing::ValuesIn(kConvexTypes),
                                          testing::Values(ShapeType::kSphere, ShapeType::kCapsule, ShapeType::kBox,
                                                          ShapeType::kCylinder, ShapeType::kHull, ShapeType::kPlane)),
                         [](const auto& pair) {
                           return std::string(type_name(std::get<0>(pair.param))) + "_" +
                                  type_name(std::get<1>(pair.param));
                         });

}  // namespace
}  // namespace scree::test

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "kernels/collide/approach.h"
#include "kernels/collide/closed_forms.h"
#include "tests/kernels/pair_bench.h"
#include "tests/support/random_shapes.h"

namespace scree::test {
namespace {

using glm::dvec3;

const glm::dquat kOnItsSide = glm::angleAxis(std::numbers::pi / 2, dvec3(0, 1, 0));

// Each point on a's surface.
std::vector<dvec3> points_of(const kernels::Manifold& manifold) {
  const kernels::Basis<float> basis = basis_about(kernels::widen(manifold.normal));
  std::vector<dvec3> points;
  points.reserve(manifold.count);
  for (kernels::Index j = 0; j < manifold.count; ++j) {
    points.emplace_back(manifold.arm_a +
                        narrow(basis.first * manifold.points[j].u + basis.second * manifold.points[j].v));
  }
  return points;
}

// Of the quadrilateral that four points in any order span.
double area_of(const std::vector<dvec3>& p) {
  return 0.5 * std::max({length(cross(p[0] - p[1], p[2] - p[3])), length(cross(p[0] - p[2], p[1] - p[3])),
                         length(cross(p[0] - p[3], p[1] - p[2]))});
}

TEST(Manifold, StackedCubesTouchOverTheirCommonRectangle) {
  for (const Shape& cube : {Shape::box({0.5, 0.5, 0.5}), box_hull({0.5, 0.5, 0.5})}) {
    PairBench pair(cube, cube);
    for (const double shift : {0.0, 0.25}) {
      pair.pose(kUpright, {shift, -shift, -0.999}, kUpright);
      const kernels::Manifold manifold = pair.manifold(0.01F);
      ASSERT_EQ(manifold.count, 4);
      EXPECT_NEAR(area_of(points_of(manifold)), (1 - shift) * (1 - shift), 1e-5);
      for (const kernels::Manifold::Point& point : manifold.points) EXPECT_NEAR(point.separation, -0.001, 1e-6);
    }
  }
}

// Edges that all but line up leave it to rounding which of them cut each other.
TEST(Manifold, BoxesThatAlmostLineUpKeepAllFourCorners) {
  std::mt19937 random(1);
  const auto about = [&](double size) { return std::uniform_real_distribution(-size, size)(random); };
  for (int trial = 0; trial < 20000; ++trial) {
    const double scale = std::pow(10.0, trial % 5 - 3);
    const double off = std::pow(10.0, -3 - trial / 5 % 6);
    const Shape brick = Shape::box({0.5 * scale, 0.3 * scale, 0.2 * scale});
    const glm::dquat turn = normalize(glm::dquat(about(1), about(1), about(1), about(1)));
    const glm::dquat twist = glm::angleAxis(about(off) + std::numbers::pi * (trial % 2), dvec3(0, 0, 1));
    PairBench pair(brick, brick);
    pair.pose(turn, turn * dvec3(about(off), about(off), -0.3999) * scale, turn * twist);
    const kernels::Manifold manifold = pair.manifold(static_cast<float>(0.01 * scale));
    ASSERT_EQ(manifold.count, 4) << trial;
    ASSERT_NEAR(area_of(points_of(manifold)) / (scale * scale), 0.6, 0.03) << trial;
  }
}

TEST(Manifold, AnOctagonOfContactKeepsTheLargestSquare) {
  PairBench pair(Shape::box({0.5, 0.5, 0.5}), Shape::box({0.5, 0.5, 0.5}));
  pair.pose(kUpright, {0, 0, 0.999}, glm::angleAxis(std::numbers::pi / 4, dvec3(0, 0, 1)));
  ASSERT_EQ(pair.manifold(0.01F).count, 4);
  EXPECT_NEAR(area_of(points_of(pair.manifold(0.01F))), 2 - std::numbers::sqrt2, 1e-4);
}

TEST(Manifold, RoundSidesLieOnTwoPointsCutToTheirSupport) {
  for (const Shape& roller : {Shape::capsule(0.2, 1), Shape::cylinder(0.2, 1)}) {
    for (const Shape& support : {Shape::box({0.2, 0.3, 0.5}), Shape::capsule(0.2, 0.5), Shape::cylinder(0.2, 0.5)}) {
      PairBench pair(roller, support);
      pair.pose(kOnItsSide, {0.7, 0, -0.399}, kOnItsSide);
      const std::vector<dvec3> points = points_of(pair.manifold(0.01F));
      ASSERT_EQ(points.size(), 2);
      EXPECT_NEAR(std::min(points[0].x, points[1].x), 0.2, 1e-4);
      EXPECT_NEAR(std::max(points[0].x, points[1].x), 1, 1e-4);
    }
  }
}

TEST(Manifold, AFaceOfManyCornersSupportsABoxAtItsRim) {
  std::vector<Vec3> prism;
  for (int i = 0; i < 200; ++i) {
    for (const double z : {-0.5, 0.5})
      prism.push_back({2 * std::cos(i * std::numbers::pi / 100), 2 * std::sin(i * std::numbers::pi / 100), z});
  }
  PairBench pair(Shape::box({0.02, 0.02, 0.02}), Shape::hull(prism));
  for (int i = 0; i < 20; ++i) {
    pair.pose(kUpright, {1.96 * std::cos(i), 1.96 * std::sin(i), -0.5199}, kUpright);
    ASSERT_EQ(pair.manifold(0.001F).count, 4);
    EXPECT_NEAR(area_of(points_of(pair.manifold(0.001F))), 0.04 * 0.04, 1e-6);
  }
}

// Where a line along the normal enters a shape, searching from `outside` towards it.
double entry_along(const PosedShape& shape, const dvec3& outside, const dvec3& direction) {
  double travelled = 0;
  for (int i = 0; i < 2000 && height_above(shape, outside + direction * travelled) > 1e-4; ++i) {
    travelled += height_above(shape, outside + direction * travelled);
  }
  return travelled;
}

// A capsule's points lie on the spheres along its core, which a tilted side overhangs by this much.
double slant(const PosedShape& posed, const dvec3& normal) {
  if (!posed.is(ShapeType::kCapsule)) return 0;
  return posed.shape->radius * (1 / length(cross(normal, posed.orientation * dvec3(0, 0, 1))) - 1);
}

// Each point's separation is the real gap between the surfaces there, and the deepest is the reference's.
void expect_true_points(const PairBench& pair) {
  const kernels::Manifold manifold = pair.manifold(0.005F);
  ASSERT_GT(manifold.count, 0);
  EXPECT_NEAR(manifold.points[0].separation, pair.exact().distance, 2e-3);
  const dvec3 normal(manifold.normal);
  const std::vector<dvec3> points = points_of(manifold);
  for (std::size_t j = 0; j < points.size(); ++j) {
    const double gap = 1 - entry_along(pair.a, points[j] + normal * 0.5, -normal) -
                       entry_along(pair.b, points[j] - normal * 0.5, normal);
    EXPECT_GT(manifold.points[j].separation, -gap - 3e-3) << j;
    EXPECT_LT(manifold.points[j].separation, -gap + 3e-3 + slant(pair.a, normal) + slant(pair.b, normal)) << j;
  }
}

TEST(Manifold, EveryPointLiesWhereTheSurfacesMeet) {
  Random random(5);
  for (std::size_t i = 0; i < 1500 && !HasFailure(); ++i) {
    const ShapeType first = kConvexTypes.at(i % 5);
    const ShapeType second = i / 5 % 6 == 5 ? ShapeType::kPlane : kConvexTypes.at(i / 5 % 6);
    SCOPED_TRACE(std::string(type_name(first)) + " on " + type_name(second) + ", case " + std::to_string(i));
    const Shape shape = random.shape(first);
    PairBench pair(shape, random.shape(second));
    const glm::dquat turn = random.rotation();
    const dvec3 offset = random.direction() * 2.0;
    pair.pose(turn, offset, i / 30 % 2 == 0 ? turn : random.rotation());
    pair.bring_to(-1e-3);
    expect_true_points(pair);
  }
}

TEST(Approach, FindsTheNormalOfImpactOrLetsAMissPass) {
  const auto approach_from = [](const glm::vec3& offset) {
    const auto separate = [&](glm::vec3 shift, glm::vec3 /*hint*/) {
      return kernels::separate_spheres(0.5F, 0.5F, offset + shift);
    };
    return kernels::approach_along<false>(separate(glm::vec3(0), {}), {10, 0, 0}, 1, separate);
  };
  const kernels::Approach hit = approach_from({-5, 0.6, 0});
  EXPECT_NEAR(length(hit.separation.normal - glm::vec3(-0.8, 0.6, 0)), 0, 2e-3);
  EXPECT_NEAR(hit.gap_now(), 0.8 * 4.2, 1e-2);
  const kernels::Approach miss = approach_from({-5, 1.02, 0});
  EXPECT_GE(miss.gap_now(), -10 * miss.separation.normal.x);
}

}  // namespace
}  // namespace scree::test

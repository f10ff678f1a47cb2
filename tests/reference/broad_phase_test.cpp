#include "host/reference/broad_phase.h"

#include "tests/reference/shape_pairs.h"

namespace scree::reference {
namespace {

std::vector<Pair> by_brute_force(const std::vector<Aabb>& boxes) {
  std::vector<Pair> pairs;
  for (std::uint32_t a = 0; a < boxes.size(); ++a) {
    for (std::uint32_t b = a + 1; b < boxes.size(); ++b) {
      const dvec3 lower = max(boxes[a].lower, boxes[b].lower);
      if (all(lessThanEqual(lower, min(boxes[a].upper, boxes[b].upper)))) pairs.push_back({a, b});
    }
  }
  return pairs;
}

TEST(ReferenceSweep, FindsTheBruteForcePairsAmongMixedSizes) {
  test::Random random(1);
  std::vector<Aabb> boxes{{dvec3(-kInfinity), dvec3(kInfinity)}, {dvec3(1e6), dvec3(1e6 + 1)}};
  for (int i = 0; i < 600; ++i) {
    // Whole coordinates make many boxes tie in the sort, and many only touch.
    const dvec3 lower = round(random.in_cube(-8, 8));
    boxes.push_back({lower, lower + round(random.in_cube(0, i % 50 == 0 ? 12 : 2))});
  }
  const std::vector<Pair> expected = by_brute_force(boxes);
  EXPECT_GT(expected.size(), 2 * boxes.size());
  EXPECT_EQ(overlapping_pairs(boxes), expected);
  EXPECT_TRUE(overlapping_pairs({}).empty());
}

TEST(ReferenceSweep, StopsWhenAsked) {
  int visits = 0;
  sweep(std::vector<Aabb>(100), [&](Pair) { return ++visits < 7; });
  EXPECT_EQ(visits, 7);
}

TEST(ReferenceBounds, AreTight) {
  test::Random random(2);
  const dmat3 axes(1);
  for (const ShapeType type : test::kConvexTypes) {
    const ModelShape shape = cook_shape(random.shape(type));
    const PosedShape posed{&shape, random.in_cube(-9, 9), random.rotation()};
    const Aabb box = bounds_of(posed);
    for (int i = 0; i < 3; ++i) {
      EXPECT_NEAR(box.lower[i], -test::reach_along(posed, -axes[i]), 1e-12);
      EXPECT_NEAR(box.upper[i], test::reach_along(posed, axes[i]), 1e-12);
    }
  }
}

}  // namespace
}  // namespace scree::reference

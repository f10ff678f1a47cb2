#include <gtest/gtest.h>

#include "host/model/model.h"
#include "tests/geometry/point_sets.h"

namespace scree::test {
namespace {

ModelShape compound(const std::vector<Shape>& shapes, const std::vector<ShapePart>& parts) {
  Scene scene{.shapes = shapes};
  scene.add(Shape::compound(parts));
  return build_model(scene).shapes.back();
}

void expect_same_mass(const ModelShape& a, const ModelShape& b, double share) {
  EXPECT_NEAR(a.volume, b.volume, share * b.volume);
  for (int k = 0; k < 3; ++k) EXPECT_NEAR(a.unit_inertia[k], b.unit_inertia[k], share * b.unit_inertia[k]);
}

TEST(Compound, DisjointPartsAreExact) {
  const ModelShape whole =
      compound({Shape::box({1, 2, 3}), Shape::box({2, 3, 3})}, {{0, {5, 0, 0}}, {1, {9, 0, 0}, {0, 0, 1, 1}}});
  expect_same_mass(whole, cook_shape(Shape::box({4, 2, 3})), 1e-12);
  EXPECT_LT(glm::distance(whole.centre, {8, 0, 0}), 1e-12);
  EXPECT_LT(glm::distance(whole.parts[0].centre, {-3, 0, 0}), 1e-12);
  EXPECT_EQ(whole.width, 2);
}

TEST(Compound, TwoOverlappingSpheresMatchTheClosedForm) {
  for (const double a : {0.0, 0.1, 0.5, 0.9}) {
    // The integrals of u^n over a unit sphere, from the plane of symmetry at u = -a.
    const auto power = [a](int n) { return (1 - std::pow(-a, n + 1)) / (n + 1); };
    const auto slab = [&](int n) { return 2 * kPi * (power(n) - power(n + 2)); };
    const double along = (slab(0) - slab(2)) / 2;
    const double across = along / 2 + slab(2) + 2 * a * slab(1) + a * a * slab(0);
    const ModelShape clump = compound({Shape::sphere(1)}, {{0, {-a, 0, 0}}, {0, {a, 0, 0}}});
    ModelShape exact;
    exact.volume = slab(0);
    exact.unit_inertia = glm::dvec3(along, across, across) / slab(0);
    expect_same_mass(clump, exact, 3e-3);
    EXPECT_LT(glm::length(clump.centre), 1e-9);
  }
}

// Cubes slide along x, so that each overlaps most of the others and together they fill a box.
TEST(Compound, AThousandPartsThatOverlapMatchTheirUnion) {
  std::vector<ShapePart> parts(1001);
  for (int i = 0; i <= 1000; ++i) parts[i].position.x = 0.002 * i - 1;
  expect_same_mass(compound({Shape::box({1, 2, 3})}, parts), cook_shape(Shape::box({2, 2, 3})), 1e-2);
}

// Each is within reach of all the others, but overlaps only the next on either side.
TEST(Compound, AThousandOverlappingSlatsMatchTheirUnion) {
  std::vector<ShapePart> parts(1000);
  for (int i = 0; i < 1000; ++i) parts[i].position.x = 0.001 * i;
  expect_same_mass(compound({Shape::box({0.00075, 2, 3})}, parts), cook_shape(Shape::box({0.50025, 2, 3})), 1e-2);
}

TEST(Compound, PartsWithinAnotherAddNothing) {
  const Shape wedge = Shape::hull({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  const ModelShape whole = compound({Shape::box({1, 2, 3}), Shape::capsule(0.5, 0.3), Shape::cylinder(0.7, 0.5), wedge},
                                    {{0}, {1, {0, 0, 2}}, {2, {0, 0, -2}}, {3}});
  expect_same_mass(whole, cook_shape(Shape::box({1, 2, 3})), 3e-3);
}

}  // namespace
}  // namespace scree::test

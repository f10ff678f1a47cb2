#include <gtest/gtest.h>

#include <cmath>

#include "host/reference/triangle_tree.h"
#include "tests/support/random_shapes.h"

namespace scree::reference {
namespace {

TEST(ReferenceTree, FindsWhatTestingEveryTriangleFinds) {
  std::vector<double> row;
  for (int i = -10; i <= 10; ++i) row.push_back(std::sin(0.4 * i));
  const ModelShape mesh = cook_shape(Shape::heightfield(std::vector(row.size(), row), {0.4, 0.4}));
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

}  // namespace
}  // namespace scree::reference

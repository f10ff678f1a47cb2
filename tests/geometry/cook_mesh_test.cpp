#include <gtest/gtest.h>

#include <algorithm>

#include "host/model/model.h"
#include "tests/geometry/meshes.h"

namespace scree::test {
namespace {

std::size_t open_edges(const ModelShape& mesh) {
  std::size_t count = 0;
  for (const MeshTriangle& t : mesh.triangles)
    count += static_cast<std::size_t>(std::ranges::count(t.beyond, kOpenEdge));
  return count;
}

TEST(CookMesh, RoundedSoupOfMixedWindingIsWeldedShut) {
  const Shape clean = octahedron();
  Shape soup = Shape::mesh({}, {});
  for (const Triangle& triangle : clean.triangles) {
    const auto n = static_cast<std::uint32_t>(soup.points.size());
    for (const std::uint32_t corner : triangle) {
      const Vec3 p = clean.points[corner];
      soup.points.push_back({p.x + 4e-8 * n, p.y - 4e-8 * n, p.z});
    }
    soup.triangles.push_back(n % 2 == 0 ? Triangle{n, n + 1, n + 2} : Triangle{n, n + 2, n + 1});
  }
  const ModelShape mesh = cook_shape(soup);
  ASSERT_EQ(mesh.vertices.size(), 6);
  ASSERT_EQ(mesh.triangles.size(), 8);
  ASSERT_EQ(open_edges(mesh), 0);
  EXPECT_NEAR(mesh.bounding_radius, 1, 1e-5);
  for (const MeshTriangle& t : mesh.triangles) {
    // Across an edge of an octahedron lies the opposite of the third corner.
    for (std::size_t k = 0; k < 3; ++k)
      EXPECT_LT(glm::length(mesh.vertices[t.beyond[k]] + mesh.vertices[t.corners[(k + 2) % 3]]), 1e-5);
  }
}

TEST(CookMesh, DropsRepeatedAndDegenerateTriangles) {
  const ModelShape mesh = cook_shape(
      Shape::mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {2, 0, 0}}, {{0, 1, 2}, {2, 1, 0}, {1, 1, 2}, {0, 1, 3}}));
  ASSERT_EQ(mesh.triangles.size(), 1);
  EXPECT_EQ(open_edges(mesh), 3);
}

TEST(CookMesh, FloorContinuesPastAWallOnItsSeam) {
  const ModelShape mesh = cook_shape(
      Shape::mesh({{0, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, 0, 1}, {1, 0, 0}}, {{0, 1, 2}, {1, 0, 3}, {0, 1, 4}}));
  EXPECT_EQ(mesh.triangles[0].beyond, (Triangle{4, kOpenEdge, kOpenEdge}));
  EXPECT_EQ(mesh.triangles[2].beyond[0], 2);
}

TEST(CookMesh, FineMeshFarFromItsOriginKeepsItsDetail) {
  const ModelShape mesh = cook_shape(Shape::mesh({{9e5, 0, 0}, {9e5 + 0.5, 0, 0}, {9e5, 0.5, 0}}, {{0, 1, 2}}));
  EXPECT_EQ(mesh.vertices.size(), 3);
}

TEST(CookMesh, HeightfieldIsACentredMesh) {
  const ModelShape mesh = cook_shape(Shape::heightfield({{1, 2, 3}, {4, 5, 6}}, {2, 10}));
  EXPECT_EQ(mesh.type, ShapeType::kMesh);
  EXPECT_EQ(mesh.triangles.size(), 4);
  EXPECT_EQ(open_edges(mesh), 6);
  EXPECT_EQ(std::ranges::count(mesh.vertices, glm::dvec3(2, -5, 3)), 1);
  EXPECT_EQ(std::ranges::count(mesh.vertices, glm::dvec3(-2, 5, 4)), 1);
}

}  // namespace
}  // namespace scree::test

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <set>

#include "host/geometry/hull.h"
#include "scree/geometry.h"
#include "tests/geometry/point_sets.h"
#include "tests/geometry/refusal.h"

namespace scree::test {
namespace {

void expect_closed_surface(const model::Hull& hull) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
  for (const HullFace& face : hull.faces) {
    for (std::size_t i = 0; i < face.corners.size(); ++i) {
      EXPECT_TRUE(edges.emplace(face.corners[i], face.corners[(i + 1) % face.corners.size()]).second);
    }
  }
  for (const auto& [from, to] : edges) EXPECT_TRUE(edges.contains({to, from}));
  EXPECT_EQ(hull.vertices.size() + hull.faces.size(), edges.size() / 2 + 2) << "Euler's formula";
}

// Closed, with convex faces that are flat and have every input point behind them.
void expect_sound_hull(const std::vector<Vec3>& points, double tolerance) {
  const model::Hull hull = model::make_hull(points);
  expect_closed_surface(hull);
  for (const HullFace& face : hull.faces) {
    const auto corner = [&](std::size_t i) { return hull.vertices[face.corners[i % face.corners.size()]]; };
    double highest = 0;
    for (const Vec3& p : points) highest = std::max(highest, glm::dot(face.normal, model::to_glm(p) - corner(0)));
    ASSERT_LE(highest, tolerance);
    for (std::size_t i = 0; i < face.corners.size(); ++i) {
      ASSERT_NEAR(glm::dot(face.normal, corner(i) - corner(0)), 0, tolerance);
      ASSERT_GT(glm::dot(face.normal, glm::cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i + 1))), 0);
    }
  }
}

std::vector<Vec3> shaken(std::vector<Vec3> points, double noise, std::uint64_t seed) {
  model::RandomStream random(seed, 1, 0);
  for (Vec3& p : points) {
    for (double* coordinate : {&p.x, &p.y, &p.z}) *coordinate += noise * random.signed_unit();
  }
  return points;
}

std::string refusal(const std::vector<Vec3>& points) {
  return refusal_of([&] { convex_hull(points); });
}

TEST(ConvexHull, CubeHasACanonicalOrder) {
  const Polyhedron cube = convex_hull(box_surface({1, 1, 1}, 5));
  const std::vector<Vec3> vertices{{-1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {-1, 1, 1},
                                   {1, -1, -1},  {1, -1, 1},  {1, 1, -1},  {1, 1, 1}};
  const std::vector<std::vector<std::uint32_t>> faces{{0, 1, 3, 2}, {0, 2, 6, 4}, {0, 4, 5, 1},
                                                      {1, 5, 7, 3}, {2, 3, 7, 6}, {4, 6, 7, 5}};
  EXPECT_EQ(cube.vertices, vertices);
  EXPECT_EQ(cube.faces, faces);
}

TEST(ConvexHull, OrderAndRepeatsOfPointsDoNotMatter) {
  const std::vector<Vec3> points = sphere_surface(60);
  std::vector<Vec3> others(points.rbegin(), points.rend());
  others.insert(others.end(), points.begin(), points.begin() + 20);
  EXPECT_EQ(convex_hull(others).vertices, convex_hull(points).vertices);
  EXPECT_EQ(convex_hull(others).faces, convex_hull(points).faces);
}

TEST(ConvexHull, FacesStayWholeAfterARotationRoundedToFloat) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const glm::dvec3 offset(seed % 2 == 0 ? 0 : 30);
    const auto turned = [&](const auto& points) {
      return rounded_to_float(moved(points, some_rotation(seed), offset));
    };
    const Polyhedron box = convex_hull(turned(box_surface({0.5, 0.3, 0.1}, 5)));
    EXPECT_EQ(box.vertices.size(), 8);
    EXPECT_EQ(box.faces.size(), 6);
    const Polyhedron rod = convex_hull(turned(prism(24, 0.3, 0.5)));
    EXPECT_EQ(rod.vertices.size(), 48);
    EXPECT_EQ(rod.faces.size(), 26);
  }
}

TEST(ConvexHull, IsSoundAtEveryLevelOfNoise) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const double noise = std::pow(10, -2 - 0.1 * seed);
    for (const std::vector<Vec3>& points : {box_surface({0.5, 0.5, 0.5}, 5), prism(40, 0.5, 0.01)}) {
      expect_sound_hull(moved(shaken(points, noise, seed), some_rotation(seed)), 2e-5);
    }
  }
}

TEST(ConvexHull, IsSoundOnAlmostFlatLenses) {
  for (const double thickness : {1e-1, 1e-2, 1e-3, 1e-4, 3e-5}) {
    SCOPED_TRACE(thickness);
    std::vector<Vec3> points = sphere_surface(300);
    for (Vec3& p : points) p = {0.5 * p.x, 0.5 * p.y, thickness * p.z};
    expect_sound_hull(points, 2e-5);
  }
}

TEST(ConvexHull, NoEdgeIsTooShortForFloat32) {
  for (int seed = 0; seed < 100; ++seed) {
    std::vector<Vec3> cone = prism(60, 1, 0);  // every point twice
    cone.push_back({0, 0, 0.1});
    const model::Hull hull = model::make_hull(moved(shaken(cone, 5e-6, seed), some_rotation(seed)));
    for (const HullFace& face : hull.faces) {
      for (std::size_t i = 0; i < face.corners.size(); ++i) {
        const std::uint32_t next = face.corners[(i + 1) % face.corners.size()];
        ASSERT_GT(glm::distance(hull.vertices[face.corners[i]], hull.vertices[next]), 2e-6) << seed;
      }
    }
  }
}

TEST(ConvexHull, LimitsVerticesAndNotPoints) {
  EXPECT_EQ(convex_hull(sphere_surface(1024)).vertices.size(), 1024);
  EXPECT_EQ(convex_hull(box_surface({1, 1, 1}, 40)).vertices.size(), 8);
}

TEST(ConvexHull, SimplifiesToWithinHalfAPercentOfItsLength) {
  const auto stretched = [](std::vector<Vec3> points, const glm::dvec3& by) {
    for (Vec3& p : points) p = to_vec3(model::to_glm(p) * by);
    return moved(points, some_rotation(3), {5, 0, 0});
  };
  const std::vector<Vec3> ball = sphere_surface(20'000);
  // Each is 2 long.
  for (const auto& points : {sphere_surface(1025), sphere_surface(1500), ball, shaken(ball, 1e-4, 1),
                             stretched(ball, {1, 1, 0.01}), stretched(ball, {1, 0.2, 0.2}), prism(900, 0.8, 0.6)}) {
    expect_sound_hull(points, 0.01);
    const Polyhedron hull = convex_hull(points);
    EXPECT_LE(hull.vertices.size(), 1024);
    EXPECT_EQ(convex_hull({points.rbegin(), points.rend()}).vertices, hull.vertices);
  }
}

TEST(ConvexHull, RefusesPointsWithNoVolume) {
  EXPECT_CONTAINS(refusal({}), "at least 4 distinct points, and this has 0");
  EXPECT_CONTAINS(refusal(std::vector<Vec3>(9, {1, 2, 3})), "this has 1");
  EXPECT_CONTAINS(refusal(box_surface({1, 0, 0}, 5)), "no volume");
  EXPECT_CONTAINS(refusal(box_surface({1, 1, 0}, 5)), "no volume");
  EXPECT_CONTAINS(refusal(rounded_to_float(moved(box_surface({1, 1, 0}, 5), some_rotation(1)))), "no volume");
  EXPECT_CONTAINS(refusal({{0, 0, 0}, {std::numeric_limits<double>::quiet_NaN(), 0, 0}}), "point 1 of the hull");
}

}  // namespace
}  // namespace scree::test

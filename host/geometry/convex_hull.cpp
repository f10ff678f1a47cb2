#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "host/geometry/hull.h"
#include "host/model/ranges.h"
#include "host/model/vectors.h"
#include "scree/error.h"
#include "scree/geometry.h"

namespace scree {
namespace model {
namespace {

// The points, centred and scaled into a unit cube.
struct Cloud {
  std::vector<glm::dvec3> points;
  double size = 0;       // before scaling
  double tolerance = 0;  // after scaling
};

std::vector<glm::dvec3> sorted_distinct(const std::vector<Vec3>& input) {
  std::vector<glm::dvec3> points;
  points.reserve(input.size());
  for (const Vec3& p : input) {
    if (!kDirection.holds(p.x) || !kDirection.holds(p.y) || !kDirection.holds(p.z)) {
      throw InputError(fmt::format("point {} of the hull is not finite in float32", points.size()));
    }
    points.push_back(to_glm(p) + 0.0);  // turns -0 into +0
  }
  std::sort(points.begin(), points.end(),
            [](const auto& a, const auto& b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

Cloud normalised(const std::vector<glm::dvec3>& points) {
  glm::dvec3 low = points[0];
  glm::dvec3 high = points[0];
  for (const glm::dvec3& p : points) {
    low = glm::min(low, p);
    high = glm::max(high, p);
  }
  const double size = largest_magnitude(high - low);
  const double reach = std::max(largest_magnitude(low), largest_magnitude(high));
  // Points have often been rounded to float32 or to six digits, which moves them more the farther out they are.
  Cloud cloud{.points = points, .size = size, .tolerance = std::clamp(5e-7 * reach / size, 2e-6, 1e-4)};
  for (glm::dvec3& p : cloud.points) p = (p - 0.5 * (low + high)) / size;
  return cloud;
}

// Finds the point farthest from a point, then from their line, then from their plane.
bool encloses_volume(const Cloud& cloud) {
  std::vector<glm::dvec3> rest = cloud.points;
  for (glm::dvec3& p : rest) p -= cloud.points[0];
  for (int dimension = 0; dimension < 3; ++dimension) {
    const glm::dvec3 farthest = *std::max_element(
        rest.begin(), rest.end(), [](const auto& a, const auto& b) { return glm::dot(a, a) < glm::dot(b, b); });
    if (glm::length(farthest) <= 5 * cloud.tolerance) return false;
    const glm::dvec3 axis = unit(farthest);
    for (glm::dvec3& p : rest) p -= glm::dot(p, axis) * axis;
  }
  return true;
}

// A vertex of only two faces lies along their shared edge.
void drop_edge_points(std::vector<Polygon>& faces, std::size_t point_count) {
  std::vector<std::uint32_t> valence(point_count);
  for (const Polygon& face : faces) {
    for (const std::uint32_t corner : face) ++valence[corner];
  }
  for (Polygon& face : faces) std::erase_if(face, [&](std::uint32_t corner) { return valence[corner] < 3; });
}

std::vector<std::uint32_t> corners_used(const std::vector<Polygon>& faces) {
  std::vector<std::uint32_t> used;
  for (const Polygon& face : faces) used.insert(used.end(), face.begin(), face.end());
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  return used;
}

// The normal of a face that is convex, and flat with every point behind it.
std::optional<glm::dvec3> sound_normal(const Polygon& face, const Cloud& cloud) {
  const std::size_t n = face.size();
  const auto corner = [&](std::size_t i) { return cloud.points[face[i % n]]; };
  glm::dvec3 area{};
  for (std::size_t i = 2; i < n; ++i) area += glm::cross(corner(i - 1) - corner(0), corner(i) - corner(0));
  if (area == glm::dvec3(0)) return std::nullopt;
  const glm::dvec3 normal = unit(area) + 0.0;
  double lowest = glm::dot(normal, corner(0));
  for (std::size_t i = 0; i < n; ++i) {
    const glm::dvec3 turn = glm::cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i + 1));
    if (glm::dot(turn, normal) <= 0) return std::nullopt;
    lowest = std::min(lowest, glm::dot(normal, corner(i)));
  }
  const double limit = lowest + 4 * cloud.tolerance;
  const auto sticks_out = [&](const glm::dvec3& point) { return glm::dot(normal, point) > limit; };
  if (std::any_of(cloud.points.begin(), cloud.points.end(), sticks_out)) return std::nullopt;
  return normal;
}

// As many of the points as a hull may have, each the farthest outside the hull of those before it. It has no faces yet.
std::optional<Hull> simplified(const std::vector<glm::dvec3>& points, const Cloud& cloud, double merge_distance) {
  const std::vector<Polygon> faces =
      qhull_faces(cloud.points, merge_distance, kMaxHullVertices - 4, /*farthest_first=*/true);
  if (faces.empty()) return std::nullopt;
  Hull hull;
  for (const std::uint32_t point : corners_used(faces)) hull.vertices.push_back(points[point]);
  return hull;
}

std::optional<Hull> try_hull(const std::vector<glm::dvec3>& points, const Cloud& cloud, double merge_distance) {
  std::vector<Polygon> faces = qhull_faces(cloud.points, merge_distance, 4 * kMaxHullVertices);
  if (faces.empty()) return std::nullopt;
  drop_edge_points(faces, points.size());
  const std::vector<std::uint32_t> used = corners_used(faces);
  if (used.size() > kMaxHullVertices) return simplified(points, cloud, merge_distance);
  for (Polygon& face : faces) std::rotate(face.begin(), std::min_element(face.begin(), face.end()), face.end());
  std::sort(faces.begin(), faces.end());

  Hull hull;
  for (const std::uint32_t point : used) hull.vertices.push_back(points[point]);
  for (Polygon& face : faces) {
    const std::optional<glm::dvec3> normal = sound_normal(face, cloud);
    if (!normal) return std::nullopt;
    for (std::uint32_t& corner : face) {
      corner = static_cast<std::uint32_t>(std::lower_bound(used.begin(), used.end(), corner) - used.begin());
    }
    hull.faces.push_back({*normal, std::move(face)});
  }
  return hull;
}

Cloud solid_cloud(const std::vector<glm::dvec3>& distinct) {
  if (distinct.size() < 4) {
    throw InputError(fmt::format("a hull needs at least 4 distinct points, and this has {}", distinct.size()));
  }
  Cloud cloud = normalised(distinct);
  if (!encloses_volume(cloud)) {
    throw InputError(
        "the points are coplanar, so the hull has no volume; add points off their plane, or use a thin box");
  }
  return cloud;
}

Hull sound_hull(const std::vector<glm::dvec3>& distinct, const Cloud& cloud) {
  // On a gently curved surface, merging can leave a bent or concave face. Merging less then gives a sound hull.
  for (const double share : {1.0, 0.1, 1e-3, 1e-5, 0.0}) {
    if (std::optional<Hull> hull = try_hull(distinct, cloud, share * cloud.tolerance)) return std::move(*hull);
  }
  throw InputError("no sound hull was found; remove points that almost coincide, or round the coordinates");
}

std::vector<glm::dvec3> welded(const std::vector<glm::dvec3>& vertices, double distance) {
  std::vector<glm::dvec3> kept;
  for (const glm::dvec3& vertex : vertices) {
    const auto is_close = [&](const glm::dvec3& other) { return largest_magnitude(other - vertex) < distance; };
    if (std::none_of(kept.begin(), kept.end(), is_close)) kept.push_back(vertex);
  }
  return kept;
}

}  // namespace

Hull make_hull(const std::vector<Vec3>& points) {
  std::vector<glm::dvec3> distinct = sorted_distinct(points);
  for (;;) {
    const Cloud cloud = solid_cloud(distinct);
    Hull hull = sound_hull(distinct, cloud);
    // Vertices that almost coincide could become one in float32, and leave an edge with no direction.
    distinct = welded(hull.vertices, cloud.tolerance * cloud.size);
    if (distinct.size() == hull.vertices.size() && !hull.faces.empty()) return hull;
  }
}

}  // namespace model

Polyhedron convex_hull(const std::vector<Vec3>& points) {
  const model::Hull hull = model::make_hull(points);
  Polyhedron result;
  for (const glm::dvec3& v : hull.vertices) result.vertices.push_back({v.x, v.y, v.z});
  for (const HullFace& face : hull.faces) result.faces.push_back(face.corners);
  return result;
}

}  // namespace scree

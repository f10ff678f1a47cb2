#include "host/model/vectors.h"
#include "host/scene/mesh_file/formats.h"

namespace scree::mesh_file {
namespace {

// What is left of a polygon as its ears are cut off.
struct Ring {
  const std::vector<Vec3>& points;
  std::vector<std::uint32_t> corners;
  glm::dvec3 normal{};

  [[nodiscard]] std::uint32_t corner(std::size_t i) const { return corners[i % corners.size()]; }
  [[nodiscard]] glm::dvec3 at(std::size_t i) const { return model::to_glm(points[corner(i)]); }

  // Positive for a left turn, and 0 for three points in a line but for rounding.
  [[nodiscard]] double turn(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) const {
    const double area = glm::dot(glm::cross(b - a, c - a), normal);
    return area * area > 1e-20 * glm::dot(b - a, b - a) * glm::dot(c - a, c - a) ? area : 0;
  }

  // Whether the corner after `i` is convex, with no other corner in its triangle.
  [[nodiscard]] bool has_ear_after(std::size_t i) const {
    const glm::dvec3 a = at(i);
    const glm::dvec3 b = at(i + 1);
    const glm::dvec3 c = at(i + 2);
    if (turn(a, b, c) <= 0) return false;
    for (std::size_t k = 3; k < corners.size(); ++k) {
      const glm::dvec3 p = at(i + k);
      // A polygon with a hole passes twice through each end of the bridge to it.
      if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b && p != c) return false;
    }
    return true;
  }
};

}  // namespace

void triangulate(const std::vector<Vec3>& points, std::span<const std::uint32_t> corners, std::vector<Triangle>& out) {
  if (corners.size() == 3) {
    out.push_back({corners[0], corners[1], corners[2]});
    return;
  }
  Ring ring{points, {corners.begin(), corners.end()}};
  glm::dvec3 area{};
  for (std::size_t i = 2; i < corners.size(); ++i)
    area += glm::cross(ring.at(i - 1) - ring.at(0), ring.at(i) - ring.at(0));
  if (area != glm::dvec3(0)) ring.normal = model::unit(area);
  // Only a polygon that crosses itself or has no area runs out of ears. What is left of it becomes a fan.
  for (std::size_t i = 0, misses = 0; ring.corners.size() > 3 && misses < ring.corners.size(); ++i) {
    i %= ring.corners.size();
    ++misses;
    if (!ring.has_ear_after(i)) continue;
    out.push_back({ring.corner(i), ring.corner(i + 1), ring.corner(i + 2)});
    ring.corners.erase(ring.corners.begin() + static_cast<std::ptrdiff_t>((i + 1) % ring.corners.size()));
    misses = 0;
  }
  for (std::size_t i = 2; i < ring.corners.size(); ++i)
    out.push_back({ring.corner(0), ring.corner(i - 1), ring.corner(i)});
}

}  // namespace scree::mesh_file

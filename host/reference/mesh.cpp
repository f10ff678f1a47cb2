#include "host/reference/mesh.h"

#include <algorithm>

#include "host/reference/facet.h"
#include "host/reference/narrow_phase.h"

namespace scree::reference {
namespace {

constexpr double kMergeCosine = 1 - 1e-6;

std::vector<MeshTriangle> triangles_within_reach(const RigidBody& mesh, const RigidBody& body,
                                                 const ModelSettings& settings) {
  const Aabb box = swept_bounds(body, settings);
  const dvec3 arm = (box.lower + box.upper) / 2.0 - mesh.pose.centre;
  const dvec3 half = (box.upper - box.lower) / 2.0;
  const double travel = settings.dt * (length(mesh.velocity.at(arm)) + length(mesh.velocity.angular) * length(half));
  const dmat3 to_mesh = mat3_cast(conjugate(mesh.pose.orientation));
  const dvec3 extent = dmat3(abs(to_mesh[0]), abs(to_mesh[1]), abs(to_mesh[2])) * half + travel;
  std::vector<MeshTriangle> nearby;
  for (const std::uint32_t i : mesh.tree->near({to_mesh * arm - extent, to_mesh * arm + extent})) {
    nearby.push_back(mesh.pose.shape->triangles[i]);
  }
  return nearby;
}

// Among equals reduce() takes the first, which must be a corner of the patch and not a point of some seam within it.
void put_outermost_first(Points& points) {
  dvec3 middle(0);
  for (const ManifoldPoint& point : points) middle += point.on_b / static_cast<double>(points.size());
  std::ranges::stable_sort(points, {}, [&](const ManifoldPoint& point) { return -distance(point.on_b, middle); });
}

}  // namespace

std::vector<Manifold> collide_mesh(const RigidBody& mesh, const RigidBody& body, const ModelSettings& settings) {
  const std::vector<MeshTriangle> nearby = triangles_within_reach(mesh, body, settings);
  std::vector<Manifold> merged;
  for (const MeshTriangle& triangle : nearby) {
    const Manifold found = Facet(mesh, triangle, nearby, body).collide(settings);
    if (found.points.empty()) continue;
    const auto same = std::ranges::find_if(
        merged, [&](const Manifold& other) { return dot(other.normal, found.normal) > kMergeCosine; });
    if (same == merged.end()) {
      merged.push_back(found);
    } else {
      same->points.insert(same->points.end(), found.points.begin(), found.points.end());
    }
  }
  for (Manifold& manifold : merged) {
    put_outermost_first(manifold.points);
    manifold.points = reduce(manifold.points, manifold.normal, body.pose.shape->width);
  }
  return merged;
}

}  // namespace scree::reference

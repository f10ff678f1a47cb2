#include "host/reference/minkowski.h"

namespace scree::reference {
namespace {

constexpr int kMaxGjkIterations = 200;
constexpr double kGjkTolerance = 1e-13;

// From the nearest point towards the origin. A triangle's own normal stays exact however near the origin lies.
dvec3 towards_origin(const Nearest& nearest) {
  const auto& corners = nearest.face.vertices;
  const dvec3& point = nearest.vertex.point;
  if (nearest.face.size < 2) return -normalize(point);
  const dvec3 edge = corners[1].point - corners[0].point;
  const dvec3 normal =
      nearest.face.size == 2 ? cross(cross(edge, point), edge) : cross(edge, corners[2].point - corners[0].point);
  return dot(normal, point) == 0 ? -normalize(point) : normalize(dot(normal, point) < 0 ? normal : -normal);
}

}  // namespace

Estimate gjk(const Difference& difference) {
  const dvec3 between = difference.b.centre - difference.a.centre;
  const double tolerance = kGjkTolerance * difference.size();
  const dvec3 first = length(between) > tolerance ? normalize(between) : dvec3(0, 0, 1);
  Nearest nearest{.vertex = difference.furthest(first), .face = {}};
  nearest.face.add(nearest.vertex);
  Estimate best{.gap = -dot(nearest.vertex.point, first), .normal = first, .witness = {}};

  for (int i = 0; i < kMaxGjkIterations && nearest.face.size < 4; ++i) {
    const double upper_bound = length(nearest.vertex.point);
    if (upper_bound <= tolerance || upper_bound - best.gap <= tolerance) break;
    const dvec3 direction = towards_origin(nearest);
    const Vertex furthest = difference.furthest(direction);
    best.offer(direction, furthest);

    Simplex grown = nearest.face;
    grown.add(furthest);
    const Nearest next = nearest_to_origin(grown);
    if (length(next.vertex.point) >= upper_bound) break;
    nearest = next;
  }
  best.witness = nearest.vertex;
  return best;
}

}  // namespace scree::reference

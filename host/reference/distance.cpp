#include "host/reference/distance.h"

#include "host/reference/minkowski.h"

namespace scree::reference {
namespace {

// Nearer than this share of the shapes' size, GJK's direction is mostly rounding error.
constexpr double kTouching = 1e-6;
constexpr double kNearlySquare = 0.9999;

Proximity from_plane(const PosedShape& plane, const PosedShape& other) {
  const dvec3 normal = plane.plane_normal();
  const dvec3 lowest = support(other, -normal);
  const double distance = dot(lowest - plane.centre, normal);
  return {.distance = distance, .normal = normal, .on_a = lowest - distance * normal, .on_b = lowest};
}

// The searches only approach the normals of a cylinder's side, which are exactly square to its axis.
void try_side_of(const PosedShape& posed, const Difference& difference, Estimate& best) {
  if (!posed.is(ShapeType::kCylinder)) return;
  const dvec3 axis = posed.orientation * dvec3(0, 0, 1);
  const dvec3 across = best.normal - dot(best.normal, axis) * axis;
  if (length(across) > kNearlySquare) best.offer(normalize(across), difference.furthest(normalize(across)));
}

Proximity between_convex(const PosedShape& a, const PosedShape& b) {
  const Difference difference{a, b};
  Estimate cores = gjk(difference);
  if (cores.gap < kTouching * difference.size()) cores = epa(difference, cores);
  try_side_of(a, difference, cores);
  try_side_of(b, difference, cores);
  return {.distance = cores.gap - rounding(*a.shape) - rounding(*b.shape),
          .normal = cores.normal,
          .on_a = a.centre + cores.witness.from_a + rounding(*a.shape) * cores.normal,
          .on_b = a.centre + cores.witness.from_a - cores.witness.point - rounding(*b.shape) * cores.normal};
}

}  // namespace

Proximity signed_distance(const PosedShape& a, const PosedShape& b) {
  if (a.is(ShapeType::kPlane)) return from_plane(a, b);
  if (!b.is(ShapeType::kPlane)) return between_convex(a, b);
  const Proximity swapped = from_plane(b, a);
  return {.distance = swapped.distance, .normal = -swapped.normal, .on_a = swapped.on_b, .on_b = swapped.on_a};
}

}  // namespace scree::reference

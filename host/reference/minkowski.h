#pragma once

#include "host/reference/simplex.h"

// The signed distance of two convex sets is the largest gap between them along any direction. So every direction
// gives a lower bound, and GJK and EPA are two ways to search for the best.
namespace scree::reference {

// The Minkowski difference A - B of two shapes' cores.
struct Difference {
  PosedShape a;
  PosedShape b;

  [[nodiscard]] Vertex furthest(const dvec3& direction) const {
    const dvec3 from_a = core_support(a, direction);
    return {.point = (a.centre - b.centre) + (from_a - core_support(b, -direction)), .from_a = from_a};
  }

  // Tolerances are shares of this length.
  [[nodiscard]] double size() const { return a.shape->bounding_radius + b.shape->bounding_radius; }
};

struct Estimate {
  double gap = 0;  // along the normal
  dvec3 normal{};
  Vertex witness;

  // Takes a unit direction if it is no worse, given the furthest vertex along it.
  void offer(const dvec3& direction, const Vertex& furthest) {
    const double along = -dot(furthest.point, direction);
    if (along < gap) return;
    gap = along;
    normal = direction;
  }
};

// The distance of cores that are apart. For others, a lower bound and a point that they share.
Estimate gjk(const Difference& difference);

// Improves GJK's estimate for cores that overlap or all but touch.
Estimate epa(const Difference& difference, Estimate best);

}  // namespace scree::reference

#pragma once

#include "host/reference/shape.h"

namespace scree::reference {

struct Proximity {
  double distance = 0;  // negative in overlap: then the shortest move that would part the shapes
  dvec3 normal{};       // unit, from a towards b
  dvec3 on_a{};         // the nearest, or deepest, points of the two surfaces
  dvec3 on_b{};
};

// For any two shapes but two planes. The distance is the gap along the normal, exactly.
Proximity signed_distance(const PosedShape& a, const PosedShape& b);

}  // namespace scree::reference

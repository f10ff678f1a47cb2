#pragma once

#include "kernels/core/state/world.h"

namespace scree::kernels {

// The way that a body's centre went in the step just committed, backwards from where it is.
struct Trail {
  Vec3 bend;
  Vec3 start;

  static SCREE_INLINE Trail of(const WorldView& world, Index body) {
    const Vec3 start = world.bodies.origin[body].xyz() - world.bodies.position[body].xyz();
    return {start + world.bend_of(body), start};
  }

  // Whether meets(from, to) holds for one of its segments.
  template <class Meets>
  [[nodiscard]] SCREE_INLINE bool any_segment(Meets meets) const {
    for (int segment = 0; segment < 2; ++segment) {
      const Vec3 from = segment == 0 ? Vec3(0) : bend;
      const Vec3 to = segment == 0 ? bend : start;
      if (from != to && meets(from, to)) return true;
    }
    return false;
  }
};

}  // namespace scree::kernels

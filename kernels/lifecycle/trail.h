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

  // Whether meets(from, to) holds for one of its legs.
  template <class Meets>
  [[nodiscard]] SCREE_INLINE bool any_leg(Meets meets) const {
    for (int leg = 0; leg < 2; ++leg) {
      const Vec3 from = leg == 0 ? Vec3(0) : bend;
      const Vec3 to = leg == 0 ? bend : start;
      if (from != to && meets(from, to)) return true;
    }
    return false;
  }
};

}  // namespace scree::kernels

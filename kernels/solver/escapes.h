#pragma once

#include "kernels/solver/solver_view.h"

// Contacts are found along the path that a body starts a step on. A blow may send it along another, and through a thin
// wall. So a step in which some body strays far is done again, with that path searched too.
namespace scree::kernels {

inline constexpr Index kMostRedos = 4;
inline constexpr float kSafeStray = 0.4F;  // widths: its centre is then still on the right side of whatever it met

template <Index kTile>
SCREE_INLINE void note_escape(const WorldView& world, const SolverView<kTile>& solver, Index body) {
  const Shape shape = world.shape_of(body);
  const Vec3 moved = solver.drift[body].linear.xyz();
  if (!(length(moved) > kSafeStray * shape.width)) return;
  const Reach reach = reach_of(world, body, shape);
  const auto distance_from = [&](Vec3 path) {
    return length(Segment{path * 0.5F, path * 0.5F}.nearest(moved) - moved);
  };
  const float strayed = min(distance_from(reach.travel), distance_from(reach.detour));
  const float rounding = 1e-5F * length(moved);
  if (!(strayed > reach.stray + reach.skin + kSafeStray * shape.width + rounding)) return;
  world.detour.set(body, reach.detour == reach.travel ? pack(moved) : pack(reach.detour, strayed));
  world.counters.atomic_max(kAnyEscape, 1);
}

}  // namespace scree::kernels

#pragma once

#include "kernels/solver/setbacks.h"

// A fast, heavy body can drive a light one into a wall before the passes have carried the wall's force back to it.
namespace scree::kernels {

inline constexpr float kDeepestCrush = 0.3F;  // widths
inline constexpr float kSlack = 0.02F;        // of that: how much deeper a pair may get that starts past it

// The first pass tells the others whether there is anything to do.
template <Index kTile, bool kFirst>
struct FindCrushes {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index row) const {
    const Index points = solver.rows.points_of(row);
    if (solver.rows.rank_of(row, points) == kNoIndex) return;
    const RowLinks links = solver.rows.links[row];
    const Twist drift_a = solver.drift[links.a];
    const Twist drift_b = solver.drift[links.b];
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, points);
    const Patch<float> patch = Patch<float>::load(fields);
    const Wide3<float> by_a = patch.relative(widen(drift_a), widen(Twist{})).lift;
    const Wide3<float> by_b = patch.relative(widen(Twist{}), widen(drift_b)).lift;
    const float deepest = -kDeepestCrush * min(width_if_dynamic(links.a), width_if_dynamic(links.b));
    for (Index j = 0; j < points; ++j) {
      const Offset<float> at = load_offset(fields, points, j);
      const float start = fields.get(RowFields{points}.point(j) + RowFields::kSeparation);
      const float excess =
          min(deepest, start + kSlack * deepest) - (start + at.normal_part(by_a) + at.normal_part(by_b));
      if (!(excess > 0)) continue;
      const float from_a = drifts_fast(world, links.a, drift_a) ? max(-at.normal_part(by_a), 0.0F) : 0.0F;
      const float from_b = drifts_fast(world, links.b, drift_b) ? max(-at.normal_part(by_b), 0.0F) : 0.0F;
      if (from_a > 0) hold_back(links.a, excess / (from_a + from_b));
      if (from_b > 0) hold_back(links.b, excess / (from_a + from_b));
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE float width_if_dynamic(Index body) const {
    return world.bodies.traits[body].has(kDynamicBody) ? world.shape_of(body).width : kHuge;
  }

  SCREE_INLINE void hold_back(Index body, float share) const {
    set_back(world, body, share);
    if constexpr (kFirst) enable_setbacks(world.counters);
  }
};

}  // namespace scree::kernels

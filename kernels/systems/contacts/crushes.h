#pragma once

#include "kernels/systems/contacts/toi_clamps.h"

// A fast, heavy body can drive a light one into a wall before the passes have carried the wall's force back to it.
namespace scree::kernels {

inline constexpr float kDeepestCrush = 0.3F;  // widths
inline constexpr float kSlack = 0.02F;        // of that: how much deeper a pair may get that starts past it

template <Index kTile>
struct FindCrushes {
  WorldView world;
  SolverView<kTile> solver;
  bool first;  // it then tells the later passes whether there is anything to do

  // Nearly every row is far from the depth that would crush even the thinnest body.
  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    constexpr RowFields kAt{kBin};
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kBin);
    const Wide3<T> moved = solver.relative(solver.drift, row, Patch<T>::load(fields, kBin)).lift;
    T least(kHuge);
    for (Index j = 0; j < kAt.points(); ++j)
      least = min(fields.get(kAt.separation(j)) + load_offset(fields, kAt, j).normal_part(moved), least);
    const T shallow(-0.9F * kDeepestCrush * world.params.readable(0, 1)->least_width);
    each_lane_where<T>(least < shallow, [&](Index lane) { examine(row + lane); });
  }

 private:
  SCREE_APART void examine(Index row) const {
    const RowFields at{solver.rows.bin_of(row)};
    if (solver.rows.is_padding(row, at.bin)) return;
    const Sides sides = solver.rows.sides[row];
    const Twist drift_a = solver.drift[sides.a];
    const Twist drift_b = solver.drift[sides.b];
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, at.bin);
    const Patch<float> patch = Patch<float>::load(fields, at.bin);
    const Wide3<float> by_a = patch.relative(widen(drift_a), widen(Twist{})).lift;
    const Wide3<float> by_b = patch.relative(widen(Twist{}), widen(drift_b)).lift;
    const float deepest = -kDeepestCrush * min(width_if_dynamic(sides.a), width_if_dynamic(sides.b));
    for (Index j = 0; j < at.points(); ++j) {
      const Offset<float> offset = load_offset(fields, at, j);
      const float start = fields.get(at.separation(j));
      const float excess =
          min(deepest, start + kSlack * deepest) - (start + offset.normal_part(by_a) + offset.normal_part(by_b));
      if (!(excess > 0)) continue;
      const float from_a = drifts_fast(world, sides.a, drift_a) ? max(-offset.normal_part(by_a), 0.0F) : 0.0F;
      const float from_b = drifts_fast(world, sides.b, drift_b) ? max(-offset.normal_part(by_b), 0.0F) : 0.0F;
      if (from_a > 0) hold_back(sides.a, excess / (from_a + from_b));
      if (from_b > 0) hold_back(sides.b, excess / (from_a + from_b));
    }
  }

  [[nodiscard]] SCREE_INLINE float width_if_dynamic(Index body) const {
    return world.bodies.traits[body].has(kDynamicBody) ? world.shape_of(body).width : kHuge;
  }

  SCREE_INLINE void hold_back(Index body, float share) const {
    if (!may_set_back(world, body)) return;
    set_back(world, body, share);
    if (first) enable_toi_clamps(world.counters);
  }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/solver/solver_view.h"

// A fast, heavy body can drive a light one into a wall before the passes have carried the wall's force back to it. A
// body that would end a step that deep is moved only part of its way. It keeps its velocity, for the next step to work
// on.
namespace scree::kernels {

inline constexpr float kDeepestCrush = 0.3F;  // widths
inline constexpr float kFastDrift = 0.05F;    // widths in a step
inline constexpr float kSlack = 0.02F;        // of that: how much deeper a pair may get that starts past it
inline constexpr Index kCrushPasses = 4;      // each reaches one body further back

SCREE_INLINE bool drifts_fast(const WorldView& world, Index body, const Twist& drift) {
  if (!world.bodies.traits[body].has(kDynamicBody)) return false;
  const Shape shape = world.shape_of(body);
  return length(drift.linear.xyz()) + length(drift.angular.xyz()) * shape.swing_radius() > kFastDrift * shape.width;
}

template <Index kTile>
struct FindFastBodies {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index body) const {
    if (!drifts_fast(world, body, solver.drift[body])) return;
    world.held_back.set(body, 0);
    world.counters.atomic_max(kFastRows, world.counters[kRows]);
  }
};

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
    world.held_back.atomic_max(body, bit_cast<Index>(min(share, 1.0F)));
    if constexpr (kFirst) {
      world.counters.atomic_max(kCrushRows, world.counters[kRows]);
      world.counters.atomic_max(kCrushBodies, world.counters[kBodies]);
    }
  }
};

template <Index kTile>
struct ShortenDrifts {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index body) const {
    const Twist drift = solver.drift[body];
    if (!drifts_fast(world, body, drift) || world.held_back[body] == 0) return;
    const float kept = 1 - bit_cast<float>(world.held_back[body]);
    world.held_back.set(body, 0);
    solver.drift.set(body, {pack(drift.linear.xyz() * kept), pack(drift.angular.xyz() * kept)});
    if (world.bodies.traits[body].has(kParticle)) return;
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const WideQuat<float> turn = fields.get4(BodyFields::kTurn);
    fields.set(BodyFields::kTurn,
               WideQuat<float>{turn.v * (kept * sign(turn.w)), 1 - kept + kept * abs(turn.w)}.normalized());
  }
};

// After the substeps.
template <class Device>
void undo_crushes(Device& device, const WorldView& world, const SolverView<Device::kTile>& solver) {
  constexpr Index kTile = Device::kTile;
  const auto rows = [&](Counter counter) { return count_of(world.counters, counter, solver.rows.links.size()); };
  device.for_each(world.body_count(), FindFastBodies<kTile>{world, solver});
  device.for_each(rows(kFastRows), FindCrushes<kTile, true>{world, solver});
  for (Index pass = 0; pass < kCrushPasses; ++pass) {
    if (pass > 0) device.for_each(rows(kCrushRows), FindCrushes<kTile, false>{world, solver});
    device.for_each(world.body_count(kCrushBodies), ShortenDrifts<kTile>{world, solver});
  }
}

}  // namespace scree::kernels

#pragma once

#include "kernels/solve/retries.h"

// The last guard against tunnelling. A fast body whose step would end badly is moved only part of its way. It keeps its
// velocity, for the next step to work on. If it met a moving wall, its way is that as seen from the wall, which would
// else overtake it. `walls` has that wall's rank plus 1, or 0 if it met none, or kNoIndex if it met a static one.
namespace scree::kernels {

inline constexpr float kFastDrift = 0.05F;  // widths in a step
// In `walls`: it was not fast as the substeps left it. One that has been set back since may only look slow.
inline constexpr Index kSlow = kNoIndex - 1;

SCREE_INLINE bool drifts_fast(const WorldView& world, Index body, const Twist& drift) {
  if (!world.bodies.traits[body].has(kDynamicBody)) return false;
  const Shape shape = world.shape_of(body);
  return length(drift.linear.xyz()) + length(drift.angular.xyz()) * shape.swing_radius() > kFastDrift * shape.width;
}

// A concave body that was tracked may be hooked into others, and its chord would take it through them.
SCREE_INLINE bool may_set_back(const WorldView& world, Index body) {
  return (world.notes[body] & kTracked) == 0 || !is_concave(world.shape_of(body).kind);
}

SCREE_INLINE void set_back(const WorldView& world, Index body, float share) {
  world.held_back.atomic_max(body, bit_cast<Index>(min(share, 1.0F)));
}

// Most steps skip the passes that apply time-of-impact clamps.
SCREE_INLINE void enable_toi_clamps(Counters counters) {
  counters.atomic_max(kCrushRows, counters[kRows]);
  counters.atomic_max(kCrushPairs, counters[kPairs]);
  counters.atomic_max(kCrushBodies, counters[kBodies]);
}

// It also notes escapes. Once the tries have run out, it sets back a body that a blow has set spinning.
template <Index kTile>
struct FindFastBodies {
  WorldView world;
  SolverView<kTile> solver;
  Span<Index> walls;

  SCREE_HD void operator()(Index body) const {
    constexpr float kSafeTurn = 0.4F;  // rad

    const Twist drift = solver.drift[body];
    const bool is_fast = drifts_fast(world, body, drift);
    walls.set(body, is_fast ? 0 : Index{kSlow});
    if (!is_fast && (world.notes[body] & kFirstNotes) != kCruising) return;
    const Shape shape = world.shape_of(body);
    const float gained =
        length(drift.angular.xyz()) - length(world.bodies.velocity[body].angular.xyz()) * world.params[0].dt;
    // A solid link is collided between the substeps, but only with what it was expected to reach.
    const bool counts = world.links.has(body) ? shape.kind == ShapeKind::kSolid : gained > kSafeTurn;
    const float swing = counts ? min(gained, 2.0F) * shape.swing_radius() : 0.0F;
    const bool is_last_try = world.counters[kRedos] == kMostRedos;
    if (!is_last_try) ask_for_retry(world, solver, body, swing);
    if (!is_fast) return;
    world.counters.atomic_max(kFastRows, world.counters[kRows]);
    world.counters.atomic_max(kFastPairs, world.counters[kPairs]);
    const bool overturns = is_last_try && !world.links.has(body) && may_set_back(world, body) &&
                           swing > world.retry_travel[body].w + kSafeStray * shape.width;
    world.held_back.set(body, bit_cast<Index>(overturns ? 1 - kSafeTurn / gained : 0.0F));
    if (overturns) enable_toi_clamps(world.counters);
  }
};

template <Index kTile>
struct ShortenDrifts {
  WorldView world;
  SolverView<kTile> solver;
  Span<Index> walls;

  SCREE_HD void operator()(Index body) const {
    const Twist drift = solver.drift[body];
    if (walls[body] == kSlow || world.held_back[body] == 0) return;
    const float kept = 1 - bit_cast<float>(world.held_back[body]);
    world.held_back.set(body, 0);
    solver.drift.set(body,
                     {pack(drift.linear.xyz() * kept + carried(body) * (1 - kept)), pack(drift.angular.xyz() * kept)});
    if (world.bodies.traits[body].has(kParticle)) return;
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const WideQuat<float> turn = fields.get4(BodyFields::kTurn);
    fields.set(BodyFields::kTurn,
               WideQuat<float>{turn.v * (kept * sign(turn.w)), 1 - kept + kept * abs(turn.w)}.normalized());
  }

 private:
  [[nodiscard]] SCREE_INLINE Vec3 carried(Index body) const {
    if (walls[body] == 0 || walls[body] == kNoIndex) return Vec3(0);
    const Index wall = world.order.at_rank(walls[body] - 1);
    const WideQuat<float> turn = solver.template rotor<float>(wall).turn_in_world();
    return solver.drift[wall].linear.xyz() + narrow(turn.displacement(widen(world.offset_of({wall, body}))));
  }
};

}  // namespace scree::kernels

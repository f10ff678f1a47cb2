#pragma once

#include "kernels/solver/clearing.h"

// The only kernels that change the state. Until they run, a step can be dropped and done again.
namespace scree::kernels {

struct NextState {
  Vec3 position;
  Quat orientation;
  Vec3 linear;
  Vec3 angular;
};

template <Index kTile>
SCREE_INLINE NextState next_state(const WorldView& world, const SolverView<kTile>& solver, Index i) {
  Vec3 shift = solver.drift[i].linear.xyz();
  const Rotor<float> rotor = solver.template rotor<float>(i);
  WideQuat<float> turn = rotor.turn_in_world();
  if (world.counters[kAnyDebt] != 0) {
    const Twist nudge = solver.nudge[i];
    shift += nudge.linear.xyz();
    turn = WideQuat<float>{widen(nudge.angular.xyz() * 0.5F), 1} * turn;
  }
  const Quat before = world.bodies.orientation[i].quat();
  const WideQuat<float> after = (turn * widen(before)).normalized();
  const bool turned = flushed(narrow(turn.v), kTiny) != Vec3(0);
  const Twist motion = solver.motion[i];
  // Adding 0 makes every zero positive, so that the bits do not depend on which passes had work in other worlds.
  return {world.bodies.position[i].xyz() + shift + 0.0F,
          turned ? Quat(flushed(after.w, kSlowest), flushed(narrow(after.v), kSlowest)) : before,
          flushed(motion.linear.xyz(), kSlowest),
          flushed(narrow(rotor.true_spin(widen(motion.angular.xyz()))), kSlowest)};
}

template <Index kTile>
struct FindNonFinite {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index i) const {
    if (!world.bodies.traits[i].has(kMovingBody)) return;
    const NextState next = next_state(world, solver, i);
    // A spin whose square overflows normalises the quaternion to zero.
    const bool unit = dot(next.orientation, next.orientation) > 0.5F;
    if (!(unit && is_finite(next.position) && is_finite(next.linear) && is_finite(next.angular)))
      blame(world.counters, i);
  }
};

// The point of no return.
struct AcceptStep {
  Counters counters;

  SCREE_HD void operator()() const {
    if (counters[kFaultyBody] != 0) return counters.set(kHalt, kNonFinite);
    counters.set(kStepsRun, counters[kStepsRun] + 1);
    counters.set(kCachedContacts, counters[kContacts]);
    counters.set(kCachedPoints, counters[kPoints]);
    counters.set(kLastPairs, counters[kPairs]);
    counters.set(kEpaFallbacksInRun, counters[kEpaFallbacksInRun] + counters[kEpaFallbacks]);
  }
};

template <Index kTile>
struct CommitBodies {
  WorldView world;
  SolverView<kTile> solver;
  Span<const Index> first_as_low;

  SCREE_HD void operator()(Index i) const {
    const Bodies& bodies = world.bodies;
    world.cache.first_contact.set(i + 1, first_as_low[i + 1]);
    world.cache.origin.set(i, bodies.position[i]);
    BodyTraits traits = bodies.traits[i];
    if (traits.has(kFreshBody)) {
      traits.flags &= ~kFreshBody;
      bodies.traits.set(i, traits);
    }
    if (!traits.has(kMovingBody)) return;
    const NextState next = next_state(world, solver, i);
    bodies.position.set(i, pack(next.position));
    bodies.orientation.set(i, pack(next.orientation));
    bodies.velocity.set(i, {pack(next.linear), pack(next.angular)});
  }
};

template <Index kTile>
struct CommitContacts {
  ContactCache cache;
  SolverView<kTile> solver;
  Span<const Index> by_bin;

  SCREE_HD void operator()(Index row) const {
    const Rows<kTile>& rows = solver.rows;
    const Index points = rows.points_of(row);
    const Index rank = rows.rank_of(row, points);
    if (rank == kNoIndex) return;
    const TiledRow<float, kTile> fields = rows.template fields<float>(row, points);
    const Patch<float> patch = Patch<float>::load(fields);
    const RowLinks links = rows.links[row];
    const Index first_point =
        rows.counters[kBinFirstPoint + points - 1] + (rank - rows.counters[kBinFirstContact + points - 1]) * points;
    cache.contacts.set(by_bin[rank], {narrow(patch.basis.normal), debt_left(solver, row, points, patch), links.a,
                                      links.b, first_point, points});
    for (Index j = 0; j < points; ++j) {
      const Index point = RowFields{points}.point(j);
      const Vec3 impulse = narrow(patch.in_world(fields.get3(point + RowFields::kSolved)));
      cache.points.set(first_point + j, {arm_to(patch, load_offset(fields, points, j)),
                                         fields.get(point + RowFields::kSeparation), flushed(impulse, kTiny)});
    }
  }
};

}  // namespace scree::kernels

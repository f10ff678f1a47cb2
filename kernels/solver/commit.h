#pragma once

#include "kernels/solver/clearing.h"
#include "kernels/solver/escapes.h"

// The kernels that move the bodies. Until they run, a step can be dropped and done again.
namespace scree::kernels {

struct NextState {
  Vec3 position;
  Quat orientation;
  Vec3 linear;
  Vec3 angular;
};

template <Index kTile>
SCREE_INLINE NextState next_state(const WorldView& world, const SolverView<kTile>& solver, Index i) {
  const bool nudged = world.counters[kAnyDebt] != 0;
  const Twist nudge = nudged ? solver.nudge[i] : Twist{};
  const Twist motion = solver.motion[i];
  // Adding 0 makes every zero positive, so that the bits do not depend on which passes had work in other worlds.
  const Vec3 position = world.bodies.position[i].xyz() + (solver.drift[i].linear.xyz() + nudge.linear.xyz()) + 0.0F;
  const Vec3 linear = flushed(motion.linear.xyz(), kSlowest);
  const Quat before = world.bodies.orientation[i].quat();
  if (world.bodies.traits[i].has(kParticle)) return {position, before, linear, Vec3(0)};

  const Rotor<float> rotor = solver.template rotor<float>(i);
  WideQuat<float> turn = rotor.turn_in_world();
  if (nudged) turn = WideQuat<float>{widen(nudge.angular.xyz() * 0.5F), 1} * turn;
  const WideQuat<float> after = (turn * widen(before)).normalized();
  const bool turned = flushed(narrow(turn.v), kTiny) != Vec3(0);
  return {position, turned ? Quat(flushed(after.w, kSlowest), flushed(narrow(after.v), kSlowest)) : before, linear,
          flushed(narrow(rotor.true_spin(widen(motion.angular.xyz()))), kSlowest)};
}

template <Index kTile>
struct InspectBodies {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index i) const {
    if (!world.bodies.traits[i].has(kMovingBody)) return;
    const NextState next = next_state(world, solver, i);
    // A spin whose square overflows normalises the quaternion to zero.
    const bool unit = dot(next.orientation, next.orientation) > 0.5F;
    if (!(unit && is_finite(next.position) && is_finite(next.linear) && is_finite(next.angular)))
      return blame(world.counters, i);
    const bool may_redo = world.params[0].continuous != 0 && world.counters[kRedos] < kMostRedos;
    if (may_redo && world.bodies.traits[i].has(kDynamicBody)) note_escape(world, solver, i);
  }
};

// The point of no return.
struct AcceptStep {
  Counters counters;

  SCREE_HD void operator()() const {
    if (counters[kFaultyBody] != 0) return counters.set(kHalt, kNonFinite);
    if (counters[kAnyEscape] != 0) {
      counters.set(kRedos, counters[kRedos] + 1);
      return counters.set(kHalt, kAgain);
    }
    counters.set(kStepLow, counters[kStepLow] + 1);
    if (counters[kStepLow] == 0) counters.set(kStepHigh, counters[kStepHigh] + 1);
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
    world.first_contact.set(i + 1, first_as_low[i + 1]);
    bodies.origin.set(i, bodies.position[i]);
    if (world.counters[kRedos] != 0) world.detour.set(i, {});
    constexpr Index kPassing = kFreshBody | kJustAsleep | kJustWoken;
    const BodyTraits traits = bodies.traits[i];
    if (traits.has(kPassing)) bodies.traits.set(i, traits.changed(0, kPassing));
    if (!traits.has(kMovingBody)) return;
    const NextState next = next_state(world, solver, i);
    bodies.position.set(i, pack(next.position, bodies.position[i].w));
    bodies.orientation.set(i, pack(next.orientation));
    bodies.velocity.set(i, {pack(next.linear), pack(next.angular)});
  }
};

template <Index kTile>
struct CommitContacts {
  WorldView world;
  Collisions found;
  SolverView<kTile> solver;
  ContactGraph graph;

  SCREE_HD void operator()(Index row) const {
    const Rows<kTile>& rows = solver.rows;
    const Index points = rows.points_of(row);
    const Index rank = rows.rank_of(row, points);
    if (rank == kNoIndex) return;
    const TiledRow<float, kTile> fields = rows.template fields<float>(row, points);
    const Patch<float> patch = Patch<float>::load(fields);
    const Index bin = rows.bin_of(row, points);
    const Index first_point =
        rows.counters[kBinFirstPoint + bin] + (rank - rows.counters[kBinFirstContact + bin]) * points;
    Vec3 moment(0);
    float pull = 0;  // on each point, over the step
    if (solver.has_effects()) {
      const TiledRow<float, kTile> effects = solver.template effects<float>(row).fields;
      const Wide3<float> local = effects.get3(EffectFields::kMoment);
      moment = flushed(narrow(patch.in_world({local.z, local.x, local.y})), kTiny);
      pull = effects.get(EffectFields::kPull) * world.params[0].substep_rate * world.params[0].dt /
             static_cast<float>(points);
    }
    const Index contact = graph.by_bin[rank];
    world.cache.contacts.set(contact, {found.key(world, graph.pair[contact]), points, narrow(patch.basis.normal),
                                       debt_left(solver, row, points, patch), moment, first_point});
    for (Index j = 0; j < points; ++j) {
      const Index point = RowFields{points}.point(j);
      const Vec3 last = narrow(patch.in_world(fields.get3(point + RowFields::kSolved)));
      const Vec3 whole = narrow(patch.in_world(fields.get3(point + RowFields::kSummed) + Wide3<float>{pull, 0, 0}));
      world.cache.points.set(first_point + j,
                             {arm_to(patch, load_offset(fields, points, j)), fields.get(point + RowFields::kSeparation),
                              flushed(last, kTiny), flushed(whole, kTiny)});
    }
  }
};

}  // namespace scree::kernels

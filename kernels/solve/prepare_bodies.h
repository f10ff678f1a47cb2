#pragma once

#include "kernels/core/state/body_rotor.h"
#include "kernels/core/state/inertia.h"
#include "kernels/solve/solver_view.h"

namespace scree::kernels {

// Tiles are padded with copies of the last body, which touch nothing.
SCREE_INLINE Index real_body(const WorldView& world, Index padded) { return min(padded, world.counters[kBodies] - 1); }

// Two arrays' elements for a lane's worth of bodies.
template <class T, class First, class Second>
SCREE_INLINE WideTwist<T> gather_bodies(const WorldView& world, Index first_body, Span<First> first,
                                        Span<Second> second) {
  return Lanes<T>::gather([&](Index lane) {
    const Index body = real_body(world, first_body + lane);
    return Lanes<T>::join(first.readable(body, 1), second.readable(body, 1));
  });
}

// From the state to the solver's records.
template <Index kTile>
struct PrepareBodies {
  static constexpr bool kTakes16Lanes = true;

  WorldView world;
  SolverView<kTile> solver;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const GroupKind kind = group_kind(i / kBodyGroup * kBodyGroup);
    if (i % kBodyGroup == 0) solver.moving_groups.set(i / kBodyGroup, kind);
    for (Index body = i; body < i + Lanes<T>::kWidth; ++body) {
      if (kind != kStillGroup) solver.slots.template start_sum<T>(body);
      if (kind != kStillGroup) continue;
      store_record<T>(solver.motion, body, {});
      store_record<T>(solver.masses, body, {});
    }
    if (kind != kStillGroup) prepare<T>(i, kind);
  }

 private:
  [[nodiscard]] SCREE_INLINE GroupKind group_kind(Index first) const {
    Index kind = kStillGroup;
    for (Index i = first; i < first + kBodyGroup; ++i) {
      const BodyTraits traits = world.bodies.traits[real_body(world, i)];
      const Index own = traits.has(kParticle) ? kParticleGroup : (traits.has(kUneven) ? kWobblingGroup : kEvenGroup);
      kind = max(traits.has(kMovingBody) ? own : Index{kStillGroup}, kind);
    }
    return static_cast<GroupKind>(kind);
  }

  template <class T>
  SCREE_INLINE void prepare(Index i, GroupKind kind) const {
    const Bodies& bodies = world.bodies;
    const StepParams* params = world.params.readable(0, 1);
    const T zero(0.0F);
    const T one(1.0F);
    const Wide3<T> none{zero, zero, zero};
    const auto each = [&](auto value_of) {
      return Lanes<T>::collect([&](Index lane) { return value_of(real_body(world, i + lane)); });
    };
    const WideTwist<T> masses = gather_bodies<T>(world, i, bodies.inverse_mass, bodies.traits);
    const WideTwist<T> turns = Lanes<T>::gather([&](Index lane) {
      const Index body = real_body(world, i + lane);
      return Lanes<T>::join(bodies.orientation.readable(body, 1), world.principal_axes(body));
    });
    const WideTwist<T> velocity =
        gather_part<T>(0, [&](Index lane) { return bodies.velocity.readable(real_body(world, i + lane), 1); });
    const T flags = masses.second_spare;
    const auto dynamic = Lanes<T>::has(flags, kDynamicBody);
    const auto moving = Lanes<T>::has(flags, kMovingBody);
    const T inverse_mass = select(dynamic, masses.first_spare, zero);
    const Rotor<T> rotor =
        make_rotor(flags, WideQuat<T>{turns.linear, turns.first_spare} * WideQuat<T>{turns.angular, turns.second_spare},
                   masses.linear);
    Symmetric3<T> inertia = in_world(select(dynamic, masses.linear, none), rotor.frame);
    if (any_lane<T>(Lanes<T>::has(flags, 7 * kLockedAbout))) inertia = with_locks(inertia, flags);
    const auto free_along = [&](Index axis) {
      return select(both(dynamic, !Lanes<T>::has(flags, kLockedAlong << axis)), one, zero);
    };
    const Wide3<T> free{free_along(0), free_along(1), free_along(2)};
    const auto kept = [&](float Damping::*which) {
      return one / (one + T(params->substep) *
                              select(dynamic, each([&](Index body) { return bodies.damping[body].*which; }), zero));
    };
    const T kept_linear = kept(&Damping::linear);
    const T kept_angular = kept(&Damping::angular);
    const T held_back = select(dynamic, each([&](Index body) { return bit_cast<float>(world.held_back[body]); }), zero);

    const TiledRow<T, kTile> body = solver.template body<T>(i);
    body.set(BodyFields::kInverseMass, free * inverse_mass);
    body.set(BodyFields::kInverseInertia, inertia);
    body.set(
        BodyFields::kFreeLinear,
        (select(moving, velocity.linear, none) + widen<T>(params->gravity * params->substep) * free) * kept_linear);
    body.set(BodyFields::kFreeAngular, select(moving, velocity.angular, none) * kept_angular);
    body.set(BodyFields::kTurn, rotor.turn);
    if (kind == kWobblingGroup) {
      body.set(BodyFields::kFrame, rotor.frame);
      body.set(BodyFields::kRootMoments, rotor.root_moments);
    }
    body.set(BodyFields::kKeptLinear, kept_linear);
    body.set(BodyFields::kKeptAngular, kept_angular);
    body.set(BodyFields::kTimeLeft, select(held_back > zero, (one - held_back) * T(params->dt), T(kHuge)));
    // Contacts take a body as free along every axis. Where it is locked they then move it too little, which is safe.
    store_twists<T>(solver.masses, i, {inertia.diagonal, inverse_mass, inertia.off, zero});
  }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/systems/joints/solver_body_origins.h"

// Solver bodies take their bodies' motion before a pass over joints, and hand back what the pass did. For a body
// without contacts nothing comes between a substep's passes, so it is taken before the first and handed back after the
// last.
namespace scree::kernels {

// Each call is for a lane's worth of neighbouring solver bodies, from `first` on.
template <Index kTile>
struct SolverBodyExchange {
  SolverView<kTile> solver;
  Span<const Index> body_of_solver_body;
  Span<float> origins;

  template <class T>
  SCREE_INLINE void take(const SolverBodies<T, NeighbouringSolverBodies>& solver_bodies, Index first,
                         Index pass) const {
    TiledRow<T, kTile> origin(origins, 0, OriginFields::kCount, first);
    const Index* bodies = body_of_solver_body.readable(first, Lanes<T>::kWidth);
    if (pass == kBeforePasses) return start(solver_bodies, origin, bodies);
    const MaskOf<T> touched = Lanes<T>::has(origin.get(OriginFields::kFlags), kTouched);
    if (!any_lane<T>(touched)) return;
    ScatteredBodies<T, kTile> fields(solver, bodies, touched);
    Spatial<T> velocity = pass == kAfterPasses ? after_contacts(fields, origin) : fields.gather(solver.motion);
    const MaskOf<T> wobbles = wobbling(origin);
    if (any_lane<T>(wobbles))
      velocity.angular = select(wobbles, rotor(origin).true_spin(velocity.angular), velocity.angular);
    solver_bodies.restart(without_negative_zeros(velocity), touched);
  }

  // To the contacts, what joints did is part of a body's free motion.
  template <class T>
  SCREE_INLINE void hand_back(const SolverBodies<T, NeighbouringSolverBodies>& solver_bodies, Index first,
                              Index pass) const {
    TiledRow<T, kTile> origin(origins, 0, OriginFields::kCount, first);
    const MaskOf<T> due =
        Lanes<T>::has(origin.get(OriginFields::kFlags), pass == kAfterPasses ? Index{kDynamicBody} : Index{kTouched});
    if (!any_lane<T>(due)) return;
    Spatial<T> after = solver_bodies.velocity();
    Spatial<T> before = solver_bodies.velocity_before();
    Wide3<T> linear = after.linear - before.linear;
    Wide3<T> angular = after.angular - before.angular;
    const MaskOf<T> wobbles = wobbling(origin);
    if (any_lane<T>(wobbles)) angular = select(wobbles, rotor(origin).solver_spin(angular), angular);

    const Index* bodies = body_of_solver_body.readable(first, Lanes<T>::kWidth);
    float changes[6][Lanes<T>::kWidth];
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) {
      Lanes<T>::spill(linear[k], changes[k]);
      Lanes<T>::spill(angular[k], changes[3 + k]);
    }
    static_assert(BodyFields::kFreeAngular == BodyFields::kFreeLinear + 3);
    each_lane_where<T>(due, [&](Index lane) {
      TiledRow<float, kTile> fields = solver.template body<float>(bodies[lane]);
      SCREE_UNROLL
      for (Index k = 0; k < 6; ++k) fields.add(BodyFields::kFreeLinear + k, changes[k][lane]);
    });
    if (pass == kAfterPasses) return;  // the motion is then worked out anew
    const Index bits = Lanes<T>::bits(due);
    Lanes<T>::scatter({linear, T(0.0F), angular, T(0.0F)}, [&](Index lane, const RecordOf<T>& change) {
      if (((bits >> lane) & 1U) == 0) return;
      store_record<T>(solver.motion, bodies[lane], load_record<T>(solver.motion, bodies[lane]) + change);
    });
  }

 private:
  template <class T>
  static SCREE_INLINE Spatial<T> without_negative_zeros(const Spatial<T>& velocity) {
    return {velocity.linear + widen<T>(Vec3(0)), velocity.angular + widen<T>(Vec3(0))};
  }

  template <class T>
  static SCREE_INLINE Rotor<T> rotor(const TiledRow<T, kTile>& origin) {
    return {origin.get4(OriginFields::kFrame), origin.get3(OriginFields::kRootMoments),
            origin.get4(OriginFields::kTurn)};
  }

  template <class T>
  static SCREE_INLINE MaskOf<T> wobbling(const TiledRow<T, kTile>& origin) {
    const MaskOf<T> uneven = is_uneven(origin.get(OriginFields::kFlags));
    return any_lane<T>(uneven) ? largest(origin.get3(OriginFields::kRootMoments)) > T(1.0F) : uneven;
  }

  template <class T>
  static SCREE_INLINE Spatial<T> after_contacts(const ScatteredBodies<T, kTile>& fields,
                                                const TiledRow<T, kTile>& origin) {
    Spatial<T> impulse = fields.impulses();
    return {fields.get3(BodyFields::kFreeLinear) + impulse.linear * origin.get3(OriginFields::kInverseMass),
            fields.get3(BodyFields::kFreeAngular) + origin.get6(OriginFields::kInverseInertia) * impulse.angular};
  }

  template <class T>
  SCREE_INLINE void start(const SolverBodies<T, NeighbouringSolverBodies>& solver_bodies,
                          const TiledRow<T, kTile>& origin, const Index* bodies) const {
    const Wide3<T> none = widen<T>(Vec3(0));
    const T flags = origin.get(OriginFields::kFlags);
    Spatial<T> velocity{none, none};
    Symmetric3<T> inertia = origin.get6(OriginFields::kInverseInertia);
    Stance<T> stance{none, origin.get4(OriginFields::kOrientation)};
    const MaskOf<T> moving = Lanes<T>::has(flags, kMovingBody);
    if (any_lane<T>(moving)) {
      ScatteredBodies<T, kTile> fields(solver, bodies, moving);
      WideQuat<T> turn = fields.get4(BodyFields::kTurn);
      Spatial<T> motion = fields.gather(solver.motion);
      if (any_lane<T>(is_uneven(flags))) {
        origin.set(OriginFields::kTurn, turn);
        turn = follow_wobble(origin, motion.angular, inertia);
      }
      velocity = without_negative_zeros<T>({select(moving, motion.linear, none), select(moving, motion.angular, none)});
      WideQuat<T> turned = turn * stance.orientation;
      stance = {select(moving, fields.gather(solver.drift).linear, none),
                {select(moving, turned.v, stance.orientation.v), select(moving, turned.w, stance.orientation.w)}};
    }
    solver_bodies.start(velocity, coasting(origin, bodies, velocity),
                        {origin.get3(OriginFields::kInverseMass), inertia}, stance);
  }

  // Until joints have answered it, a contact's warm start spins a light link as if it bore the load alone. Foreseeing
  // that spin would throw the mechanism about.
  template <class T>
  SCREE_INLINE Spatial<T> coasting(const TiledRow<T, kTile>& origin, const Index* bodies,
                                   const Spatial<T>& velocity) const {
    const MaskOf<T> touched = Lanes<T>::has(origin.get(OriginFields::kFlags), kTouched);
    if (!any_lane<T>(touched)) return velocity;
    ScatteredBodies<T, kTile> fields(solver, bodies, touched);
    Spatial<T> free{fields.get3(BodyFields::kFreeLinear), fields.get3(BodyFields::kFreeAngular)};
    const MaskOf<T> wobbles = wobbling(origin);
    if (any_lane<T>(wobbles)) free.angular = select(wobbles, rotor(origin).true_spin(free.angular), free.angular);
    return without_negative_zeros<T>(
        {select(touched, free.linear, velocity.linear), select(touched, free.angular, velocity.angular)});
  }

  // Gives uneven bodies their true spin and inertia, and returns every body's turn along the world's axes.
  template <class T>
  static SCREE_INLINE WideQuat<T> follow_wobble(const TiledRow<T, kTile>& origin, Wide3<T>& spin,
                                                Symmetric3<T>& inertia) {
    Rotor<T> own = rotor(origin);
    const MaskOf<T> wobbles = wobbling(origin);
    spin = select(wobbles, own.true_spin(spin), spin);
    WideQuat<T> turn{select(is_uneven(origin.get(OriginFields::kFlags)), own.turn_in_world().v, own.turn.v),
                     own.turn.w};
    const Wide3<T> x = turn.inverse().axis(0);
    const Wide3<T> y = turn.inverse().axis(1);
    const Wide3<T> z = turn.inverse().axis(2);
    const Wide3<T> from_x = inertia * x;
    const Wide3<T> from_y = inertia * y;
    const Wide3<T> from_z = inertia * z;
    inertia = {select(wobbles, {dot(x, from_x), dot(y, from_y), dot(z, from_z)}, inertia.diagonal),
               select(wobbles, {dot(y, from_z), dot(z, from_x), dot(x, from_y)}, inertia.off)};
    return turn;
  }
};

// These two are over the shared solver bodies.
template <Index kTile>
struct TakeSolverBodies {
  SolverBodyExchange<kTile> exchange;
  Span<Twist> solver_bodies;
  Index pass;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    exchange.template take<T>(SolverBodies<T, NeighbouringSolverBodies>(solver_bodies, {i}), i, pass);
  }
};

template <Index kTile>
struct HandBackSolverBodies {
  SolverBodyExchange<kTile> exchange;
  Span<Twist> solver_bodies;
  Index pass;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    exchange.template hand_back<T>(SolverBodies<T, NeighbouringSolverBodies>(solver_bodies, {i}), i, pass);
  }
};

}  // namespace scree::kernels

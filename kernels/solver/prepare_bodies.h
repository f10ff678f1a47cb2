#pragma once

#include "kernels/solver/body_rotor.h"
#include "kernels/solver/solver_view.h"

namespace scree::kernels {

// From the state to the solver's records. It runs over the bodies, padded to whole tiles with ones that cannot move.
template <Index kTile>
struct PrepareBodies {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index i) const {
    const GroupKind kind = group_kind(i / kBodyGroup * kBodyGroup);
    if (i % kBodyGroup == 0) solver.moving_groups.set(i / kBodyGroup, kind);
    solver.drift.set(i, {});
    if (kind != kStillGroup) return prepare(i);
    solver.motion.set(i, {});
    solver.mass.set(i, {});
  }

 private:
  [[nodiscard]] SCREE_INLINE BodyTraits traits_of(Index i) const {
    return i < world.counters[kBodies] ? world.bodies.traits[i] : BodyTraits{};
  }

  [[nodiscard]] SCREE_INLINE GroupKind group_kind(Index first) const {
    GroupKind kind = kStillGroup;
    for (Index i = first; i < first + kBodyGroup; ++i) {
      if (traits_of(i).may_turn()) return kTurningGroup;
      if (traits_of(i).has(kMovingBody)) kind = kParticleGroup;
    }
    return kind;
  }

  SCREE_INLINE void prepare(Index i) const {
    const Bodies& bodies = world.bodies;
    const BodyTraits traits = traits_of(i);
    const bool dynamic = traits.has(kDynamicBody);
    const bool moving = traits.has(kMovingBody);
    const Float4 inverse = dynamic ? bodies.inverse_mass[i] : Float4{};
    const Twist velocity = moving ? bodies.velocity[i] : Twist{};
    const Damping damping = dynamic ? bodies.damping[i] : Damping{};
    const Rotor<float> rotor =
        traits.may_turn() ? rotor_of(world, i) : Rotor<float>{{{0, 0, 0}, 1}, {1, 1, 1}, {{0, 0, 0}, 1}};
    const Symmetric3<float> inertia = held(in_world(inverse.xyz(), rotor.frame), traits);
    const Vec3 free = traits.free_axes();
    const StepParams params = world.params[0];
    const float kept_linear = 1 / (1 + params.substep * damping.linear);
    const float kept_angular = 1 / (1 + params.substep * damping.angular);
    const Index held_back = dynamic ? world.held_back[i] : 0;

    const TiledRow<float, kTile> body = solver.template body<float>(i);
    body.set(BodyFields::kInverseMass, widen(free * inverse.w));
    body.set(BodyFields::kInverseInertia, inertia);
    body.set(BodyFields::kFreeLinear,
             widen((velocity.linear.xyz() + params.gravity * params.substep * free) * kept_linear));
    body.set(BodyFields::kFreeAngular, widen(velocity.angular.xyz() * kept_angular));
    body.set(BodyFields::kDriftLinear, widen(Vec3(0)));
    body.set(BodyFields::kDriftAngular, widen(Vec3(0)));
    body.set(BodyFields::kTurn, rotor.turn);
    body.set(BodyFields::kFrame, rotor.frame);
    body.set(BodyFields::kRootMoments, rotor.root_moments);
    body.set(BodyFields::kKeptLinear, kept_linear);
    body.set(BodyFields::kKeptAngular, kept_angular);
    body.set(BodyFields::kTimeLeft, held_back == 0 ? kHuge : (1 - bit_cast<float>(held_back)) * params.dt);
    // Contacts take a body as free along every axis. Where it is locked they then move it too little, which is safe.
    solver.mass.set(i, {pack(narrow(inertia.diagonal), inverse.w), pack(narrow(inertia.off))});
  }

  static SCREE_INLINE Symmetric3<float> outer(Vec3 a) { return {widen(a * a), {a.y * a.z, a.z * a.x, a.x * a.y}}; }

  // About the first moment, so that a ball or a cube gets exactly the same matrix in every orientation.
  static SCREE_INLINE Symmetric3<float> in_world(Vec3 moments, const WideQuat<float>& frame) {
    const Mat3 axes = glm::mat3_cast(Quat(frame.w, narrow(frame.v)));
    return Symmetric3<float>{widen(Vec3(moments.x)), {0, 0, 0}} + outer(axes[1]) * (moments.y - moments.x) +
           outer(axes[2]) * (moments.z - moments.x);
  }

  // The inverse inertia of a body whose bearings take up any turn about its locked axes.
  static SCREE_INLINE Symmetric3<float> held(Symmetric3<float> inverse, BodyTraits traits) {
    SCREE_UNROLL
    for (Index k = 0; k < 3; ++k) {
      if (!traits.has(kLockedAbout << k)) continue;
      const Vec3 axis(k == 0 ? 1 : 0, k == 1 ? 1 : 0, k == 2 ? 1 : 0);
      const Vec3 column = narrow(inverse * widen(axis));
      const float own = dot(column, axis);
      if (own > 0) inverse = inverse + outer(column / own) * -own;
      const Symmetric3<float> others = outer(1.0F - axis);
      inverse = {inverse.diagonal * others.diagonal, inverse.off * others.off};
    }
    return inverse;
  }
};

}  // namespace scree::kernels

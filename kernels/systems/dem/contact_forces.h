#pragma once

#include "kernels/systems/dem/fields.h"

// The hot kernel of the penalty models: each contact's force, from where its bodies are now.
namespace scree::kernels {

template <class T>
SCREE_INLINE Wide3<T> across(const Wide3<T>& v, const Wide3<T>& normal) {
  return v - normal * dot(v, normal);
}

// Turned into the tangent plane, with its length kept.
template <class T>
SCREE_INLINE Wide3<T> laid_flat(const Wide3<T>& v, const Wide3<T>& normal) {
  const Wide3<T> flat = across(v, normal);
  return flat * sqrt(min(dot(v, v) / max(dot(flat, flat), T(kTiny)), T(4.0F)));
}

template <class T>
SCREE_INLINE Wide3<T> no_longer_than(const Wide3<T>& v, T limit) {
  return v * min(limit / max(sqrt(dot(v, v)), T(kTiny)), T(1.0F));
}

// A spring and a dashpot side by side, which slip at a limit.
template <class T>
struct Slider {
  T stiffening;  // the spring's stiffness, times the time since its last change
  T dashpot;

  // Changes the force that the spring holds, and returns the whole force.
  SCREE_INLINE Wide3<T> resist(Wide3<T>& held, const Wide3<T>& velocity, T limit) const {
    held = no_longer_than(held - velocity * stiffening, limit);
    return no_longer_than(held - velocity * dashpot, limit);
  }
};

// One side of a contact, as it is now.
template <class T>
struct MovedEnd {
  Wide3<T> anchor;        // from the centre of mass
  Wide3<T> anchor_shift;  // since the start of the step
  Wide3<T> wall_turn;     // what that has added to the normal, if it is a wall
  T radius;
  WideTwist<T> motion;

  [[nodiscard]] SCREE_INLINE Wide3<T> velocity_at(const Wide3<T>& arm) const {
    return motion.linear + cross(motion.angular, arm);
  }
};

template <Index kTile, bool kHertz>
struct PenaltyForces {
  SolverView<kTile> solver;
  Beat beat;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    const T zero(0.0F);
    const float h = solver.params.readable(0, 1)->substep;
    const T elapsed(beat.since * h);
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, 1);
    const TiledRow<T, kTile> effects = solver.template effects<T>(row).fields;
    const MovedEnd<T> a = moved(row, fields, &Sides::a, PenaltyFields::kAnchorA, PenaltyFields::kRadiusA);
    const MovedEnd<T> b = moved(row, fields, &Sides::b, PenaltyFields::kAnchorB, PenaltyFields::kRadiusB);
    const Wide3<T> offset = fields.get3(PenaltyFields::kOffset) + (b.anchor_shift - a.anchor_shift);
    const T distance = sqrt(dot(offset, offset));
    const auto balls = min(min(a.radius, b.radius), distance) > T(1e-15F);
    const Wide3<T> normal =
        offset * select(balls, T(1.0F) / max(distance, T(kTiny)), zero) +
        (fields.get3(PenaltyFields::kNormal) + a.wall_turn + b.wall_turn) * select(balls, zero, T(1.0F));
    const T overlap = (a.radius + b.radius) - select(balls, distance, dot(offset, normal));

    // Forces act at one point for both bodies, the middle of the overlap, which keeps the angular momentum.
    const Wide3<T> from_a = normal * (a.radius - overlap * T(0.5F));
    const Wide3<T> from_b = normal * (overlap * T(0.5F) - b.radius);
    const T a_is_wall = select(a.radius > zero, zero, T(1.0F));
    const Wide3<T> point = from_a + (offset + from_b - from_a) * a_is_wall;  // from a's anchor
    const Wide3<T> arm_a = a.anchor + point;
    const Wide3<T> arm_b = b.anchor + (point - offset);
    Wide3<T> velocity = b.velocity_at(arm_b) - a.velocity_at(arm_a);
    const T closing = -dot(velocity, normal);
    if (solver.has_effects()) velocity = velocity + effects.get3(PenaltyEffectFields::kBelt);

    const T initial_penetration = max(
        min(fields.get(PenaltyFields::kInitialPenetration) - fields.get(PenaltyFields::kRepayment) * elapsed, overlap),
        zero);
    const T depth = max(overlap - initial_penetration, zero);
    T stiffness = fields.get(PenaltyFields::kStiffness);
    T dashpot = select(overlap > zero, fields.get(PenaltyFields::kDashpot), zero);
    T kept(1.0F);  // of the tangential springs' forces: they weaken as the contact's area shrinks
    if constexpr (kHertz) {
      const T root = sqrt(depth);
      stiffness = stiffness * root;
      dashpot = dashpot * sqrt(root);
      kept = root / sqrt(max(max(depth - closing * elapsed, depth), T(kTiny)));
    }
    const T load = max(stiffness * depth * T(kHertz ? 2.0F / 3 : 1.0F) + dashpot * closing, zero);

    // A ball's surface gives way to 2/7 of its mass, so this dashpot has the damping ratio of the normal one.
    const T share = fields.get(PenaltyFields::kShearShare);
    const Slider<T> slider{stiffness * share * elapsed, dashpot * sqrt(share * T(2.0F / 7))};
    Wide3<T> shear = laid_flat(fields.get3(PenaltyFields::kShear), normal) * kept;
    Wide3<T> force =
        normal * load + slider.resist(shear, across(velocity, normal), fields.get(PenaltyFields::kFriction) * load);
    Wide3<T> moment{zero, zero, zero};
    if (solver.has_effects()) {
      moment = resist_turning(effects, slider, b.motion.angular - a.motion.angular, normal, load);
      const auto near = -overlap < effects.get(PenaltyEffectFields::kPullRange);
      force = force - normal * select(near, effects.get(PenaltyEffectFields::kPull), zero);
    }

    const Wide3<T> impulse = force * T(beat.kick * h);
    moment = moment * T(beat.kick * h);
    fields.set(PenaltyFields::kInitialPenetration, initial_penetration);
    fields.set(PenaltyFields::kLoad, load);
    fields.set(PenaltyFields::kShear, shear);
    fields.set(PenaltyFields::kSummed, fields.get3(PenaltyFields::kSummed) + impulse);
    solver.slots.template put<T>(solver.rows.sides, row, {-impulse, zero, -(cross(arm_a, impulse) + moment), zero},
                                 {impulse, zero, cross(arm_b, impulse) + moment, zero});
  }

 private:
  template <class T>
  [[nodiscard]] SCREE_INLINE MovedEnd<T> moved(Index row, const TiledRow<T, kTile>& fields, Index Sides::*side,
                                               Index anchor_field, Index radius_field) const {
    const WideTwist<T> pose = solver.rows.template gather<T>(solver.drift, row, side);
    const WideQuat<T> turn{pose.angular, pose.second_spare};
    const Wide3<T> anchor = fields.get3(anchor_field);
    const Wide3<T> swing = turn.displacement(anchor);
    const T radius = fields.get(radius_field);
    return {anchor + swing, pose.linear + swing,
            turn.displacement(fields.get3(PenaltyFields::kNormal)) * select(radius > T(0.0F), T(0.0F), T(1.0F)), radius,
            solver.rows.template gather<T>(solver.motion, row, side)};
  }

  // The same slider as for sliding, at the end of a lever of the pair's radius.
  template <class T>
  static SCREE_INLINE Wide3<T> resist_turning(const TiledRow<T, kTile>& effects, const Slider<T>& slider,
                                              const Wide3<T>& spin, const Wide3<T>& normal, T load) {
    const Wide3<T> levered = spin * effects.get(PenaltyEffectFields::kRadiusSquared);
    const Wide3<T> held = effects.get3(PenaltyEffectFields::kMoment);
    Wide3<T> rolling = across(held, normal);
    Wide3<T> spinning = held - rolling;
    const Wide3<T> against_rolling =
        slider.resist(rolling, across(levered, normal), effects.get(PenaltyEffectFields::kRollingArm) * load);
    const Wide3<T> against_spinning =
        slider.resist(spinning, normal * dot(levered, normal), effects.get(PenaltyEffectFields::kSpinningArm) * load);
    effects.set(PenaltyEffectFields::kMoment, rolling + spinning);
    return against_rolling + against_spinning;
  }
};

}  // namespace scree::kernels

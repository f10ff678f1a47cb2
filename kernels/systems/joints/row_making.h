#pragma once

#include "kernels/systems/joints/joint_lanes.h"
#include "kernels/systems/joints/joint_rows.h"

// From a joint lane to a substep's rows, and from the solved rows back to the joint lane.
namespace scree::kernels {

// Of the last substep's impulses. A mechanism that a few passes cannot solve rings ever louder unless more than the
// recovery is let go. It also keeps a closed chain from winding up, and costs a lone joint nothing.
inline constexpr float kWarmShare = 0.93F;
inline constexpr float kFastestLimitRecovery = 3;  // m/s or rad/s
inline constexpr float kFastestClosing = 10;       // the same, for a joint that has been torn open

// The most that a coordinate's velocity may be, with this much room before a stop.
template <class T>
SCREE_INLINE T most_velocity_before(T room, const StepParams& params) {
  const T closing = min(room, T(1e12F)) * T(params.substep_rate);
  return select(room > T(0.0F), closing, max(closing * T(kJointRecovery), T(-kFastestLimitRecovery)));
}

// A velocity motor, a servo or a spring. Returns the lead that it leaves.
template <class T, class Form, class Row>
SCREE_INLINE T set_drive_row(JointRows<T, Form>& rows, const Row& free, T position, T lead, const StepParams& params) {
  const T h(params.substep);
  const T one(1.0F);
  const T response = rows.at(Form::kDrive, Form::kDrive);
  const T target = free.get(FreeFields::kTarget);
  const T most_effort = free.get(FreeFields::kMostEffort);
  rows.most_drive = most_effort * h;
  rows.least_drive = -rows.most_drive;

  // A motor of unlimited effort would push through its own stop.
  const T speed = select(most_effort >= T(kHuge), clamp(target, rows.bias[Form::kLimit], rows.most_velocity), target);
  const T mass = inverse_or_zero(response);
  const T of_motor = (speed - lead * T(kJointRecovery * params.substep_rate)) * mass;

  // A soft spring is explicit, and loses no energy. As it grows too stiff for the substep, it is damped until it
  // recovers no faster than a held row.
  const T stiffness = free.get(FreeFields::kStiffness);
  const T stiff = min(stiffness * h * h * response, T(1e6F));
  const T damping = free.get(FreeFields::kDamping) +
                    stiffness * T(params.substep / kJointRecovery) * (stiff * stiff / (one + stiff * stiff));
  const T scale = h / (one + h * damping * response);
  const T of_spring = (free.get(FreeFields::kFeed) + stiffness * (target - position)) * scale;

  const MaskOf<T> holds_velocity = free.get(FreeFields::kHoldsVelocity) > T(0.0F);
  rows.drive_resistance = select(holds_velocity, mass, damping * scale);
  rows.bias[Form::kDrive] = select(holds_velocity, of_motor, of_spring);
  return select(holds_velocity, lead - speed * h, lead);
}

template <class T, class Form, class Row>
SCREE_INLINE void set_free_rows(JointRows<T, Form>& rows, const JointLane<Row>& joint_lane, T reading, T swing,
                                T outwards, const StepParams& params) {
  const Row& free = joint_lane.free;
  T last_reading = free.get(FreeFields::kPosition);
  T turns = free.get(FreeFields::kTurns);
  T lead = free.get(FreeFields::kLead);
  const T position = track_position(Form::kKind, reading, last_reading, turns, lead);
  lead = select(free.get(FreeFields::kKeepsPace) > T(0.0F), lead, T(0.0F));
  rows.bias[Form::kLimit] = -most_velocity_before(position - free.get(FreeFields::kLower), params);
  rows.most_velocity = most_velocity_before(free.get(FreeFields::kUpper) - position, params);
  rows.limit_mass = inverse_or_zero(rows.at(Form::kLimit, Form::kLimit));
  if constexpr (Form::kKind == JointKind::kLimitedBall) {
    const T room = joint_lane.frames.get(FrameFields::kLength) - swing;
    rows.drive_resistance = inverse_or_zero(rows.at(Form::kDrive, Form::kDrive));
    rows.bias[Form::kDrive] = min(most_velocity_before(room, params), T(1e6F)) * rows.drive_resistance;
    rows.least_drive = T(-kHuge);
    rows.most_drive = T(0.0F);
  } else {
    lead = set_drive_row(rows, free, position, lead, params);
  }
  rows.bias[Form::kLimit] = rows.bias[Form::kLimit] - outwards;
  rows.most_velocity = rows.most_velocity - outwards;
  rows.impulse[Form::kDrive] = clamp(free.get(FreeFields::kDrive) * T(kWarmShare), rows.least_drive, rows.most_drive);
  rows.impulse[Form::kLimit] = free.get(FreeFields::kLimit) * T(kWarmShare);
  free.set(FreeFields::kPosition, last_reading);
  free.set(FreeFields::kTurns, turns);
  free.set(FreeFields::kLead, lead);
}

template <class Form, class T, class Row>
SCREE_INLINE JointPose<T> pose_in(const JointLane<Row>& joint_lane, const Stance<T>& a, const Stance<T>& b) {
  const auto frame = [&](Index field) {
    return has_frames(Form::kKind) ? joint_lane.frames.get4(field) : WideQuat<T>{};
  };
  return {{joint_lane.core.get3(CoreFields::kAnchorA), frame(FrameFields::kFrameA)},
          {joint_lane.core.get3(CoreFields::kAnchorB), frame(FrameFields::kFrameB)},
          joint_lane.core.get3(CoreFields::kOffset),
          a,
          b};
}

// A joint that is not glue meets the mass of a piece's whole cluster.
template <class T, class Form, class SolverBodiesA, class SolverBodiesB>
SCREE_INLINE void factorize_on(JointRows<T, Form>& rows, const SolverBodiesA& a, const SolverBodiesB& b) {
  const Arms<T> arms = rows.arms;
  const auto mobility_of = [](const auto& solver_body, Wide3<T>& arm) {
    Mobility<T> own = solver_body.mobility();
    if (Form::kKind == JointKind::kFixed || !any_lane<T>(solver_body.is_piece())) return own;
    const MaskOf<T> is_piece = solver_body.is_piece();
    const Mobility<T> whole = solver_body.whole_mobility();
    arm = select(is_piece, arm + solver_body.arm_in_whole(), arm);
    return Mobility<T>{select(is_piece, whole.inverse_mass, own.inverse_mass),
                       {select(is_piece, whole.inverse_inertia.diagonal, own.inverse_inertia.diagonal),
                        select(is_piece, whole.inverse_inertia.off, own.inverse_inertia.off)}};
  };
  Mobility<T> of_a = mobility_of(a, rows.arms.a);
  Mobility<T> of_b = mobility_of(b, rows.arms.b);
  rows.factorize(of_a, of_b);
  rows.arms = arms;
}

// With the last substep's impulses as its warm start.
template <class T, class Form, class Row, class SolverBodiesA, class SolverBodiesB>
SCREE_INLINE JointRows<T, Form> make_joint_rows(const JointLane<Row>& joint_lane, const SolverBodiesA& a,
                                                const SolverBodiesB& b, const StepParams& params) {
  JointPose<T> pose = pose_in<Form>(joint_lane, a.stance(), b.stance());
  const Wide3<T> none = widen<T>(Vec3(0));
  JointRows<T, Form> rows;
  rows.arms = pose.arms();
  Spatial<T> veer{pose.veer(Form::kKind, a.coasting(), b.coasting(), params.substep) * T(0.5F * params.substep), none};
  Spatial<T> warm{joint_lane.core.get3(CoreFields::kPush),
                  Form::kHeld > Form::kLinear ? joint_lane.frames.get3(FrameFields::kTwist) : none};
  SCREE_UNROLL
  for (int i = 0; i < Form::kRows; ++i) {
    if (i >= Form::kHeld) continue;
    const Coordinate<T> held = pose.template held<Form>(i);
    const T error =
        Form::kKind == JointKind::kRod ? held.value - joint_lane.frames.get(FrameFields::kLength) : held.value;
    rows.direction[i] = held.direction;
    rows.bias[i] = min(max(error * T(kJointRecovery * params.substep_rate), T(-kFastestClosing)), T(kFastestClosing));
    if (Form::is_linear(i)) rows.bias[i] = rows.bias[i] + rows.along(i, veer);
    rows.impulse[i] = rows.along(i, warm) * T(kWarmShare);
    if constexpr (Form::kKind == JointKind::kFixed) {
      const MaskOf<T> glued = joint_lane.core.get(CoreFields::kGlued) > T(0.0F);
      rows.bias[i] = select(glued, T(0.0F), rows.bias[i]);
      rows.impulse[i] = select(glued, rows.along(i, warm), rows.impulse[i]);
    }
  }
  if constexpr (Form::kFree) {
    const Coordinate<T> free = pose.free(Form::kKind);
    const Coordinate<T> driven = Form::kKind == JointKind::kLimitedBall ? pose.swing() : free;
    rows.direction[Form::kDrive] = driven.direction;
    rows.direction[Form::kLimit] = free.direction;
    const T outwards = Form::kKind == JointKind::kTether ? rows.along(Form::kLimit, veer) : T(0.0F);
    factorize_on(rows, a, b);
    set_free_rows(rows, joint_lane, free.value, driven.value, outwards, params);
  } else {
    factorize_on(rows, a, b);
  }
  // A soft joint takes up its share of each error, and so of the load.
  if constexpr (Form::kKind == JointKind::kFixed) {
    SCREE_UNROLL
    for (int i = 0; i < Form::kRows; ++i) {
      const T share =
          Form::is_linear(i) ? joint_lane.core.get(CoreFields::kGlued) : joint_lane.frames.get(FrameFields::kGlued);
      rows.at(i, i) = rows.at(i, i) * select(share > T(0.0F), share, T(1.0F));
    }
  }
  return rows;
}

// After a substep's last pass. A joint breaks within the step, or a blow would be stopped by all that was still joined
// to what it struck.
template <class T, class Form, class Row>
SCREE_INLINE void record_joint_rows(const JointRows<T, Form>& rows, const JointLane<Row>& joint_lane,
                                    const StepParams& params) {
  Spatial<T> held = rows.total(rows.impulse, Form::kHeld);
  Spatial<T> all = rows.total(rows.impulse);
  const T zero(0.0F);
  const T rate = Form::kKind == JointKind::kTether
                     ? select(joint_lane.core.get(CoreFields::kCracked) > zero, zero, T(1 / params.dt))
                     : T(1 / params.dt);
  if constexpr (Form::kFree) {
    const T drive = flushed(rows.impulse[Form::kDrive], kTiny);
    const T limit = flushed(rows.impulse[Form::kLimit], kTiny);
    const MaskOf<T> grips = both(abs(drive) < rows.most_drive, limit == zero);
    joint_lane.free.set(FreeFields::kDrive, drive);
    joint_lane.free.set(FreeFields::kLimit, limit);
    joint_lane.free.set(FreeFields::kKeepsPace, select(grips, joint_lane.free.get(FreeFields::kHoldsVelocity), zero));
    if (Form::kKind != JointKind::kLimitedBall)
      joint_lane.free.set(FreeFields::kEffort, joint_lane.free.get(FreeFields::kEffort) + drive * rate);
  }
  const auto exceeds = [](const Wide3<T>& load, T most) { return both(most<T(kHuge), length_of(load)> most); };
  const Wide3<T> force = all.linear * T(params.substep_rate);
  MaskOf<T> breaks = exceeds(force, joint_lane.core.get(CoreFields::kBreakForce));
  if constexpr (Form::kHasAngularRows) {
    const Wide3<T> torque = all.angular * T(params.substep_rate);
    breaks = either(breaks, exceeds(torque, joint_lane.frames.get(FrameFields::kBreakTorque)));
    joint_lane.frames.set(FrameFields::kTwist, flushed(held.angular, kTiny));
    joint_lane.frames.set(FrameFields::kTorque,
                          select(breaks, torque, joint_lane.frames.get3(FrameFields::kTorque) + all.angular * rate));
  }
  joint_lane.core.set(CoreFields::kPush, flushed(held.linear, kTiny));
  joint_lane.core.set(CoreFields::kForce,
                      select(breaks, force, joint_lane.core.get3(CoreFields::kForce) + all.linear * rate));
  if (any_lane<T>(breaks))
    joint_lane.core.set(CoreFields::kKind, select(breaks, T(CoreFields::kJustBroken), T(as_number(Form::kKind))));
}

}  // namespace scree::kernels

#pragma once

#include "kernels/joints/joint_pose.h"

// A joint is solved as one block. Its held rows are eliminated, so that a motor or a limit feels the inertia about the
// anchor, and not just that about the centre of mass.
namespace scree::kernels {

inline constexpr float kJointRecovery = 0.04F;  // the share of an error that is taken out in a substep
// Of the last substep's impulses. A mechanism that a few passes cannot solve rings ever louder unless more than the
// recovery is let go. It also keeps a closed chain from winding up, and costs a lone joint nothing.
inline constexpr float kWarmShare = 0.93F;
inline constexpr float kFastestLimitRecovery = 3;  // m/s or rad/s

template <class Form>
struct JointRows {
  static constexpr int kRows = Form::kRows;

  Arms arms;
  Vec3 direction[kRows];
  float impulse[kRows];
  float bias[kRows];  // of a held row. The drive's is its impulse at rest, and the limit's the least velocity.
  // The lower triangle of L·D·Lᵀ, with 1/D on the diagonal. The free rows' corner is their response with the rest held.
  float factors[kRows * (kRows + 1) / 2];
  float drive_resistance;  // the impulse that each unit of velocity takes off
  float least_drive;
  float most_drive;
  float most_velocity;
  float limit_mass;

  [[nodiscard]] SCREE_INLINE float& at(int row, int column) { return factors[row * (row + 1) / 2 + column]; }
  [[nodiscard]] SCREE_INLINE float along(int row, const AtAnchor& vectors) const {
    return dot(direction[row], Form::is_linear(row) ? vectors.linear : vectors.angular);
  }

  // Of the rows before `end`.
  [[nodiscard]] SCREE_INLINE AtAnchor total(const float* amounts, int end = kRows) const {
    AtAnchor sum;
    SCREE_UNROLL
    for (int i = 0; i < kRows; ++i) {
      if (i < end) (Form::is_linear(i) ? sum.linear : sum.angular) += direction[i] * amounts[i];
    }
    return sum;
  }

  SCREE_INLINE void factorize(const Mobility& a, const Mobility& b) {
    constexpr float kRounding = 1e-6F;
    float least[kRows];
    SCREE_UNROLL
    for (int j = 0; j < kRows; ++j) {
      const AtAnchor unit = Form::is_linear(j) ? AtAnchor{direction[j], Vec3(0)} : AtAnchor{Vec3(0), direction[j]};
      const AtAnchor response = arms.relative(arms.change_a(a, unit), arms.change_b(b, unit));
      SCREE_UNROLL
      for (int i = 0; i < kRows; ++i) {
        if (i >= j) at(i, j) = along(i, response);
      }
      least[j] = kRounding * at(j, j);
    }
    SCREE_UNROLL
    for (int k = 0; k < kRows; ++k) {
      at(k, k) = max(at(k, k), least[k]);
      if (k < Form::kHeld) eliminate(k);
    }
  }

  // Returns the change of impulse.
  SCREE_INLINE AtAnchor solve(const AtAnchor& velocity) {
    float error[kRows];
    float change[kRows];
    SCREE_UNROLL
    for (int i = 0; i < kRows; ++i) {
      error[i] = along(i, velocity) + (i < Form::kHeld ? bias[i] : 0.0F);
      SCREE_UNROLL
      for (int k = 0; k < kRows; ++k) {
        if (k < i && k < Form::kHeld) error[i] -= at(i, k) * error[k];
      }
    }
    if constexpr (Form::kFree) solve_free_rows(error[Form::kDrive], error[Form::kLimit], change);
    SCREE_UNROLL
    for (int back = 1; back <= kRows; ++back) {
      const int i = kRows - back;
      if (i >= Form::kHeld) continue;
      change[i] = -error[i] * at(i, i);
      SCREE_UNROLL
      for (int k = 0; k < kRows; ++k) {
        if (k > i) change[i] -= at(k, i) * change[k];
      }
      impulse[i] += change[i];
    }
    return total(change);
  }

  static SCREE_INLINE float inverse_or_zero(float response) { return response > kTiny ? 1 / response : 0.0F; }

 private:
  SCREE_INLINE void eliminate(int k) {
    const float inverse = inverse_or_zero(at(k, k));
    at(k, k) = inverse;
    // From the last row up, so that each still finds the column unscaled above it.
    SCREE_UNROLL
    for (int back = 1; back <= kRows; ++back) {
      const int i = kRows - back;
      if (i <= k) continue;
      const float factor = at(i, k) * inverse;
      SCREE_UNROLL
      for (int j = 0; j < kRows; ++j) {
        if (j > k && j <= i) at(i, j) -= factor * at(j, k);
      }
      at(i, k) = factor;
    }
  }

  // The limit has the last word.
  SCREE_INLINE void solve_free_rows(float drive_velocity, float limit_velocity, float* change) {
    constexpr int kDrive = Form::kDrive;
    constexpr int kLimit = Form::kLimit;
    const float coupling = at(kLimit, kDrive);
    const float undriven = drive_velocity - at(kDrive, kDrive) * impulse[kDrive];
    const float drive = clamp(bias[kDrive] - drive_resistance * undriven, least_drive, most_drive);
    change[kDrive] = drive - impulse[kDrive];
    const float unlimited = limit_velocity + coupling * change[kDrive] - at(kLimit, kLimit) * impulse[kLimit];
    const float limit = (clamp(unlimited, bias[kLimit], most_velocity) - unlimited) * limit_mass;
    change[kLimit] = limit - impulse[kLimit];
    impulse[kDrive] = drive;
    impulse[kLimit] = limit;
  }
};

// The most that a coordinate's velocity may be, with this much room before a stop.
SCREE_INLINE float most_velocity_before(float room, const StepParams& params) {
  const float closing = min(room, 1e12F) * params.substep_rate;
  return room > 0 ? closing : max(closing * kJointRecovery, -kFastestLimitRecovery);
}

template <class Form>
SCREE_INLINE void set_free_rows(JointRows<Form>& rows, const JointSpec& spec, float position, float swing,
                                JointRecord& record, const StepParams& params) {
  using Rows = JointRows<Form>;
  constexpr int kDrive = Form::kDrive;
  const float h = params.substep;
  const float response = rows.at(kDrive, kDrive);
  rows.bias[Form::kLimit] = -most_velocity_before(position - spec.lower, params);
  rows.most_velocity = most_velocity_before(spec.upper - position, params);
  rows.limit_mass = Rows::inverse_or_zero(rows.at(Form::kLimit, Form::kLimit));
  rows.most_drive = spec.most_effort * h;
  rows.least_drive = -rows.most_drive;
  if constexpr (Form::kKind == JointKind::kLimitedBall) {
    rows.drive_resistance = Rows::inverse_or_zero(response);
    rows.bias[kDrive] = min(most_velocity_before(spec.length - swing, params), 1e6F) * rows.drive_resistance;
    rows.least_drive = -kHuge;
    return;
  }
  if (spec.holds_velocity != 0) {
    // A motor of unlimited effort would push through its own stop.
    const bool stops = spec.most_effort >= kHuge;
    const float speed = stops ? clamp(spec.target, rows.bias[Form::kLimit], rows.most_velocity) : spec.target;
    rows.drive_resistance = Rows::inverse_or_zero(response);
    rows.bias[kDrive] = (speed - record.lead * (kJointRecovery * params.substep_rate)) * rows.drive_resistance;
    record.lead -= speed * h;
    return;
  }
  // A soft spring is explicit, and loses no energy. As it grows too stiff for the substep, it is damped until it
  // recovers no faster than a held row.
  const float stiff = min(spec.stiffness * h * h * response, 1e6F);
  const float damping = spec.damping + spec.stiffness * h / kJointRecovery * (stiff * stiff / (1 + stiff * stiff));
  const float scale = h / (1 + h * damping * response);
  rows.drive_resistance = damping * scale;
  rows.bias[kDrive] = (spec.feed + spec.stiffness * (spec.target - position)) * scale;
}

// With the record's impulses as its warm start. The velocities need be only roughly those of the substep.
template <class Form>
SCREE_INLINE JointRows<Form> make_joint_rows(const JointSpec& spec, const Member& a, const Member& b, const Twist& of_a,
                                             const Twist& of_b, JointRecord& record, const StepParams& params) {
  const JointPose pose(spec, a, b);
  JointRows<Form> rows{};
  rows.arms = pose.arms();
  const Vec3 veer = pose.veer(Form::kKind, of_a, of_b) * (0.5F * params.substep);
  SCREE_UNROLL
  for (int i = 0; i < Form::kRows; ++i) {
    if (i >= Form::kHeld) continue;
    const Coordinate held = pose.held<Form>(i, spec.length);
    rows.direction[i] = held.direction;
    rows.bias[i] = held.value * (kJointRecovery * params.substep_rate) + rows.along(i, {veer, Vec3(0)});
    rows.impulse[i] = rows.along(i, {record.push, record.twist}) * kWarmShare;
  }
  if constexpr (Form::kFree) {
    const Coordinate free = pose.free(Form::kKind);
    const Coordinate driven = Form::kKind == JointKind::kLimitedBall ? pose.swing() : free;
    rows.direction[Form::kDrive] = driven.direction;
    rows.direction[Form::kLimit] = free.direction;
    rows.factorize(a.mobility, b.mobility);
    const float position = track_position(Form::kKind, free.value, record);
    if (record.keeps_pace == 0) record.lead = 0;
    set_free_rows(rows, spec, position, driven.value, record, params);
    const float outwards = rows.along(Form::kLimit, {veer, Vec3(0)});
    rows.bias[Form::kLimit] -= outwards;
    rows.most_velocity -= outwards;
    rows.impulse[Form::kDrive] = clamp(record.drive * kWarmShare, rows.least_drive, rows.most_drive);
    rows.impulse[Form::kLimit] = record.limit * kWarmShare;
  } else {
    rows.factorize(a.mobility, b.mobility);
  }
  return rows;
}

}  // namespace scree::kernels

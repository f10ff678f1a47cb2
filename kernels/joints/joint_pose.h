#pragma once

#include "kernels/joints/members.h"
#include "kernels/math/angle.h"

namespace scree::kernels {

// A joint's rows: linear ones and angular ones that it holds, then perhaps two along its coordinate, for the drive and
// the limits. A ball's swing takes the place of the drive.
template <JointKind kJointKind, int kHeldLinear, int kHeldAngular, bool kHasFreeRows>
struct JointForm {
  static constexpr JointKind kKind = kJointKind;
  static constexpr int kLinear = kHeldLinear;
  static constexpr int kHeld = kHeldLinear + kHeldAngular;
  static constexpr bool kFree = kHasFreeRows;
  static constexpr int kRows = kHeld + (kFree ? 2 : 0);
  static constexpr int kDrive = kHeld;
  static constexpr int kLimit = kHeld + 1;

  static constexpr SCREE_INLINE bool is_linear(int row) {
    return row < kHeld ? row < kLinear : kKind == JointKind::kSlider || kKind == JointKind::kTether;
  }
};

template <class Visit>
SCREE_INLINE void with_form(JointKind kind, Visit visit) {
  switch (kind) {
    case JointKind::kBall:
      return visit(JointForm<JointKind::kBall, 3, 0, false>{});
    case JointKind::kLimitedBall:
      return visit(JointForm<JointKind::kLimitedBall, 3, 0, true>{});
    case JointKind::kHinge:
      return visit(JointForm<JointKind::kHinge, 3, 2, true>{});
    case JointKind::kSlider:
      return visit(JointForm<JointKind::kSlider, 2, 3, true>{});
    case JointKind::kFixed:
      return visit(JointForm<JointKind::kFixed, 3, 3, false>{});
    case JointKind::kRod:
      return visit(JointForm<JointKind::kRod, 1, 0, false>{});
    case JointKind::kTether:
      return visit(JointForm<JointKind::kTether, 0, 0, true>{});
  }
}

// The motion of a's anchor against the point of b that it lies on, or an impulse on a there.
struct AtAnchor {
  Vec3 linear{0};
  Vec3 angular{0};
};

// Both bodies take a joint's impulse at the same point, so that momentum is kept even while there is a gap.
struct Arms {
  Vec3 a;
  Vec3 b;

  [[nodiscard]] SCREE_INLINE AtAnchor relative(const Twist& of_a, const Twist& of_b) const {
    return {(of_a.linear.xyz() - of_b.linear.xyz()) + cross(of_a.angular.xyz(), a) - cross(of_b.angular.xyz(), b),
            of_a.angular.xyz() - of_b.angular.xyz()};
  }

  static SCREE_INLINE Twist change(const Mobility& mobility, Vec3 arm, const AtAnchor& impulse) {
    return {pack(mobility.inverse_mass * impulse.linear),
            pack(mobility.spin_from(cross(arm, impulse.linear) + impulse.angular))};
  }
  [[nodiscard]] SCREE_INLINE Twist change_a(const Mobility& mobility, const AtAnchor& impulse) const {
    return change(mobility, a, impulse);
  }
  [[nodiscard]] SCREE_INLINE Twist change_b(const Mobility& mobility, const AtAnchor& impulse) const {
    return change(mobility, b, {-impulse.linear, -impulse.angular});
  }
};

// A number that a joint holds, drives or limits. It grows with a's motion along or about the direction.
struct Coordinate {
  Vec3 direction;
  float value;
};

class JointPose {
 public:
  SCREE_INLINE JointPose(const JointSpec& spec, const Member& a, const Member& b)
      : frame_a_(a.orientation.quat() * spec.frame_a.quat()), frame_b_(b.orientation.quat() * spec.frame_b.quat()) {
    const Vec3 to_anchor_b = b.orientation.quat() * spec.anchor_b;
    arms_.a = a.orientation.quat() * spec.anchor_a;
    gap_ = (((a.origin - b.origin) - to_anchor_b) + arms_.a) + (a.shift - b.shift);
    arms_.b = to_anchor_b + gap_;
  }

  [[nodiscard]] SCREE_INLINE const Arms& arms() const { return arms_; }

  // What should be zero.
  template <class Form>
  [[nodiscard]] SCREE_INLINE Coordinate held(int row, float length) const {
    if constexpr (Form::kKind == JointKind::kRod) return {distance().direction, distance().value - length};
    if (row < Form::kLinear) {
      const Vec3 direction = Form::kKind == JointKind::kSlider ? frame_b_ * unit(row) : unit(row);
      return {direction, dot(gap_, direction)};
    }
    const Vec3 axis = unit(row - Form::kLinear);
    if constexpr (Form::kKind == JointKind::kHinge) {
      const Vec3 across = frame_b_ * axis;
      return {across, dot(cross(axis_b(), axis_a()), across)};
    }
    const Quat error = frame_a_ * conjugate(frame_b_);
    return {axis, 2 * sign(error.w) * dot(Vec3(error.x, error.y, error.z), axis)};
  }

  // An angle is within half a turn either way.
  [[nodiscard]] SCREE_INLINE Coordinate free(JointKind kind) const {
    if (kind == JointKind::kFixed) return {Vec3(0), 0};
    if (kind == JointKind::kRod || kind == JointKind::kTether) return distance();
    if (kind == JointKind::kSlider) return {axis_b(), dot(gap_, axis_b())};
    constexpr float kNearlyFolded = 0.01F;  // twist has no meaning where the axes are opposed
    const Quat turn = conjugate(frame_b_) * frame_a_;
    return {(axis_a() + axis_b()) / max(1 + dot(axis_a(), axis_b()), kNearlyFolded),
            2 * angle_of(abs(turn.w), sign(turn.w) * turn.z)};
  }

  // The acceleration with which turning alone opens the gap. A joint that did not foresee it would run stretched.
  [[nodiscard]] SCREE_INLINE Vec3 veer(JointKind kind, const Twist& of_a, const Twist& of_b) const {
    if (kind == JointKind::kSlider) return Vec3(0);
    const Vec3 swept_a = cross(of_a.angular.xyz(), arms_.a);
    const Vec3 swept_b = cross(of_b.angular.xyz(), arms_.b - gap_);
    const Vec3 of_arms = cross(of_a.angular.xyz(), swept_a) - cross(of_b.angular.xyz(), swept_b);
    if (kind != JointKind::kRod && kind != JointKind::kTether) return of_arms;
    const Coordinate line = distance();
    const float across = length(cross(of_a.linear.xyz() + swept_a - of_b.linear.xyz() - swept_b, line.direction));
    constexpr float kQuickestTurn = 0.01F;  // s for a radian; the ends of a shorter line pass each other
    return of_arms + line.direction * (across * across / max(max(line.value, across * kQuickestTurn), kTiny));
  }

  [[nodiscard]] SCREE_INLINE Coordinate swing() const {
    const Vec3 normal = cross(axis_b(), axis_a());
    return {direction_or(normal, frame_b_ * unit(0)), angle_of(dot(axis_a(), axis_b()), length(normal))};
  }

 private:
  static SCREE_INLINE Vec3 unit(int axis) { return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0}; }
  [[nodiscard]] SCREE_INLINE Vec3 axis_a() const { return frame_a_ * unit(2); }
  [[nodiscard]] SCREE_INLINE Vec3 axis_b() const { return frame_b_ * unit(2); }
  [[nodiscard]] SCREE_INLINE Coordinate distance() const { return {direction_or(gap_, axis_b()), length(gap_)}; }

  Quat frame_a_;
  Quat frame_b_;
  Arms arms_{};
  Vec3 gap_{};
};

// Takes a new reading of the coordinate, and returns it with a hinge's whole turns.
SCREE_INLINE float track_position(JointKind kind, float reading, JointRecord& record) {
  const float change = reading - record.position;
  const float turns = kind == JointKind::kHinge && abs(change) > kPi ? -sign(change) : 0.0F;
  record.turns += turns;
  record.lead += change + 2 * kPi * turns;
  record.position = reading;
  return reading + 2 * kPi * record.turns;
}

}  // namespace scree::kernels

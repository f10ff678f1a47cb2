#pragma once

#include "kernels/core/math/angle.h"
#include "kernels/core/math/spatial.h"
#include "kernels/systems/joints/joint_form.h"

namespace scree::kernels {

// Both bodies take a joint's impulse at the same point, so that momentum is kept even while there is a gap.
template <class T>
struct Arms {
  Wide3<T> a;
  Wide3<T> b;

  // The motion of a's anchor against the point of b that it lies on.
  [[nodiscard]] SCREE_INLINE Spatial<T> relative(const Spatial<T>& of_a, const Spatial<T>& of_b) const {
    return {(of_a.linear - of_b.linear) + (cross(of_a.angular, a) - cross(of_b.angular, b)),
            of_a.angular - of_b.angular};
  }
};

// A number that a joint holds, drives or limits. It grows with a's motion along or about the direction.
template <class T>
struct Coordinate {
  Wide3<T> direction;
  T value;
};

// Where a joint is fixed on one of its bodies.
template <class T>
struct Mounting {
  Wide3<T> anchor;
  WideQuat<T> frame;
};

template <class T>
class JointPose {
 public:
  // `offset` is that of a's centre from b's, before their shifts.
  SCREE_INLINE JointPose(const Mounting<T>& on_a, const Mounting<T>& on_b, const Wide3<T>& offset, const Stance<T>& a,
                         const Stance<T>& b)
      : frame_a_(a.orientation * on_a.frame), frame_b_(b.orientation * on_b.frame) {
    Wide3<T> to_anchor_b = b.orientation.rotate(on_b.anchor);
    arms_.a = a.orientation.rotate(on_a.anchor);
    gap_ = ((offset - to_anchor_b) + arms_.a) + (a.shift - b.shift);
    arms_.b = to_anchor_b + gap_;
  }

  [[nodiscard]] SCREE_INLINE const Arms<T>& arms() const { return arms_; }
  [[nodiscard]] SCREE_INLINE const Wide3<T>& gap() const { return gap_; }
  [[nodiscard]] SCREE_INLINE Wide3<T> axis_b() const { return frame_b_.axis(2); }

  // The small turns that take b's axis to a's, and b's frame to a's.
  [[nodiscard]] SCREE_INLINE Wide3<T> tilt() const { return cross(axis_b(), axis_a()); }
  [[nodiscard]] SCREE_INLINE Wide3<T> misalignment() const {
    WideQuat<T> turn = frame_a_ * frame_b_.inverse();
    return turn.v * (T(2.0F) * sign(turn.w));
  }

  // The same for a turn of any size.
  [[nodiscard]] SCREE_INLINE Wide3<T> rotation_vector() const {
    WideQuat<T> turn = frame_a_ * frame_b_.inverse();
    const T sine = length_of(turn.v);
    return turn.v * (T(2.0F) * sign(turn.w) * angle_of(abs(turn.w), sine) / max(sine, T(kTiny)));
  }

  // What should be zero, or a rod's length. An axial row gets no direction.
  template <class Form>
  [[nodiscard]] SCREE_INLINE Coordinate<T> held(int row) const {
    if constexpr (Form::kKind == JointKind::kRod) return distance();
    const int axis = Form::axis_of(row);
    if (!Form::is_axial(row)) {
      Wide3<T> across = frame_b_.axis(axis);
      return {across, dot(Form::is_linear(row) ? gap_ : tilt(), across)};
    }
    return {{}, (Form::is_linear(row) ? gap_ : misalignment())[axis]};
  }

  // An angle is within half a turn either way.
  [[nodiscard]] SCREE_INLINE Coordinate<T> free(JointKind kind) const {
    if (kind == JointKind::kFixed || is_gear(kind)) return {widen<T>(Vec3(0)), T(0.0F)};
    if (kind == JointKind::kRod || kind == JointKind::kTether) return distance();
    if (kind == JointKind::kSlider) return {axis_b(), dot(gap_, axis_b())};
    constexpr float kNearlyFolded = 0.01F;  // twist has no meaning where the axes are opposed
    WideQuat<T> turn = frame_b_.inverse() * frame_a_;
    return {(axis_a() + axis_b()) * (T(1.0F) / max(T(1.0F) + dot(axis_a(), axis_b()), T(kNearlyFolded))),
            T(2.0F) * angle_of(abs(turn.w), sign(turn.w) * turn.v.z)};
  }

  // The acceleration with which turning alone opens the gap. A joint that did not foresee it would run stretched.
  [[nodiscard]] SCREE_INLINE Wide3<T> veer(JointKind kind, const Spatial<T>& of_a, const Spatial<T>& of_b,
                                           float substep) const {
    if (kind == JointKind::kSlider) return widen<T>(Vec3(0));
    Wide3<T> swept_a = cross(of_a.angular, arms_.a);
    Wide3<T> swept_b = cross(of_b.angular, arms_.b - gap_);
    // Past a radian in a substep this would grow with the square of the spin that it causes.
    const auto share = [&](const Wide3<T>& spin) {
      return T(1.0F) / max(dot(spin, spin) * T(substep * substep), T(1.0F));
    };
    Wide3<T> of_arms =
        cross(of_a.angular, swept_a) * share(of_a.angular) - cross(of_b.angular, swept_b) * share(of_b.angular);
    if (kind != JointKind::kRod && kind != JointKind::kTether) return of_arms;
    Coordinate<T> line = distance();
    const T across = length_of(cross(of_a.linear + swept_a - of_b.linear - swept_b, line.direction));
    constexpr float kQuickestTurn = 0.01F;  // s for a radian; the ends of a shorter line pass each other
    return of_arms + line.direction * (across * across / max(max(line.value, across * T(kQuickestTurn)), T(kTiny)));
  }

  [[nodiscard]] SCREE_INLINE Coordinate<T> swing() const {
    Coordinate<T> normal = measured(tilt(), frame_b_.axis(0));
    return {normal.direction, angle_of(dot(axis_a(), axis_b()), normal.value)};
  }

 private:
  // A vector's direction and length.
  static SCREE_INLINE Coordinate<T> measured(const Wide3<T>& vector, const Wide3<T>& direction_if_none) {
    constexpr float kShortest = 1e-15F;
    const T length = length_of(vector);
    return {select(length > T(kShortest), vector * (T(1.0F) / length), direction_if_none), length};
  }

  [[nodiscard]] SCREE_INLINE Wide3<T> axis_a() const { return frame_a_.axis(2); }
  [[nodiscard]] SCREE_INLINE Coordinate<T> distance() const { return measured(gap_, axis_b()); }

  WideQuat<T> frame_a_;
  WideQuat<T> frame_b_;
  Arms<T> arms_{};
  Wide3<T> gap_{};
};

// Takes a new reading of the coordinate, and returns it with a hinge's whole turns. The rest are a record's.
template <class T>
SCREE_INLINE T track_position(JointKind kind, T reading, T& position, T& turns, T& lead) {
  const T change = reading - position;
  const T turned = kind == JointKind::kHinge ? select(abs(change) > T(kPi), -sign(change), T(0.0F)) : T(0.0F);
  turns = turns + turned;
  lead = lead + (change + T(2 * kPi) * turned);
  position = reading;
  return reading + T(2 * kPi) * turns;
}

}  // namespace scree::kernels

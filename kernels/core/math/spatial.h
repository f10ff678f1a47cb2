#pragma once

#include "kernels/core/math/wide.h"

namespace scree::kernels {

// Of a body, or at an anchor: a velocity or an impulse.
template <class T>
struct Spatial {
  Wide3<T> linear;
  Wide3<T> angular;

  static SCREE_INLINE Spatial zero() { return {widen<T>(Vec3(0)), widen<T>(Vec3(0))}; }

  // For a part that is known once loops are unrolled.
  SCREE_INLINE T operator[](int part) const { return part < 3 ? linear[part] : angular[part - 3]; }

  // The velocity at the end of an arm, and an impulse there as one at its start.
  [[nodiscard]] SCREE_INLINE Spatial at(const Wide3<T>& arm) const { return {linear + cross(angular, arm), angular}; }
  [[nodiscard]] SCREE_INLINE Spatial from(const Wide3<T>& arm) const { return {linear, angular + cross(arm, linear)}; }

  friend SCREE_INLINE Spatial operator+(const Spatial& a, const Spatial& b) {
    return {a.linear + b.linear, a.angular + b.angular};
  }
  friend SCREE_INLINE Spatial operator-(const Spatial& a, const Spatial& b) {
    return {a.linear - b.linear, a.angular - b.angular};
  }
  friend SCREE_INLINE Spatial operator*(const Spatial& a, T s) { return {a.linear * s, a.angular * s}; }
  friend SCREE_INLINE T dot(const Spatial& a, const Spatial& b) {
    return dot(a.linear, b.linear) + dot(a.angular, b.angular);
  }
};

template <class T, class Mask>
SCREE_INLINE Spatial<T> select(Mask mask, const Spatial<T>& a, const Spatial<T>& b) {
  return {select(mask, a.linear, b.linear), select(mask, a.angular, b.angular)};
}

template <class T>
struct Stance {
  Wide3<T> shift;  // since the start of the step, kept apart so that far from the world's origin it is not rounded away
  WideQuat<T> orientation;
};

}  // namespace scree::kernels

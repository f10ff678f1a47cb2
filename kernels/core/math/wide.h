#pragma once

#include "kernels/core/math/vector.h"

// Vectors over a lane type: float on the GPU, a SIMD register on the CPU. Each lane gets a float's bits.
namespace scree::kernels {

// What a comparison gives.
template <class T>
using MaskOf = decltype(T(0.0F) < T(1.0F));

template <class T>
SCREE_INLINE T clamp(T a, T low, T high) {
  return min(max(a, low), high);
}

template <class T>
struct Wide3 {
  T x;
  T y;
  T z;

  // For an axis that is known once loops are unrolled.
  SCREE_INLINE T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  friend SCREE_INLINE Wide3 operator+(const Wide3& a, const Wide3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend SCREE_INLINE Wide3 operator-(const Wide3& a, const Wide3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend SCREE_INLINE Wide3 operator-(const Wide3& a) { return {-a.x, -a.y, -a.z}; }
  friend SCREE_INLINE Wide3 operator*(const Wide3& a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend SCREE_INLINE Wide3 operator*(const Wide3& a, const Wide3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend SCREE_INLINE T length_squared(const Wide3& a) { return dot(a, a); }
  friend SCREE_INLINE T dot(const Wide3& a, const Wide3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend SCREE_INLINE Wide3 cross(const Wide3& a, const Wide3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

template <class T = float>
SCREE_INLINE Wide3<T> widen(Vec3 v) {
  return {T(v.x), T(v.y), T(v.z)};
}
SCREE_INLINE Vec3 narrow(const Wide3<float>& v) { return {v.x, v.y, v.z}; }

template <class T, class Mask>
SCREE_INLINE Wide3<T> select(Mask mask, const Wide3<T>& a, const Wide3<T>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}

template <class T>
SCREE_INLINE Wide3<T> abs(const Wide3<T>& a) {
  return {abs(a.x), abs(a.y), abs(a.z)};
}

template <class T>
SCREE_INLINE T largest(const Wide3<T>& a) {
  return max(max(a.x, a.y), a.z);
}

template <class T>
SCREE_INLINE T length_of(const Wide3<T>& a) {
  return sqrt(dot(a, a));
}

template <class T>
SCREE_INLINE Wide3<T> flushed(const Wide3<T>& a, float smallest) {
  return {flushed(a.x, smallest), flushed(a.y, smallest), flushed(a.z, smallest)};
}

template <class T>
struct Symmetric3 {
  Wide3<T> diagonal;
  Wide3<T> off;  // yz, zx, xy

  [[nodiscard]] SCREE_INLINE Wide3<T> column(int axis) const {
    if (axis == 0) return {diagonal.x, off.z, off.y};
    return axis == 1 ? Wide3<T>{off.z, diagonal.y, off.x} : Wide3<T>{off.y, off.x, diagonal.z};
  }

  friend SCREE_INLINE Symmetric3 operator+(const Symmetric3& a, const Symmetric3& b) {
    return {a.diagonal + b.diagonal, a.off + b.off};
  }
  friend SCREE_INLINE Symmetric3 operator*(const Symmetric3& m, T s) { return {m.diagonal * s, m.off * s}; }
  friend SCREE_INLINE Wide3<T> operator*(const Symmetric3& m, const Wide3<T>& v) {
    return {m.diagonal.x * v.x + m.off.z * v.y + m.off.y * v.z, m.off.z * v.x + m.diagonal.y * v.y + m.off.x * v.z,
            m.off.y * v.x + m.off.x * v.y + m.diagonal.z * v.z};
  }
};

template <class T>
SCREE_INLINE Symmetric3<T> outer(const Wide3<T>& a) {
  return {a * a, {a.y * a.z, a.z * a.x, a.x * a.y}};
}

template <class T>
struct WideQuat {
  Wide3<T> v;
  T w;

  friend SCREE_INLINE WideQuat operator*(const WideQuat& a, const WideQuat& b) {
    return {b.v * a.w + a.v * b.w + cross(a.v, b.v), a.w * b.w - dot(a.v, b.v)};
  }

  [[nodiscard]] SCREE_INLINE WideQuat inverse() const { return {-v, w}; }

  [[nodiscard]] SCREE_INLINE WideQuat normalized() const {
    const T scale = T(1.0F) / sqrt(dot(v, v) + w * w);
    return {v * scale, w * scale};
  }

  [[nodiscard]] SCREE_INLINE Wide3<T> rotate(const Wide3<T>& point) const {
    Wide3<T> twice = cross(v, point) * T(2.0F);
    return point + twice * w + cross(v, twice);
  }

  // Where the rotation takes x, y or z.
  [[nodiscard]] SCREE_INLINE Wide3<T> axis(int which) const {
    Wide3<T> d = v + v;
    const T one(1.0F);
    if (which == 0) return {one - (d.y * v.y + d.z * v.z), d.x * v.y + d.z * w, d.x * v.z - d.y * w};
    if (which == 1) return {d.x * v.y - d.z * w, one - (d.x * v.x + d.z * v.z), d.y * v.z + d.x * w};
    return {d.x * v.z + d.y * w, d.y * v.z - d.x * w, one - (d.x * v.x + d.y * v.y)};
  }

  // How far the rotation moves a point. It keeps its precision when that is little.
  [[nodiscard]] SCREE_INLINE Wide3<T> displacement(const Wide3<T>& point) const {
    Wide3<T> twice = cross(v, point) * T(2.0F);
    return twice * w + cross(v, twice);
  }
};

SCREE_INLINE WideQuat<float> widen(Quat q) { return {{q.x, q.y, q.z}, q.w}; }

// A Twist in each lane.
template <class T>
struct WideTwist {
  Wide3<T> linear;
  T first_spare;
  Wide3<T> angular;
  T second_spare;
};

SCREE_INLINE WideTwist<float> widen(const Twist& t) {
  return {widen(t.linear.xyz()), t.linear.w, widen(t.angular.xyz()), t.angular.w};
}
SCREE_INLINE Twist narrow(const WideTwist<float>& t) {
  return {pack(narrow(t.linear), t.first_spare), pack(narrow(t.angular), t.second_spare)};
}

// A right-handed frame about a unit normal: cross(first, second) = normal.
template <class T>
struct Basis {
  Wide3<T> normal;
  Wide3<T> first;
  Wide3<T> second;

  [[nodiscard]] SCREE_INLINE Wide3<T> to_world(const Wide3<T>& v) const {
    return normal * v.x + first * v.y + second * v.z;
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> from_world(const Wide3<T>& v) const {
    return {dot(v, normal), dot(v, first), dot(v, second)};
  }
};

// Branch-free, after Duff et al. 2017.
template <class T>
SCREE_INLINE Basis<T> basis_about(const Wide3<T>& n) {
  const T side = sign(n.z);
  const T scale = T(-1.0F) / (side + n.z);
  const T mixed = n.x * n.y * scale;
  return {n, {T(1.0F) + side * n.x * n.x * scale, side * mixed, -side * n.x}, {mixed, side + n.y * n.y * scale, -n.y}};
}

}  // namespace scree::kernels

#pragma once

#include <type_traits>

#include "kernels/core/math/lanes.h"

// For geometry that is written once, for one pair of shapes in Vec3s and for a lane's worth of pairs in Wide3s. Such a
// function takes the `lanes` that it is to work on. What it leaves in the others means nothing.
namespace scree::kernels {

template <class T>
using VectorOf = std::conditional_t<std::is_same_v<T, float>, Vec3, Wide3<T>>;

template <class T>
SCREE_INLINE MaskOf<T> all_lanes() {
  return T(0.0F) < T(1.0F);
}

template <class T>
SCREE_INLINE VectorOf<T> in_lanes(float x, float y, float z) {
  return {T(x), T(y), T(z)};
}

SCREE_INLINE Vec3 select(bool condition, Vec3 a, Vec3 b) { return condition ? a : b; }

template <class Vector>
SCREE_INLINE auto is_same(const Vector& a, const Vector& b) {
  return both(both(a.x == b.x, a.y == b.y), a.z == b.z);
}

// From which each lane's is quick to pick in a loop.
template <class T>
class SpilledVectors {
 public:
  SCREE_INLINE explicit SpilledVectors(const Wide3<T>& v) {
    for (int axis = 0; axis < 3; ++axis) Lanes<T>::spill(v[axis], parts_[axis]);
  }
  SCREE_INLINE Vec3 operator[](Index lane) const { return {parts_[0][lane], parts_[1][lane], parts_[2][lane]}; }

 private:
  float parts_[3][Lanes<T>::kWidth];
};

template <class T, class Value>
SCREE_INLINE void update(Value& value, MaskOf<T> lanes, const Value& fresh) {
  if constexpr (Lanes<T>::kWidth > 1) {
    value = select(lanes, fresh, value);
  } else if (lanes) {
    value = fresh;
  }
}

// condition ? first() : second(), of which each is worked out only if one of the lanes takes it.
template <class T, class First, class Second>
SCREE_INLINE auto branch(MaskOf<T> lanes, MaskOf<T> condition, First first, Second second) {
  if constexpr (Lanes<T>::kWidth == 1) {
    return condition ? first() : second();
  } else {
    decltype(first()) result{};
    if (any_lane<T>(both(lanes, condition))) result = first();
    if (any_lane<T>(both(lanes, !condition))) result = select(condition, result, second());
    return result;
  }
}

// These two give each lane the bits that those of Vec3s give.
template <class T>
SCREE_INLINE Wide3<T> direction_or(const Wide3<T>& a, const Wide3<T>& fallback) {
  const T squared = length_squared(a);
  const auto is_in_range = both(squared > T(kTiny), squared < T(kHuge));
  const Wide3<T> direction = a * (T(1.0F) / sqrt(squared));
  if (!any_lane<T>(!is_in_range)) return direction;
  const T scale = largest(abs(a));
  const Wide3<T> scaled = a * (T(1.0F) / scale);
  return select(is_in_range, direction, select(scale > T(kTiny), scaled * (T(1.0F) / length_of(scaled)), fallback));
}

template <class T>
SCREE_INLINE Wide3<T> area_vector(const Wide3<T>& p, const Wide3<T>& q, const Wide3<T>& r) {
  const Wide3<T> pq = q - p;
  const Wide3<T> qr = r - q;
  const Wide3<T> rp = p - r;
  const auto skips_first = length_squared(pq) > length_squared(rp);
  return cross(select(skips_first, qr, pq), select(skips_first, rp, qr));
}

}  // namespace scree::kernels

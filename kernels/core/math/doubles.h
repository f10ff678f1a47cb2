#pragma once

#include "kernels/core/math/lanes.h"
#include "kernels/core/math/spatial.h"

// Lanes of doubles: one on a GPU, and a SIMD register of them on a CPU. A record of such lanes holds nothing else.
namespace scree::kernels {

template <>
struct Lanes<double> {
  static constexpr Index kWidth = 1;

  static SCREE_INLINE Index bits(bool mask) { return mask ? 1 : 0; }

  template <class ValueOf>
  static SCREE_INLINE double collect(ValueOf value_of) {
    return value_of(0U);
  }
};

// A device's widest.
template <class Device>
struct DoublesOn {
  using Type = double;
};
template <class Device>
using DoublesOf = typename DoublesOn<Device>::Type;

template <class D>
SCREE_INLINE double& lane_of(D& numbers, Index lane) {
  return reinterpret_cast<double*>(&numbers)[lane];
}

template <class D>
SCREE_INLINE double lane_of(const D& numbers, Index lane) {
  return reinterpret_cast<const double*>(&numbers)[lane];
}

template <template <class> class Record, class D>
SCREE_INLINE Record<double> one_lane(const Record<D>& record, Index lane) {
  double numbers[sizeof record / sizeof(D)];
  SCREE_UNROLL
  for (Index i = 0; i < sizeof record / sizeof(D); ++i)
    numbers[i] = reinterpret_cast<const double*>(&record)[i * Lanes<D>::kWidth + lane];
  Record<double> result;
  memcpy(&result, numbers, sizeof result);
  return result;
}

template <template <class> class Record, class D>
SCREE_INLINE void set_lane(Record<D>& record, Index lane, const Record<double>& values) {
  SCREE_UNROLL
  for (Index i = 0; i < sizeof record / sizeof(D); ++i)
    reinterpret_cast<double*>(&record)[i * Lanes<D>::kWidth + lane] = reinterpret_cast<const double*>(&values)[i];
}

// From floats that value_of(lane) gives.
template <class D, class ValueOf>
SCREE_INLINE Wide3<D> collect3(ValueOf value_of) {
  return {Lanes<D>::collect([&](Index lane) { return value_of(lane).x; }),
          Lanes<D>::collect([&](Index lane) { return value_of(lane).y; }),
          Lanes<D>::collect([&](Index lane) { return value_of(lane).z; })};
}

template <class D, class ValueOf>
SCREE_INLINE WideQuat<D> collect4(ValueOf value_of) {
  return {collect3<D>(value_of), Lanes<D>::collect([&](Index lane) { return value_of(lane).w; })};
}

SCREE_INLINE Wide3<double> doubled(const Wide3<float>& v) { return {v.x, v.y, v.z}; }
SCREE_INLINE Spatial<double> doubled(const Twist& t) {
  return {widen<double>(t.linear.xyz()), widen<double>(t.angular.xyz())};
}
SCREE_INLINE Spatial<double> doubled(const Spatial<float>& v) { return {doubled(v.linear), doubled(v.angular)}; }
SCREE_INLINE WideQuat<double> doubled(const WideQuat<float>& q) { return {doubled(q.v), q.w}; }

// Zeros come out positive, so that adding one on the way changes no bit.
SCREE_INLINE float rounded(double a) { return flushed(static_cast<float>(a), kTiny); }
SCREE_INLINE Wide3<float> rounded(const Wide3<double>& v) { return {rounded(v.x), rounded(v.y), rounded(v.z)}; }
SCREE_INLINE WideQuat<float> rounded(const WideQuat<double>& q) { return {rounded(q.v), rounded(q.w)}; }
SCREE_INLINE Twist twist_of(const Spatial<double>& v) {
  return {pack(narrow(rounded(v.linear))), pack(narrow(rounded(v.angular)))};
}

}  // namespace scree::kernels

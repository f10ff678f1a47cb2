#pragma once

#include "kernels/core/math/lanes.h"
#include "kernels/core/state/bodies.h"

// A body's inverse inertia in world space.
namespace scree::kernels {

// About the first moment, so that a ball or a cube gets exactly the same matrix in every orientation.
template <class T>
SCREE_INLINE Symmetric3<T> in_world(const Wide3<T>& moments, const WideQuat<T>& frame) {
  return Symmetric3<T>{{moments.x, moments.x, moments.x}, widen<T>(Vec3(0))} +
         outer(frame.rotate(widen<T>(Vec3(0, 1, 0)))) * (moments.y - moments.x) +
         outer(frame.rotate(widen<T>(Vec3(0, 0, 1)))) * (moments.z - moments.x);
}

// The inverse inertia of a body whose bearings take up any turn about its locked axes.
template <class T>
SCREE_INLINE Symmetric3<T> with_locks(Symmetric3<T> inverse, T flags) {
  SCREE_UNROLL
  for (Index k = 0; k < 3; ++k) {
    const T locked = select(Lanes<T>::has(flags, kLockedAbout << k), T(1.0F), T(0.0F));
    const Wide3<T> axis = widen<T>(Vec3(k == 0 ? 1 : 0, k == 1 ? 1 : 0, k == 2 ? 1 : 0)) * locked;
    const Wide3<T> column = inverse * axis;
    const T own = dot(column, axis);
    inverse = inverse + outer(column * select(own > T(0.0F), T(1.0F) / own, T(0.0F))) * -own;
    const Symmetric3<T> others = outer(widen<T>(Vec3(1)) - axis);
    inverse = {inverse.diagonal * others.diagonal, inverse.off * others.off};
  }
  return inverse;
}

}  // namespace scree::kernels

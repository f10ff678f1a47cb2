#pragma once

#include "kernels/core/math/free_rotation.h"
#include "kernels/core/math/lanes.h"
#include "kernels/core/state/world.h"

namespace scree::kernels {

// A body's rotor at the start of a step. One that is driven, or held about some axis, does not wobble. `flags` holds
// the bits of its traits'.
template <class T>
SCREE_INLINE Rotor<T> make_rotor(T flags, const WideQuat<T>& principal_axes, const Wide3<T>& inverse_moments) {
  const T one(1.0F);
  const Wide3<T> none = widen<T>(Vec3(0));
  const auto uneven = both(Lanes<T>::has(flags, kDynamicBody), Lanes<T>::has(flags, kUneven));
  const auto wobbles = both(uneven, !Lanes<T>::has(flags, 7 * kLockedAbout));
  const Wide3<T> inverse = select(wobbles, inverse_moments, {one, one, one});
  const T most = largest(inverse);
  return {{select(uneven, principal_axes.v, none), select(uneven, principal_axes.w, one)},
          {sqrt(most / inverse.x), sqrt(most / inverse.y), sqrt(most / inverse.z)},
          {none, one}};
}

SCREE_INLINE Rotor<float> rotor_of(const WorldView& world, Index body) {
  const Bodies& bodies = world.bodies;
  return make_rotor(bit_cast<float>(bodies.traits[body].flags),
                    widen(bodies.orientation[body].quat()) * widen(world.principal_axes(body)->quat()),
                    widen(bodies.inverse_mass[body].xyz()));
}

}  // namespace scree::kernels

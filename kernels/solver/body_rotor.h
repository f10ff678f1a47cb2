#pragma once

#include "kernels/solver/free_rotation.h"
#include "kernels/state/world.h"

namespace scree::kernels {

// A body's rotor at the start of a step. One that is driven, or held about some axis, does not wobble.
SCREE_INLINE Rotor<float> rotor_of(const WorldView& world, Index body) {
  const Bodies& bodies = world.bodies;
  const BodyTraits traits = bodies.traits[body];
  const Vec3 inverse = bodies.inverse_mass[body].xyz();
  const bool free = traits.has(kDynamicBody) && !traits.has(7 * kLockedAbout);
  const Vec3 moments = free ? largest(inverse) / inverse : Vec3(1);
  return {widen(bodies.orientation[body].quat() * bodies.principal_axes[body].quat()),
          {sqrt(moments.x), sqrt(moments.y), sqrt(moments.z)},
          widen(Quat(1, 0, 0, 0))};
}

}  // namespace scree::kernels

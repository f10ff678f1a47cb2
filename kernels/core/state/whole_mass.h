#pragma once

#include "kernels/core/math/block.h"
#include "kernels/core/math/doubles.h"
#include "kernels/core/state/inertia.h"
#include "kernels/core/state/world.h"

namespace scree::kernels {

// Of a dynamic body as the step began, whatever its locks.
SCREE_INLINE Resistance<double> whole_mass(const WorldView& world, Index body) {
  const Float4 inverse = world.bodies.inverse_mass[body];
  const WideQuat<float> axes = widen(world.bodies.orientation[body].quat()) * widen(world.principal_axes(body)->quat());
  const Wide3<double> moments{1.0 / inverse.x, 1.0 / inverse.y, 1.0 / inverse.z};
  return {uniform(1.0 / inverse.w), in_world(moments, doubled(axes).normalized())};
}

}  // namespace scree::kernels

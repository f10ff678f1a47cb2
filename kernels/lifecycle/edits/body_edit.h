#pragma once

#include "kernels/core/math/vector.h"

// What the host asks of bodies between steps.
namespace scree::kernels {

enum class EditKind : Index { kForce, kImpulse, kVelocity, kPose, kMakeDynamic, kMakeKinematic, kRemove };

struct alignas(16) BodyEdit {
  Vec3 linear{0};  // for kPose, the position of the shape's origin
  Index id = 0;
  Vec3 angular{0};  // for kPose, the centre of mass in the unscaled shape
  EditKind kind = EditKind::kForce;
  Float4 extra{};  // a load's point, then 1 if it has one; or the orientation
};

struct Shock {
  Vec3 centre;
  float radius;
  float impulse;
  float speed;
  Index fades;
  Index mask;
  Index world;
};

}  // namespace scree::kernels

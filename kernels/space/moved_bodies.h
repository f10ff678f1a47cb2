#pragma once

#include "kernels/core/math/wide.h"
#include "kernels/space/reach.h"

// A pair that is out of reach has a gap wider than its skin, so it need not be looked at again until one of its bodies
// has gone a part of that way. Only such moved bodies search. The pairs of the others are their last contacts.
namespace scree::kernels {

// Of the pile's width. It leaves the part of a skin that is there for gravity, which a small grain needs in full.
inline constexpr float kCalmTravel = 0.5F * kSkinShare;

// How a body moved in the last step.
struct alignas(32) LastMove {
  Vec3 shift;
  float swing;  // m, at most, of any point
  Float4 turn;

  [[nodiscard]] SCREE_INLINE const Float4* head() const { return reinterpret_cast<const Float4*>(this); }
};

SCREE_INLINE LastMove last_move(const Bodies& bodies, Index body, const Shape& shape) {
  Vec3 shift = bodies.position[body].xyz() - bodies.origin[body].xyz();
  if (shape.kind == ShapeKind::kSphere || bodies.origin_orientation.size() == 0) return {shift, 0, {0, 0, 0, 1}};
  shift += bodies.remainder[body] - bodies.origin_remainder[body];
  const WideQuat<float> turn =
      widen(bodies.orientation[body].quat()) * widen(bodies.origin_orientation[body].quat()).inverse();
  const float angle = 2 * length(narrow(turn.v));
  return {shift, angle * (shape.kind == ShapeKind::kPlane ? kHuge : shape.swing_radius()) + shape.surface_travel(),
          pack(narrow(turn.v), turn.w)};
}

// The next reading of a body's displacement, or a negative number if it has moved.
SCREE_INLINE float next_displacement(const WorldView& world, Index body, const Shape& shape, const Reach& reach,
                                     const LastMove& move) {
  const BodyTraits traits = world.bodies.traits[body];
  const float gone = world.bodies.displacement[body] + length(move.shift) + move.swing;
  if (traits.has(kFreshBody | kJustWoken | kOnTrial)) return -1;
  const float limit = world.params_of(traits.world).calm_travel;
  if (!traits.has(kMovingBody)) return gone <= limit ? gone : -1;
  const float ahead =
      sqrt(max(length_squared(reach.travel), length_squared(reach.retry_travel))) + reach.swing + reach.stray;
  return gone + ahead < limit && !is_ground(shape.kind) ? gone : -1;
}

struct CommitDisplacements {
  Span<const float> next;
  Span<float> displacement;

  SCREE_HD void operator()(Index body) const { displacement.set(body, max(next[body], 0.0F)); }
};

}  // namespace scree::kernels

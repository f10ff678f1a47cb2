#pragma once

#include "kernels/device/device.h"
#include "kernels/math/vector.h"

namespace scree::kernels {

enum BodyFlag : Index {
  kDynamicBody = 1U << 0U,
  kMovingBody = 1U << 1U,  // dynamic or kinematic
  kFreshBody = 1U << 2U,   // not stepped yet: any overlap that it has was put there
};

struct alignas(16) BodyTraits {
  Index shape;
  Index material;
  Index world;  // bodies of different worlds never meet
  Index flags;

  [[nodiscard]] SCREE_INLINE bool has(BodyFlag flag) const { return (flags & flag) != 0; }
};

struct alignas(8) Damping {
  float linear;   // 1/s
  float angular;  // 1/s
};

struct alignas(8) Surface {
  float friction;
  float restitution;
};

// The bodies, in id order. Only the commit stage writes them.
struct Bodies {
  Span<Float4> position;     // of the centre of mass
  Span<Float4> orientation;  // of the shape's frame
  Span<Twist> velocity;
  Span<BodyTraits> traits;
  Span<const Float4> inverse_mass;  // the inverse principal moments, then the inverse mass
  Span<const Float4> principal_axes;
  Span<const Damping> damping;
};

template <class Device>
struct BodyBuffers {
  Buffer<Float4, Device> position;
  Buffer<Float4, Device> orientation;
  Buffer<Twist, Device> velocity;
  Buffer<BodyTraits, Device> traits;
  Buffer<Float4, Device> inverse_mass;
  Buffer<Float4, Device> principal_axes;
  Buffer<Damping, Device> damping;

  [[nodiscard]] Bodies view() const {
    return {position.span(),     orientation.span(),    velocity.span(), traits.span(),
            inverse_mass.span(), principal_axes.span(), damping.span()};
  }
};

// A pair of bodies as one number that sorts by the lower id, then the higher.
struct PairKeys {
  Index id_bits;

  [[nodiscard]] SCREE_INLINE std::uint64_t key(Index a, Index b) const {
    return (std::uint64_t{min(a, b)} << id_bits) | max(a, b);
  }
  [[nodiscard]] SCREE_INLINE Index low(std::uint64_t key) const { return static_cast<Index>(key >> id_bits); }
  [[nodiscard]] SCREE_INLINE Index high(std::uint64_t key) const {
    return static_cast<Index>(key) & ((1U << id_bits) - 1);
  }
};

}  // namespace scree::kernels

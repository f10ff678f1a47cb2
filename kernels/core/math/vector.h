#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "kernels/core/math/scalar.h"

// GLM's arithmetic, dot, cross and length are exact on every device. Its min, max and abs are not: use those here.
namespace scree::kernels {

using Vec3 = glm::vec3;
using Mat3 = glm::mat3;
using Quat = glm::quat;

// What a GPU loads in one instruction.
struct alignas(16) Float4 {
  float x;
  float y;
  float z;
  float w;

  [[nodiscard]] SCREE_INLINE Vec3 xyz() const { return {x, y, z}; }
  [[nodiscard]] SCREE_INLINE Quat quat() const { return {w, x, y, z}; }
};

SCREE_INLINE Float4 pack(Vec3 v, float w = 0) { return {v.x, v.y, v.z, w}; }
SCREE_INLINE Float4 pack(Quat q) { return {q.x, q.y, q.z, q.w}; }

// A velocity, a displacement or an impulse, with two spare numbers. One AVX register, or one sector of GPU memory.
struct alignas(32) Twist {
  Float4 linear;
  Float4 angular;
};

SCREE_INLINE Vec3 min(Vec3 a, Vec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
SCREE_INLINE Vec3 max(Vec3 a, Vec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
SCREE_INLINE Vec3 abs(Vec3 a) { return {abs(a.x), abs(a.y), abs(a.z)}; }
SCREE_INLINE float largest(Vec3 a) { return max(max(a.x, a.y), a.z); }
SCREE_INLINE float length_squared(Vec3 a) { return dot(a, a); }
SCREE_INLINE bool is_finite(Vec3 a) { return is_finite(a.x) && is_finite(a.y) && is_finite(a.z); }

SCREE_INLINE Vec3 flushed(Vec3 a, float smallest) {
  return {flushed(a.x, smallest), flushed(a.y, smallest), flushed(a.z, smallest)};
}

// A position in two floats, whose sum is good to 1e-14 of it.
struct FinePoint {
  Vec3 value;
  Vec3 remainder{0};

  // Knuth's exact sum.
  [[nodiscard]] SCREE_INLINE FinePoint moved(Vec3 shift) const {
    const Vec3 added = shift + remainder;
    const Vec3 sum = value + added;
    const Vec3 taken = sum - value;
    return {sum, (value - (sum - taken)) + (added - taken)};
  }
  friend SCREE_INLINE Vec3 operator-(const FinePoint& a, const FinePoint& b) {
    return (a.value - b.value) + (a.remainder - b.remainder);
  }
};

// The square of a cross product of small or large edges leaves the range of a float; it is then scaled first.
SCREE_INLINE Vec3 direction_or(Vec3 a, Vec3 fallback) {
  const float squared = length_squared(a);
  if (squared > kTiny && squared < kHuge) return a * (1 / sqrt(squared));
  const float scale = largest(abs(a));
  if (!(scale > kTiny)) return fallback;
  const Vec3 scaled = a * (1 / scale);
  return scaled * (1 / length(scaled));
}

// Of a triangle, from its shorter edges, which carry less rounding.
SCREE_INLINE Vec3 area_vector(Vec3 p, Vec3 q, Vec3 r) {
  const Vec3 pq = q - p;
  const Vec3 qr = r - q;
  const Vec3 rp = p - r;
  return length_squared(pq) > length_squared(rp) ? cross(qr, rp) : cross(pq, qr);
}

SCREE_INLINE Vec3 perpendicular(Vec3 a) {
  return direction_or(abs(a.x) > abs(a.z) ? Vec3(-a.y, a.x, 0) : Vec3(0, -a.z, a.y), Vec3(1, 0, 0));
}

}  // namespace scree::kernels

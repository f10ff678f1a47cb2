#pragma once

#include "kernels/core/state/bodies.h"

namespace scree::kernels {

// Contacts are ordered by their lower slot, their higher slot, then their parts.
struct ContactKey {
  static constexpr Index kVoid = kNoIndex;  // for `parts`: its world has since been stopped or reset

  Index a;
  Index b;
  Index parts;  // 0 but for compounds. The patches of one part on a mesh share a key.

  [[nodiscard]] SCREE_INLINE std::uint64_t bodies() const { return PairKeys{32}.key(a, b); }
  friend SCREE_INLINE bool operator<(const ContactKey& x, const ContactKey& y) {
    return x.bodies() < y.bodies() || (x.bodies() == y.bodies() && x.parts < y.parts);
  }
  friend SCREE_INLINE bool operator==(const ContactKey& x, const ContactKey& y) {
    return ((x.a ^ y.a) | (x.b ^ y.b) | (x.parts ^ y.parts)) == 0;
  }
};

// Where a contact's records lie in the array of points. One for each point comes first; two spheres have none. In a
// world with surface effects, one more follows, whose arm is the moment against rolling and spinning.
struct PointRange {
  static constexpr Index kCountBits = 3;
  static constexpr Index kMostRecords = kNoIndex >> kCountBits;

  Index bits;

  static SCREE_INLINE PointRange of(Index first, Index count) { return {first << kCountBits | count}; }
  [[nodiscard]] SCREE_INLINE Index first() const { return bits >> kCountBits; }
  [[nodiscard]] SCREE_INLINE Index count() const { return bits & ((1U << kCountBits) - 1); }
  [[nodiscard]] SCREE_INLINE Index end() const { return first() + count(); }
};

// How many records a contact has there. Its bin is its PointRange's count.
SCREE_INLINE Index records_in_bin(Index bin, bool any_effects) { return bin + (any_effects ? 1 : 0); }

// Impulses are those on b. Lanes move these records as whole Twists, so the order of their members matters.
struct alignas(32) CachedContact {
  ContactKey key;
  PointRange points;
  Vec3 normal;                // from side a to side b
  float initial_penetration;  // m: starting overlap that is still to be cleared
  Vec3 impulse;               // in the last substep
  float drift;                // m: how far its bodies have moved against each other since its manifold was made
  Vec3 step_impulse;          // in the whole step
  // Of two spheres, their separation. Else the moment of the whole step's friction about the normal through the first
  // point.
  float gap_or_twist;
};

struct alignas(32) CachedPoint {
  Vec3 arm;  // from a's centre of mass to its surface
  float separation = 0;
  Vec3 impulse{0};      // in the last substep, along the axes of basis_about(normal)
  float step_load = 0;  // along the normal, in the whole step
};

// Contacts are state: they warm start both the narrow phase and the solver.
struct ContactList {
  Span<CachedContact> contacts;
  Span<CachedPoint> points;

  [[nodiscard]] SCREE_INLINE Index lower_bound(Index first, Index last, const ContactKey& key) const {
    return partition_point(first, last, [&](Index i) { return contacts.readable(i, 1)->key < key; });
  }
};

// An earlier contact is named by its position in the cache, or in the dormant list plus this. kNoIndex is none.
inline constexpr Index kDormant = 1U << 31U;

template <class Device>
struct ContactListBuffers {
  Buffer<CachedContact, Device> contacts;
  Buffer<CachedPoint, Device> points;

  [[nodiscard]] ContactList view() const { return {contacts.span(), points.span()}; }
};

}  // namespace scree::kernels

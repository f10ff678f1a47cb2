#pragma once

#include "kernels/state/bodies.h"

namespace scree::kernels {

// Contacts are ordered by their lower body, their higher body, then their parts.
struct ContactKey {
  Index a;
  Index b;
  Index parts;  // 0 but for compounds. The patches of one part on a mesh share a key.

  [[nodiscard]] SCREE_INLINE std::uint64_t bodies() const { return PairKeys{32}.key(a, b); }
  friend SCREE_INLINE bool operator<(const ContactKey& x, const ContactKey& y) {
    return x.bodies() < y.bodies() || (x.bodies() == y.bodies() && x.parts < y.parts);
  }
  friend SCREE_INLINE bool operator==(const ContactKey& x, const ContactKey& y) {
    return x.a == y.a && x.b == y.b && x.parts == y.parts;
  }
};

struct alignas(16) CachedContact {
  ContactKey key;
  Index points;
  Vec3 normal;  // from side a to side b
  float debt;   // m: starting overlap that is still to be cleared
  Vec3 moment;  // against rolling and spinning, on b in the last substep
  Index first_point;
};

struct alignas(16) CachedPoint {
  Vec3 arm;  // from a's centre of mass to its surface
  float separation;
  Vec3 impulse;         // on b, in the last substep
  Vec3 step_impulse;    // on b, in the whole step
  float spare[2] = {};  // nvcc stores a record that has padding a byte at a time
};

// Contacts are state: they warm start both the narrow phase and the solver.
struct ContactList {
  Span<CachedContact> contacts;
  Span<CachedPoint> points;

  [[nodiscard]] SCREE_INLINE Index lower_bound(Index first, Index last, const ContactKey& key) const {
    return partition_point(first, last, [&](Index i) { return contacts.readable(i, 1)->key < key; });
  }
};

// The earlier contacts of one key.
struct OldContacts {
  ContactList list;
  ContactKey key;
  Index first;
  Index last;  // of the range that was searched

  [[nodiscard]] SCREE_INLINE bool has(Index i) const { return i < last && list.contacts.readable(i, 1)->key == key; }
  // A contact of no points if there is none.
  [[nodiscard]] SCREE_INLINE CachedContact at(Index i) const { return has(i) ? list.contacts[i] : CachedContact{}; }
};

template <class Device>
struct ContactListBuffers {
  Buffer<CachedContact, Device> contacts;
  Buffer<CachedPoint, Device> points;

  [[nodiscard]] ContactList view() const { return {contacts.span(), points.span()}; }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/device/device.h"
#include "kernels/math/vector.h"

namespace scree::kernels {

struct alignas(16) CachedContact {
  Vec3 normal;  // from side a to side b
  float debt;   // m: starting overlap that is still to be cleared
  Index a;
  Index b;
  Index first_point;
  Index points;
};

struct alignas(16) CachedPoint {
  Vec3 arm;  // from a's centre of mass to its surface
  float separation;
  Vec3 impulse;     // on b, in the last substep
  float spare = 0;  // nvcc stores a record that has padding a byte at a time
};

// The contacts of the last step, ordered by their lower id, then their higher. They are state: they warm start both
// the narrow phase and the solver.
struct ContactCache {
  Span<Index> first_contact;  // for each body and one past the last: where the contacts with it as the lower id begin
  Span<CachedContact> contacts;
  Span<CachedPoint> points;
  Span<Float4> origin;  // for each body, where its arms begin

  // A contact of no points if the pair had none.
  [[nodiscard]] SCREE_INLINE CachedContact find(Index a, Index b) const {
    const Index low = min(a, b);
    const Index high = max(a, b);
    const Index last = first_contact[low + 1];
    const Index found = partition_point(first_contact[low], last, [&](Index i) {
      const CachedContact* contact = contacts.readable(i, 1);
      return max(contact->a, contact->b) < high;
    });
    if (found < last) {
      const CachedContact contact = contacts[found];
      if (contact.a == a && contact.b == b) return contact;
    }
    return {Vec3(0), 0, a, b, 0, 0};
  }
};

template <class Device>
struct ContactCacheBuffers {
  Buffer<Index, Device> first_contact;
  Buffer<CachedContact, Device> contacts;
  Buffer<CachedPoint, Device> points;
  Buffer<Float4, Device> origin;

  [[nodiscard]] ContactCache view() const {
    return {first_contact.span(), contacts.span(), points.span(), origin.span()};
  }
};

}  // namespace scree::kernels

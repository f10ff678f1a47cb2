#pragma once

#include "kernels/core/math/random.h"
#include "kernels/core/state/world.h"

// The kernels that choose an order for the bodies, and put all that refers to them into it.
namespace scree::kernels {

struct KeyIfGone {
  Bodies bodies;
  Index kept_ids;
  Span<Index> keys;

  SCREE_HD void operator()(Index body) const {
    keys.set(body, bodies.traits[body].has(kGone) && bodies.id[body] >= kept_ids ? 1 : 0);
  }
};

struct KeyAtRandom {
  std::uint64_t seed;
  Span<Index> keys;

  SCREE_HD void operator()(Index body) const { keys.set(body, static_cast<Index>(mix_bits(mix_bits(seed) + body))); }
};

// Its world, the Morton code of its cell, which wraps round, and its slot.
struct KeyAlongCurve {
  WorldView world;
  float inverse_cell;
  Index axis_bits;
  Span<std::uint64_t> keys;

  SCREE_HD void operator()(Index body) const {
    constexpr float kFarthest = 1U << 22U;  // cells
    const Vec3 cell = world.bodies.position[body].xyz() * inverse_cell;
    const auto whole = [](float x) {
      return static_cast<Index>(static_cast<int>(clamp(x + kFarthest, 0, 2 * kFarthest)));
    };
    const Index x = whole(cell.x);
    const Index y = whole(cell.y);
    const Index z = whole(cell.z);
    std::uint64_t code = world.world_of(body);
    for (Index bit = axis_bits; bit-- > 0;)
      code = code << 3U | (z >> bit & 1U) << 2U | (y >> bit & 1U) << 1U | (x >> bit & 1U);
    keys.set(body, code << world.keys.id_bits | body);
  }
};

// These two go along the curve.
struct MarkFar {
  PairKeys keys;
  Span<const std::uint64_t> curve;
  Index near;  // slots
  Span<Index> marks;

  SCREE_HD void operator()(Index i) const {
    const Index own = keys.high(curve[i]);
    const Index before = keys.high(curve[max(i, 1U) - 1]);
    marks.set(i, max(own, before) - min(own, before) > near ? 1 : 0);
  }
};

struct KeyByBlock {
  WorldView world;
  Span<const std::uint64_t> curve;
  Index block;
  Span<Index> keys;  // by seat

  SCREE_HD void operator()(Index i) const { keys.set(world.order.seat_of(world.keys.high(curve[i])), i / block); }
};

// Where the sorted keys reach `least`.
struct FindKey {
  Span<const Index> sorted;
  Index count;
  Index least;
  Span<Index> place;

  SCREE_HD void operator()() const {
    place.set(0, partition_point(0, count, [&](Index i) { return sorted[i] < least; }));
  }
};

// The elements from `kept` on have no place.
struct Invert {
  Span<const Index> order;
  Index kept;
  Span<Index> places;

  SCREE_HD void operator()(Index i) const { places.set(order[i], i < kept ? i : Index{kNoIndex}); }
};

// Rows of `width` words. Those from `kept` on are blank.
struct GatherRows {
  Span<const Index> from;
  Span<const Index> order;
  Index kept;
  Index width;
  Index blank;
  Span<Index> to;

  SCREE_HD void operator()(Index row) const {
    const std::size_t source = row < kept ? std::size_t{order[row]} * width : 0;
    for (Index k = 0; k < width; ++k) to.set(std::size_t{row} * width + k, row < kept ? from[source + k] : blank);
  }
};

struct Remap {
  Span<const Index> places;
  Span<Index> slots;

  SCREE_HD void operator()(Index i) const {
    slots.set(i, slots[i] < places.size() ? places[slots[i]] : Index{kNoIndex});
  }
};

// Two stable sorts put contacts in order: by the higher slot, and then by the lower. One of a dropped body comes last.
struct KeyByHigher {
  Span<CachedContact> contacts;
  Span<const Index> places;
  Index kept;
  Span<Index> keys;

  SCREE_HD void operator()(Index i) const {
    ContactKey& key = contacts.writable(i, 1)->key;
    key = {places[key.a], places[key.b], key.parts};
    keys.set(i, min(max(key.a, key.b), kept));
  }
};

struct KeyByLower {
  Span<const CachedContact> contacts;
  Span<const Index> by_higher;
  Index kept;
  Span<Index> keys;

  SCREE_HD void operator()(Index i) const {
    const ContactKey key = contacts.readable(by_higher[i], 1)->key;
    keys.set(i, max(key.a, key.b) < kept ? min(key.a, key.b) : kept);
  }
};

// Over the cache.
struct FindFirstContacts {
  WorldView world;

  SCREE_HD void operator()(Index i) const {
    const auto lower = [&](Index at) {
      return static_cast<Index>(world.cache.contacts.readable(at, 1)->key.bodies() >> 32U);
    };
    if (i == 0 || lower(i - 1) != lower(i)) world.first_contact.set(lower(i), i);
  }
};

struct KeyBySeat {
  Bodies bodies;
  Span<Index> keys;

  SCREE_HD void operator()(Index body) const { keys.set(body, bodies.id[body] + bodies.reseated[body]); }
};

// Their scan numbers the runs.
struct MarkFalls {
  Span<const Index> seats;
  Span<Index> marks;

  SCREE_HD void operator()(Index i) const { marks.set(i, i + 1 < seats.size() && seats[i + 1] < seats[i] ? 1 : 0); }
};

}  // namespace scree::kernels

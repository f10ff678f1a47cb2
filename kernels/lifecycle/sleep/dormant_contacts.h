#pragma once

#include "kernels/core/state/world.h"

// Sleeping bodies' contacts are set aside, where they cost a step nothing. A pile then wakes with the forces that held
// it up. When islands fall asleep, their contacts are merged with those that are still dormant.
namespace scree::kernels {

// The dormant contacts, then the last step's, as one list.
struct MergeSources {
  WorldView world;
  Span<Index> kept_before;
  Span<Index> points_before;
  bool any_effects;

  [[nodiscard]] SCREE_INLINE Index dormant() const { return world.counters[kDormantContacts]; }
  [[nodiscard]] SCREE_INLINE CachedContact contact(Index i) const {
    return i < dormant() ? world.dormant.contacts[i] : world.cache.contacts[i - dormant()];
  }
};

struct MarkDormant {
  MergeSources sources;
  Span<Index> kept;
  Span<Index> points;

  SCREE_HD void operator()(Index i) const {
    const CachedContact contact = sources.contact(i);
    const BodyTraits a = sources.world.bodies.traits[contact.key.a];
    const BodyTraits b = sources.world.bodies.traits[contact.key.b];
    const bool keep = i < sources.dormant() ? a.has_slept() || b.has_slept() : a.has(kJustAsleep) || b.has(kJustAsleep);
    kept.set(i, keep ? 1 : 0);
    points.set(i, keep ? records_in_bin(contact.points.count(), sources.any_effects) : 0);
  }
};

// Both sources are in order, so a contact's place is the number of kept ones that precede it in each.
struct MergeDormant {
  MergeSources sources;
  ContactList merged;

  SCREE_HD void operator()(Index i) const {
    const Span<Index>& before = sources.kept_before;
    if (before[i + 1] == before[i]) return;
    const WorldView& world = sources.world;
    const Index dormant = sources.dormant();
    CachedContact contact = sources.contact(i);
    const Index other = i < dormant ? dormant + world.cache.lower_bound(0, world.counters[kCachedContacts], contact.key)
                                    : world.dormant.lower_bound(0, dormant, contact.key);
    const Span<CachedPoint> points = i < dormant ? world.dormant.points : world.cache.points;
    const Index first = sources.points_before[i];
    for (Index j = 0; first + j < sources.points_before[i + 1]; ++j)
      merged.points.set(first + j, points[contact.points.first() + j]);
    contact.points = PointRange::of(first, contact.points.count());
    merged.contacts.set(before[i] + before[other] - before[dormant], contact);
  }
};

// Between steps. `counters` is the host's copy, and is kept in step. If memory runs out, nothing has changed.
template <class Device>
void set_aside_new_sleepers(Device& device, WorldBuffers<Device>& world, std::vector<Index>& counters) {
  const Index total = counters[kDormantContacts] + counters[kCachedContacts];
  counters[kMergedContacts] = total;
  world.counters.write(device, counters.data(), kFirstScratch);
  Buffer<Index, Device> kept;
  Buffer<Index, Device> points;
  Buffer<Index, Device> kept_before;
  Buffer<Index, Device> points_before;
  reset_all(device, total + 1, kept, points, kept_before, points_before);
  const MergeSources sources{world.view(), kept_before.span(), points_before.span(), world.layout.any_surface_effects};
  const Count count = count_of(sources.world.counters, kMergedContacts, total);
  device.for_each(count, MarkDormant{sources, kept.span(), points.span()});
  device.scan(kept.span(), kept_before.span(), count);
  device.scan(points.span(), points_before.span(), count);

  ContactListBuffers<Device> merged;
  merged.contacts.reset(device, kept_before.read_one(device, total));
  merged.points.reset(device, points_before.read_one(device, total));
  device.for_each(count, MergeDormant{sources, merged.view()});
  const auto copy_back = [&](auto& to, const auto& from) {
    if (from.size() > 0) device.copy(to.data(), from.data(), from.size() * sizeof(*from.data()));
  };
  const auto make_room = [&](auto& to, const auto& from) {
    if (from.size() <= to.size()) return;
    device.forget_recording();
    to.grow(device, from.size() + from.size() / 3);
  };
  make_room(world.dormant.contacts, merged.contacts);
  make_room(world.dormant.points, merged.points);
  copy_back(world.dormant.contacts, merged.contacts);
  copy_back(world.dormant.points, merged.points);
  counters[kDormantContacts] = static_cast<Index>(merged.contacts.size());
  counters[kDormantPoints] = static_cast<Index>(merged.points.size());
  counters[kNewSleepers] = 0;
}

}  // namespace scree::kernels

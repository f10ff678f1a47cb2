#pragma once

#include "kernels/narrow_phase/collisions.h"
#include "kernels/solver/rows.h"

// Who touches whom. Each contact gets a slot for its impulse on each of its bodies. A body's slots lie together, in the
// order of its partners' ids, so that adding them up gives the same bits on every device.
namespace scree::kernels {

// A body with more slots than this sums them in chunks of this size, and then the chunks.
inline constexpr Index kChunk = 64;

struct alignas(8) SlotRange {
  Index first;
  Index count;  // 0 unless the body is dynamic
};

struct ContactGraph {
  // By contact, which are in the order of their pairs.
  Span<Index> pair;
  Span<Index> low;  // the lower id
  Span<Index> high_slot;
  Span<Index> by_bin;  // the contacts, sorted by bin
  // By body, and one more: where the contacts begin that have it as the lower id, or as the higher.
  Span<Index> first_as_low;
  Span<Index> first_as_high;
  Span<SlotRange> slots;
  Span<SlotRange> chunks;  // in no fixed order

  [[nodiscard]] SCREE_INLINE Index low_slot(Index contact) const { return first_as_high[low[contact] + 1] + contact; }

  [[nodiscard]] SCREE_INLINE RowLinks links(const WorldView& world, Index contact, Sides sides) const {
    const Index of_low = low_slot(contact);
    const Index of_high = high_slot[contact];
    const auto slot = [&](Index body, Index other) {
      const Index own = body < other ? of_low : of_high;
      return world.bodies.traits[body].has(kDynamicBody) ? own : Index{kNoIndex};
    };
    return {sides.a, sides.b, slot(sides.a, sides.b), slot(sides.b, sides.a)};
  }
};

// Which contacts go into the first bin, as rows of one point.
enum class FirstBin : Index { kNone, kUnturning, kAll };

struct MarkContacts {
  Span<const Index> point_count;
  Span<Index> is_contact;

  SCREE_HD void operator()(Index pair) const { is_contact.set(pair, point_count[pair] > 0 ? 1 : 0); }
};

struct PlanContacts {
  Counters counters;
  Span<const Index> contact_of_pair;
  Index capacity;

  SCREE_HD void operator()() const { require(counters, kContacts, contact_of_pair[counters[kPairs]], capacity); }
};

struct ListContacts {
  Collisions found;
  Span<const Index> contact_of_pair;
  ContactGraph graph;
  Span<Index> high;
  Span<Index> bin;
  Span<const BodyTraits> traits;
  FirstBin first_bin;

  SCREE_HD void operator()(Index pair) const {
    const Index points = found.point_count[pair];
    if (points == 0) return;
    const Index contact = contact_of_pair[pair];
    const Sides sides = found.sides[pair];
    graph.pair.set(contact, pair);
    graph.low.set(contact, min(sides.a, sides.b));
    high.set(contact, max(sides.a, sides.b));
    const bool lean =
        first_bin == FirstBin::kUnturning && points == 1 && !traits[sides.a].may_turn() && !traits[sides.b].may_turn();
    bin.set(contact, lean || first_bin == FirstBin::kAll ? 0 : points);
  }
};

struct FindFirstContacts {
  Counters counters;
  ContactGraph graph;
  Span<const Index> sorted_high;

  SCREE_HD void operator()(Index body) const {
    const Index contacts = counters[kContacts];
    if (body == 0) {
      graph.first_as_low.set(0, 0);
      graph.first_as_high.set(0, 0);
    }
    graph.first_as_low.set(body + 1, partition_point(0, contacts, [&](Index i) { return graph.low[i] <= body; }));
    graph.first_as_high.set(body + 1, partition_point(0, contacts, [&](Index i) { return sorted_high[i] <= body; }));
  }
};

struct AssignHighSlots {
  ContactGraph graph;
  Span<const Index> sorted_high;
  Span<const Index> by_high;

  SCREE_HD void operator()(Index i) const { graph.high_slot.set(by_high[i], graph.first_as_low[sorted_high[i]] + i); }
};

// Over the bodies, padded to whole tiles.
struct FindSlotRanges {
  WorldView world;
  ContactGraph graph;

  SCREE_HD void operator()(Index body) const {
    if (body >= world.counters[kBodies] || !world.bodies.traits[body].has(kDynamicBody))
      return graph.slots.set(body, {0, 0});
    const Index first = graph.first_as_low[body] + graph.first_as_high[body];
    const Index count = graph.first_as_low[body + 1] + graph.first_as_high[body + 1] - first;
    graph.slots.set(body, {first, count});
    if (count <= kChunk) return;
    Index chunk = world.counters.atomic_add(kChunksWanted, round_up(count, kChunk) / kChunk);
    for (Index done = 0; done < count && chunk < graph.chunks.size(); done += kChunk) {
      graph.chunks.set(chunk++, {first + done, min(count - done, kChunk)});
    }
  }
};

struct PlanRows {
  Counters counters;
  Span<const Index> sorted_bins;
  Index tile;
  Capacity capacity;

  SCREE_HD void operator()() const {
    Index contact = 0;
    Index row = 0;
    std::uint64_t line = 0;
    Index point = 0;
    for (Index bin = 0; bin < kBins; ++bin) {
      const Index points = max(bin, 1U);
      counters.set(kBinFirstContact + bin, contact);
      counters.set(kBinFirstRow + bin, row);
      counters.set(kBinFirstLine + bin, static_cast<Index>(line));
      counters.set(kBinFirstPoint + bin, point);
      const Index size =
          partition_point(contact, counters[kContacts], [&](Index i) { return sorted_bins[i] <= bin; }) - contact;
      contact += size;
      row += round_up(size, tile);
      line += std::uint64_t{round_up(size, tile) / tile} * RowFields{points}.count();
      point += size * points;
    }
    counters.set(kBinFirstContact + kBins, contact);
    counters.set(kRows, row);
    require(counters, kRowLines, line < kNoIndex ? static_cast<Index>(line) : kNoIndex, capacity.row_lines);
    require(counters, kPoints, point, capacity.points);
    require(counters, kChunks, counters[kChunksWanted], capacity.chunks);
  }
};

template <class Device>
class ContactGraphBuilder {
 public:
  void size_for_bodies(Device& device, Index bodies) {
    reset_all(device, bodies + 1, first_as_low_, first_as_high_);
    slots_.reset(device, round_up(bodies, Device::kTile));
  }
  void size_for_pairs(Device& device, Index pairs) { reset_all(device, pairs + 1, is_contact_, contact_of_pair_); }
  void size_for_contacts(Device& device, Index contacts) {
    reset_all(device, contacts, pair_, low_, high_, bin_, sorted_, by_high_, by_bin_);
    device.reserve(contacts);
  }
  void size_for_chunks(Device& device, Index chunks) { chunks_.reset(device, chunks); }

  void record(Device& device, const WorldView& world, const Collisions& found, const Capacity& capacity,
              FirstBin first_bin) const {
    const Counters counters = world.counters;
    const Count pairs = count_of(counters, kPairs, capacity.pairs);
    const Count contacts = count_of(counters, kContacts, capacity.contacts);
    const ContactGraph graph = this->graph();

    device.for_each(pairs, MarkContacts{found.point_count, is_contact_.span()});
    device.scan(is_contact_.span(), contact_of_pair_.span(), pairs);
    device.once(PlanContacts{counters, contact_of_pair_.span(), capacity.contacts});
    device.for_each(pairs, ListContacts{found, contact_of_pair_.span(), graph, high_.span(), bin_.span(),
                                        world.bodies.traits, first_bin});

    device.sort_indices(high_.span(), sorted_.span(), by_high_.span(), contacts, world.keys.id_bits);
    device.for_each(world.body_count(), FindFirstContacts{counters, graph, sorted_.span()});
    device.for_each(contacts, AssignHighSlots{graph, sorted_.span(), by_high_.span()});
    device.for_each(count_of(counters, kPaddedBodies, slots_.size()), FindSlotRanges{world, graph});

    device.sort_indices(bin_.span(), sorted_.span(), graph.by_bin, contacts, 3);
    device.once(PlanRows{counters, sorted_.span(), Device::kTile, capacity});
  }

  // The higher ids are spent once sorted, so their buffer then holds the slots.
  [[nodiscard]] ContactGraph graph() const {
    return {pair_.span(),         low_.span(),           high_.span(),  by_bin_.span(),
            first_as_low_.span(), first_as_high_.span(), slots_.span(), chunks_.span()};
  }

 private:
  Buffer<Index, Device> is_contact_;
  Buffer<Index, Device> contact_of_pair_;
  Buffer<Index, Device> pair_;
  Buffer<Index, Device> low_;
  Buffer<Index, Device> high_;
  Buffer<Index, Device> bin_;
  Buffer<Index, Device> sorted_;
  Buffer<Index, Device> by_high_;
  Buffer<Index, Device> by_bin_;
  Buffer<Index, Device> first_as_low_;
  Buffer<Index, Device> first_as_high_;
  Buffer<SlotRange, Device> slots_;
  Buffer<SlotRange, Device> chunks_;
};

}  // namespace scree::kernels

#pragma once

#include "kernels/device/scratch.h"
#include "kernels/narrow_phase/collisions.h"
#include "kernels/solver/rows.h"
#include "kernels/solver/slots.h"
#include "kernels/solver/strands.h"

// Who touches whom: a row for each pair that has points, and a place for its impulse on each of its bodies.
namespace scree::kernels {

struct ContactGraph {
  Span<Index> contact_of_pair;  // its position among those that have points, and so in the next cache
  // By row.
  Span<Index> pair;
  Span<Sides> sides;
  Span<Index> slot_of_side;  // two for each
  // By body, padded to whole tiles.
  Span<Index> contacts;
  Span<Index> first_slot;
  Span<SlotRange> chunks;  // in no fixed order
  Strands strands;
};

// The records that a contact of this bin has among the cached points.
SCREE_INLINE Index records_in_bin(Index bin, bool any_effects) { return bin + (any_effects ? 1 : 0); }

struct BinPairs {
  Collisions found;
  bool one_point_each;
  Span<Index> is_contact;
  Span<Index> bin;

  SCREE_HD void operator()(Index pair) const {
    const Index points = found.point_count[pair];
    is_contact.set(pair, points > 0 ? 1 : 0);
    if (points == 0) return bin.set(pair, Index{kBins});
    bin.set(pair, one_point_each ? 1 : (found.manifold_index[pair] == kNoIndex ? kSphereBin : points));
  }
};

struct PlanRows {
  Counters counters;
  Span<const Index> sorted_bins;
  Index tile;
  bool any_effects;
  Capacity capacity;

  SCREE_HD void operator()() const {
    Index contact = 0;
    Index row = 0;
    std::uint64_t line = 0;
    std::uint64_t record = 0;
    for (Index bin = 0; bin < kBins; ++bin) {
      const Index size =
          partition_point(contact, counters[kPairs], [&](Index i) { return sorted_bins[i] <= bin; }) - contact;
      counters.set(kBinFirstContact + bin, contact);
      counters.set(kBinFirstRow + bin, row);
      counters.set(kBinEndRow + bin, row + size);
      counters.set(kBinFirstLine + bin, static_cast<Index>(line));
      counters.set(kBinFirstPoint + bin, static_cast<Index>(record));
      contact += size;
      row += round_up(size, tile);
      line += std::uint64_t{round_up(size, tile) / tile} * RowFields{bin}.count();
      record += std::uint64_t{size} * records_in_bin(bin, any_effects);
    }
    counters.set(kRows, row);
    require(counters, kContacts, contact, capacity.contacts);
    require(counters, kRowLines, line < kNoIndex ? static_cast<Index>(line) : kNoIndex, capacity.row_lines);
    require(counters, kPoints, record < PointRange::kMostRecords ? static_cast<Index>(record) : kNoIndex,
            capacity.points);
  }
};

struct ClearContactCounts {
  ContactGraph graph;

  SCREE_HD void operator()(Index body) const {
    graph.contacts.set(body, 0);
    graph.first_slot.set(body, Index{kNoIndex});
  }
};

// A body with a row in another strand gets 0 as its first slot, for now.
struct LinkRows {
  Counters counters;
  Collisions found;
  Span<const BodyTraits> traits;
  Span<const Index> by_bin;
  ContactGraph graph;

  SCREE_HD void operator()(Index row) const {
    const Index bin = bin_of_row(counters, row);
    const Index end = counters[kBinEndRow + bin];
    const Index pair = by_bin[counters[kBinFirstContact + bin] + min(row, end - 1) - counters[kBinFirstRow + bin]];
    const Sides sides = found.sides[pair];
    graph.pair.set(row, pair);
    graph.sides.set(row, sides);
    const Index strand = graph.strands.count > 0 ? graph.strands.of_row(row, bin) : 0;
    const auto link = [&](Index side, Index body) {
      const bool pushed = row < end && traits[body].has(kDynamicBody);
      graph.slot_of_side.set(2 * std::size_t{row} + side, pushed ? Index{kToSum} : Index{kNoIndex});
      if (!pushed) return;
      graph.contacts.atomic_add(body, 1);
      if (graph.strands.count > 0 && !graph.strands.holds(strand, body)) graph.first_slot.atomic_min(body, 0);
    };
    link(0, sides.a);
    link(1, sides.b);
  }
};

// Calls visit(side, body) for each side of a row that needs a slot.
template <class Visit>
SCREE_INLINE void each_side_with_slot(const ContactGraph& graph, Index row, Visit visit) {
  const auto consider = [&](Index side, Index body) {
    const bool shared = graph.strands.count == 0 || graph.first_slot[body] == 0 || graph.contacts[body] > kChunk;
    if (shared && graph.slot_of_side[side] != kNoIndex) visit(side, body);
  };
  const Sides sides = graph.sides[row];
  consider(2 * row, sides.a);
  consider(2 * row + 1, sides.b);
}

struct CountRowSlots {
  ContactGraph graph;
  Span<Index> counts;

  SCREE_HD void operator()(Index row) const {
    Index count = 0;
    each_side_with_slot(graph, row, [&](Index /*side*/, Index /*body*/) { ++count; });
    counts.set(row, count);
  }
};

struct PlanSlots {
  Counters counters;
  Span<const Index> slots_before;
  Index capacity;

  SCREE_HD void operator()() const { require(counters, kSlots, slots_before[counters[kRows]], capacity); }
};

struct ListSlots {
  ContactGraph graph;
  Span<const Index> slots_before;
  Span<Index> bodies;
  Span<Index> sides;

  SCREE_HD void operator()(Index row) const {
    Index next = slots_before[row];
    if (next == slots_before[row + 1]) return;
    each_side_with_slot(graph, row, [&](Index side, Index body) {
      bodies.set(next, body);
      sides.set(next++, side);
    });
  }
};

struct AssignSlots {
  Counters counters;
  ContactGraph graph;
  Span<const Index> sorted_bodies;
  Span<const Index> order;
  Span<const Index> sides;

  SCREE_HD void operator()(Index slot) const {
    graph.slot_of_side.set(sides[order[slot]], slot);
    const Index body = sorted_bodies[slot];
    if (slot > 0 && sorted_bodies[slot - 1] == body) return;
    graph.first_slot.set(body, slot);
    const Index count = graph.contacts[body];
    if (count <= kChunk) return;
    Index chunk = counters.atomic_add(kChunksWanted, round_up(count, kChunk) / kChunk);
    for (Index done = 0; done < count && chunk < graph.chunks.size(); done += kChunk) {
      graph.chunks.set(chunk++, {slot + done, min(count - done, kChunk)});
    }
  }
};

struct PlanChunks {
  Counters counters;
  Index capacity;

  SCREE_HD void operator()() const { require(counters, kChunks, counters[kChunksWanted], capacity); }
};

template <class Device>
class ContactGraphBuilder {
 public:
  static Index most_rows(const Capacity& capacity) { return capacity.contacts + kBins * Device::kTile; }

  void ask_for(Scratch<Device>& scratch, const Layout& layout, const Capacity& capacity, Index strands) {
    constexpr Lifetime kLink{Period::kLink};
    constexpr Lifetime kUntilCommitted{Period::kLink, Period::kSolve};
    const std::size_t rows = most_rows(capacity);
    const Index bodies = round_up(layout.bodies, Device::kTile);
    // The sorts' arrays serve for the bins, then for the slots.
    const std::size_t items = std::max({std::size_t{capacity.pairs}, std::size_t{capacity.slots}, rows});
    scratch.ask(kLink, items + 1, counts_, keys_, sorted_, order_);
    scratch.ask(kLink, capacity.slots, sides_);
    scratch.ask(kUntilCommitted, capacity.pairs + 1, graph_.contact_of_pair);
    scratch.ask(kUntilCommitted, rows, graph_.pair, graph_.sides);
    scratch.ask(kUntilCommitted, 2 * rows, graph_.slot_of_side);
    scratch.ask(kUntilCommitted, bodies, graph_.first_slot);
    scratch.ask({Period::kLink, Period::kSettle}, bodies, graph_.contacts);
    scratch.ask(kUntilCommitted, capacity.chunks, graph_.chunks);
    graph_.strands.count = strands;
    scratch.ask(kUntilCommitted, strands + 1, graph_.strands.first_body);
    scratch.ask(kUntilCommitted, std::size_t{strands + 1} * kBins, graph_.strands.first_rows);
  }

  void record(Device& device, const WorldView& world, const Collisions& found, const Layout& layout,
              const Capacity& capacity) const {
    const Counters counters = world.counters;
    const Count pairs = count_of(counters, kPairs, capacity.pairs);
    const Count rows = count_of(counters, kRows, most_rows(capacity));
    const Count slots = count_of(counters, kSlots, capacity.slots);

    device.for_each(pairs, BinPairs{found, layout.has_penalty(), counts_, keys_});
    device.scan(counts_, graph_.contact_of_pair, pairs);
    device.sort_indices(keys_, sorted_, order_, pairs, 3);
    device.once(PlanRows{counters, sorted_, Device::kTile, layout.any_surface_effects, capacity});
    if constexpr (Device::kHasStrands) {
      if (graph_.strands.count > 0)
        device.once(PlanStrands{counters, found.sides, order_, graph_.strands, Device::kTile});
    }
    device.for_each(count_of(counters, kPaddedBodies, graph_.contacts.size()), ClearContactCounts{graph_});
    device.for_each(rows, LinkRows{counters, found, world.bodies.traits, order_, graph_});

    device.for_each(rows, CountRowSlots{graph_, sorted_});
    device.scan(sorted_, counts_, rows);
    device.once(PlanSlots{counters, counts_, capacity.slots});
    device.for_each(rows, ListSlots{graph_, counts_, keys_, sides_});
    device.sort_indices(keys_, sorted_, order_, slots, world.keys.id_bits);
    device.for_each(slots, AssignSlots{counters, graph_, sorted_, order_, sides_});
    device.once(PlanChunks{counters, capacity.chunks});
  }

  [[nodiscard]] const ContactGraph& graph() const { return graph_; }

 private:
  ContactGraph graph_;
  Span<Index> counts_;
  Span<Index> keys_;
  Span<Index> sorted_;
  Span<Index> order_;
  Span<Index> sides_;
};

}  // namespace scree::kernels

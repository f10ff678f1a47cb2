#pragma once

#include "kernels/solver/contact_graph.h"

// The kernels that give the sides of the rows their slots, in the order of their bodies.
namespace scree::kernels {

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
    const Index side = sides[order[slot]];
    graph.side_of_slot.size() > 0 ? graph.side_of_slot.set(slot, side) : graph.slot_of_side.set(side, slot);
    const Index body = sorted_bodies[slot];
    if (slot > 0 && sorted_bodies[slot - 1] == body) return;
    const Index count = graph.contacts[body];
    if (count <= kChunk) return graph.first_slot.set(body, slot);
    Index chunk = counters.atomic_add(kChunksWanted, round_up(count, kChunk) / kChunk);
    graph.first_slot.set(body, chunk);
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

}  // namespace scree::kernels

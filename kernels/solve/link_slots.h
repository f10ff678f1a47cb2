#pragma once

#include "kernels/solve/contact_graph.h"

// The kernels that give the sides of the rows their slots: a counting sort by body, after which each body puts its own
// few in the order of their summing keys. Bodies with chunks may have any number, so theirs go through radix sorts.
namespace scree::kernels {

struct SlotWork {
  Counters counters;
  ContactGraph graph;
  // By body, of those without chunks.
  Span<Index> counts;
  Span<Index> before;
  BodyOrder order;
  // For each slot of each chunk. A key has no room for all that they are sorted by, so there are two sorts.
  Span<std::uint64_t> keys;
  Span<std::uint64_t> by_key;   // a bin, the other body's seat and a side; or kPadding, 0 and a first chunk
  Span<std::uint64_t> by_body;  // a body's first chunk, then a position in by_key
  Index side_bits = 0;
  Index rank_bits = 0;

  static constexpr Index kPadding = kBins;

  [[nodiscard]] SCREE_INLINE Index low_part(std::uint64_t key) const {
    return static_cast<Index>(key & ((std::uint64_t{1} << side_bits) - 1));
  }
  [[nodiscard]] SCREE_INLINE bool is_padding(std::uint64_t key) const {
    return key >> (side_bits + rank_bits) == kPadding;
  }
  [[nodiscard]] SCREE_INLINE Index body_at(Index side) const {
    return side % 2 == 0 ? graph.sides[side / 2].a : graph.sides[side / 2].b;
  }
  [[nodiscard]] SCREE_INLINE bool comes_after(Index side, Index other) const {
    if (order.is_by_id()) return side > other;
    return summing_key(counters, order, side / 2, body_at(side ^ 1U)) >
           summing_key(counters, order, other / 2, body_at(other ^ 1U));
  }
  [[nodiscard]] SCREE_INLINE Index first_chunk_slot() const { return counters[kSlots] - counters[kChunkSlots]; }

  SCREE_INLINE void put_key(Index slot, Index bin, Index rank, Index low) const {
    keys.set(slot, (std::uint64_t{bin} << rank_bits | rank) << side_bits | low);
  }
  SCREE_INLINE void note_slot_of(Index side, Index slot) const {
    if (graph.is_pushed) graph.slot_of_side.set(side, slot);
  }
};

struct CountBodySlots {
  SlotWork work;

  SCREE_HD void operator()(Index body) const {
    const ContactGraph& graph = work.graph;
    const Index count = graph.contacts[body];
    const bool is_shared = graph.thread_partitions.count == 0 || graph.first_slot[body] == 0;
    work.counts.set(body, is_shared && count <= kChunk ? count : 0);
    if (count > kChunk)
      graph.first_slot.set(body, work.counters.atomic_add(kChunksWanted, round_up(count, kChunk) / kChunk));
  }
};

struct PlanSlots {
  SlotWork work;

  SCREE_HD void operator()() const {
    const Counters counters = work.counters;
    require(counters, kChunks, counters[kChunksWanted], work.graph.chunks.size());
    counters.set(kChunkSlots, counters[kChunks] * kChunk);
    require(counters, kSlots, work.before[counters[kBodies]] + counters[kChunkSlots], work.graph.side_of_slot.size());
  }
};

struct ListSides {
  SlotWork work;

  SCREE_HD void operator()(Index row) const {
    const Sides sides = work.graph.sides[row];
    list(2 * row, sides.a);
    list(2 * row + 1, sides.b);
  }

 private:
  SCREE_INLINE void list(Index side, Index body) const {
    const ContactGraph& graph = work.graph;
    const Index rank = graph.slot_of_side[side];
    if (rank == kNoIndex) return;
    if (work.counts[body] > 0) return graph.side_of_slot.set(work.before[body] + rank, side);
    if (graph.contacts[body] > kChunk) {
      return work.put_key(graph.first_slot[body] * kChunk + rank, bin_of_row(work.counters, side / 2),
                          work.order.seat_of(work.body_at(side ^ 1U)), side);
    }
    graph.slot_of_side.set(side, Index{kToSum});
  }
};

struct OrderSlots {
  SlotWork work;

  SCREE_HD void operator()(Index body) const {
    const ContactGraph& graph = work.graph;
    if (graph.contacts[body] > kChunk) return lay_out_chunks(graph.first_slot[body], graph.contacts[body]);
    const Index first = work.before[body];
    const Index end = work.before[body + 1];
    if (first == end) return;
    graph.first_slot.set(body, first);
    const Span<Index> sides = graph.side_of_slot;
    for (Index next = first + 1; next < end; ++next) {
      const Index side = sides[next];
      Index at = next;
      for (; at > first && work.comes_after(sides[at - 1], side); --at) sides.set(at, sides[at - 1]);
      sides.set(at, side);
    }
    for (Index slot = first; graph.is_pushed && slot < end; ++slot) work.note_slot_of(sides[slot], slot);
  }

 private:
  SCREE_INLINE void lay_out_chunks(Index first_chunk, Index count) const {
    for (Index done = 0, chunk = first_chunk; done < count; done += kChunk, ++chunk)
      work.graph.chunks.set(chunk, {work.first_chunk_slot() + chunk * kChunk, min(count - done, kChunk)});
    for (Index rank = count; rank % kChunk != 0; ++rank)
      work.put_key(first_chunk * kChunk + rank, SlotWork::kPadding, 0, first_chunk);
  }
};

struct KeyByBody {
  SlotWork work;

  SCREE_HD void operator()(Index i) const {
    const Index low = work.low_part(work.by_key[i]);
    const Index first_chunk = work.is_padding(work.by_key[i]) ? low : work.graph.first_slot[work.body_at(low)];
    work.keys.set(i, std::uint64_t{first_chunk} << work.side_bits | i);
  }
};

struct AssignChunkSlots {
  SlotWork work;

  SCREE_HD void operator()(Index i) const {
    const std::uint64_t key = work.by_key[work.low_part(work.by_body[i])];
    if (work.is_padding(key)) return;
    const Index side = work.low_part(key);
    work.graph.side_of_slot.set(work.first_chunk_slot() + i, side);
    work.note_slot_of(side, work.first_chunk_slot() + i);
  }
};

}  // namespace scree::kernels

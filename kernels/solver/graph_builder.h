#pragma once

#include "kernels/device/scratch.h"
#include "kernels/solver/link_rows.h"
#include "kernels/solver/link_slots.h"

namespace scree::kernels {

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
    constexpr bool kPulled = kSavesBytes<Device::kTile>;
    scratch.ask(kPulled ? kLink : kUntilCommitted, 2 * rows, graph_.slot_of_side);
    scratch.ask(kUntilCommitted, kPulled ? capacity.slots : 0, graph_.side_of_slot);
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

#pragma once

#include <bit>

#include "kernels/core/device/scratch.h"
#include "kernels/solve/link_rows.h"
#include "kernels/solve/link_slots.h"

namespace scree::kernels {

template <class Device>
class ContactGraphBuilder {
 public:
  void ask_for(Scratch<Device>& scratch, const Layout& layout, const Capacity& capacity, Index thread_partitions) {
    constexpr Lifetime kLink{Stage::kPrepare};
    constexpr Lifetime kUntilCommitted{Stage::kPrepare, Stage::kCommit};
    const std::size_t rows = capacity.rows(Device::kTile);
    const Index bodies = round_up(layout.bodies, Device::kTile);
    scratch.ask(kLink, capacity.pairs, bins_.keys, bins_.order);
    scratch.ask(kLink, kBins + 1, bins_.starts);
    scratch.ask(kLink, layout.bodies + 1, slots_.counts, slots_.before);
    scratch.ask(kLink, std::size_t{capacity.chunks} * kChunk, slots_.keys, slots_.by_key, slots_.by_body);
    slots_.side_bits = static_cast<Index>(std::bit_width(std::max(2 * rows, std::size_t{capacity.chunks} * kChunk)));
    slots_.rank_bits = layout.id_bits;
    scratch.ask(kUntilCommitted, capacity.pairs + 1, graph_.contact_of_pair);
    scratch.ask(kUntilCommitted, rows, graph_.pair, graph_.sides);
    constexpr bool kPulled = kSavesBytes<Device::kTile>;
    scratch.ask(kPulled ? kLink : kUntilCommitted, 2 * rows, graph_.slot_of_side);
    scratch.ask(kPulled ? kUntilCommitted : kLink, capacity.slots, graph_.side_of_slot);
    graph_.is_pushed = !kPulled;
    scratch.ask(kUntilCommitted, bodies, graph_.first_slot);
    scratch.ask({Stage::kPrepare, Stage::kCommit}, bodies, graph_.contacts);
    scratch.ask(kUntilCommitted, capacity.chunks, graph_.chunks);
    graph_.thread_partitions.count = thread_partitions;
    scratch.ask(kUntilCommitted, thread_partitions + 1, graph_.thread_partitions.first_body);
    scratch.ask(kUntilCommitted, std::size_t{thread_partitions + 1} * kBins, graph_.thread_partitions.first_rows);
  }

  void record(Device& device, const WorldView& world, const Collisions& found, const Layout& layout,
              const Capacity& capacity) const {
    const Counters counters = world.counters;
    const Count pairs = count_of(counters, kPairs, capacity.pairs);
    const Count rows = graph_.thread_partitions.over(count_of(counters, kRows, capacity.rows(Device::kTile)));
    Partition bins = bins_;
    bins.kept_before = graph_.contact_of_pair;

    fill_and_partition(
        device, pairs, BinPairs{found, bins.keys}, bins,
        PlanRows{counters, bins.starts, Device::kTile, layout.any_surface_effects, layout.has_penalty(), capacity});
    if constexpr (Device::kHasThreadPartitions) {
      if (graph_.thread_partitions.count > 0)
        device.once(PlanThreadPartitions{counters, found.sides, bins.order, graph_.thread_partitions, Device::kTile});
    }
    device.for_each(count_of(counters, kPaddedBodies, graph_.contacts.size()), ClearContactCounts{graph_});
    device.for_each(rows, LinkRows{counters, found, world.bodies, world.order, world.links, bins.order, graph_});

    SlotWork work = slots_;
    work.counters = counters;
    work.graph = graph_;
    work.order = world.order;
    fill_and_scan(device, world.body_count(), CountBodySlots{work}, work.counts, work.before, PlanSlots{work});
    device.for_each(rows, ListSides{work});
    device.for_each(world.body_count(), OrderSlots{work});
    // These are recorded only once some body has needed them.
    if (capacity.chunks == 0) return;
    const Count chunk_slots = count_of(counters, kChunkSlots, work.keys.size());
    device.sort(work.keys, work.by_key, chunk_slots,
                work.side_bits + work.rank_bits + std::bit_width(SlotWork::kPadding));
    device.for_each(chunk_slots, KeyByBody{work});
    device.sort(work.keys, work.by_body, chunk_slots, work.side_bits + std::bit_width(capacity.chunks));
    device.for_each(chunk_slots, AssignChunkSlots{work});
  }

  [[nodiscard]] const ContactGraph& graph() const { return graph_; }

 private:
  ContactGraph graph_;
  Partition bins_;
  SlotWork slots_;
};

}  // namespace scree::kernels

#pragma once

#include "kernels/broad_phase/pairs.h"

namespace scree::kernels {

// Finds the pairs whose swept bounds overlap and of which one moves and one can be moved, sorted by their ids.
template <class Device>
class BroadPhase {
 public:
  void size_for_bodies(Device& device, const Layout& layout) {
    hash_bits_ = layout.hash_bits;
    const std::size_t slots = std::size_t{1} << hash_bits_;
    planes_.reset(device, layout.planes);
    reset_all(device, kGridLevels, level_extent_, levels_);
    reset_all(device, slots + 1, slot_size_, slot_start_);
    stirred_.reset(device, layout.sleep ? slots : 0);
    reset_all(device, layout.bodies + 1, by_body_, places_, sorted_, pair_counts_, first_pair_);
    device.reserve(std::max<std::size_t>(slots, layout.bodies));
  }

  void size_for_pairs(Device& device, Index pairs) {
    reset_all(device, pairs, unsorted_pairs_, pairs_);
    device.reserve(pairs);
  }

  void record(Device& device, const WorldView& world) const {
    const Grid grid = this->grid();
    const Count bodies = world.body_count();
    const Count slots = count_of(world.counters, kHashSlots, grid.slot_count());
    const Count entries = count_of(world.counters, kGridEntries, bodies.most);
    const Count pairs = count_of(world.counters, kPairs, pairs_.size());

    device.for_each(slots, ClearGrid{world.counters, grid});
    device.for_each(bodies, SweepBounds{world, grid});
    device.for_each(count_of(world.counters, kPlanes, planes_.size()), SweepPlanes{world, grid});
    device.once(SizeLevels{world.counters, grid});
    device.for_each(bodies, CountSlots{world.counters, grid});
    device.scan(grid.slot_size, grid.slot_start, slots);
    device.for_each(bodies, SortIntoSlots{world.counters, grid});

    device.for_each(entries, CountPairs{{world, grid}, pair_counts_.span()});
    device.scan(pair_counts_.span(), first_pair_.span(), entries);
    device.once(PlanPairs{world, first_pair_.span(), pairs.most});
    device.for_each(entries, FillPairs{{world, grid}, first_pair_.span(), unsorted_pairs_.span()});
    device.sort(unsorted_pairs_.span(), pairs_.span(), pairs, 2 * world.keys.id_bits);
  }

  [[nodiscard]] Span<const std::uint64_t> pairs() const { return pairs_.span(); }

  [[nodiscard]] Grid grid() const {
    return {planes_.span(),    by_body_.span(),    level_extent_.span(), levels_.span(), places_.span(),
            slot_size_.span(), slot_start_.span(), stirred_.span(),      sorted_.span(), hash_bits_};
  }

  // A body in the fullest slot, to name when there are too many pairs.
  [[nodiscard]] Index crowded_body(const Device& device, Index bodies) const {
    const std::vector<Index> sizes = slot_size_.read(device, std::size_t{1} << hash_bits_);
    const std::vector<GridEntry> entries = by_body_.read(device, bodies);
    const std::vector<GridPlace> places = places_.read(device, bodies);
    const auto fullest = static_cast<Index>(std::max_element(sizes.begin(), sizes.end()) - sizes.begin());
    Index body = 0;
    while (entries[body].body == kNoIndex || places[body].slot != fullest) ++body;
    return body;
  }

 private:
  Index hash_bits_ = 0;
  Buffer<GridPlane, Device> planes_;
  Buffer<GridEntry, Device> by_body_;
  Buffer<Index, Device> level_extent_;
  Buffer<GridLevel, Device> levels_;
  Buffer<GridPlace, Device> places_;
  Buffer<Index, Device> slot_size_;
  Buffer<Index, Device> slot_start_;
  Buffer<Index, Device> stirred_;
  Buffer<GridEntry, Device> sorted_;
  Buffer<Index, Device> pair_counts_;
  Buffer<Index, Device> first_pair_;
  Buffer<std::uint64_t, Device> unsorted_pairs_;
  Buffer<std::uint64_t, Device> pairs_;
};

}  // namespace scree::kernels

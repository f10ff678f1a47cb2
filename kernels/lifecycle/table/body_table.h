#pragma once

#include <vector>

#include "kernels/core/device/launch_count.h"
#include "kernels/core/state/body_data.h"

namespace scree::kernels {

// Grows, compacts and sorts the body table on its device, between steps. No result depends on any of it.
//
// `counters` is the host's copy, and is kept in step. If memory runs out in a call, no row has moved.
template <class Device>
class BodyTable {
 public:
  // Bodies that lie near each other are kept within this many slots, whose solver records fit a core's cache.
  static constexpr Index kBlock = 8192;

  BodyTable(Device& device, WorldBuffers<Device>& world, std::vector<Index>& counters)
      : device_(device), world_(world), counters_(counters) {}

  // The scratch must then be laid out again.
  void grow(const BodyData<Device>& data, Index rows);
  // After rows have been written behind the others, up to `end`. `in_order` is whether their ids rise above all.
  void append(Index end, bool in_order);

  // Drops the bodies that are gone, but for ids below `kept_ids`.
  void compact(const BodyData<Device>& data, Index kept_ids);
  // Whether most bodies lie far in memory from their neighbours in space. `spacing` is about a body's width, in m.
  [[nodiscard]] bool is_scattered(float spacing, Index block);
  // Into blocks of neighbours, and by seat within each, so that most bodies meet their rows in the order of their sums.
  void sort_by_place(const BodyData<Device>& data, float spacing, Index block);
  // A table with reseated bodies needs this before its first step.
  void sort_by_seat(const BodyData<Device>& data);
  void shuffle(const BodyData<Device>& data, std::uint64_t seed);

 private:
  template <class T>
  using Array = Buffer<T, Device>;
  struct Work;

  Count count_of(std::size_t elements) { return count_.of(device_, elements); }
  void begin();
  Array<std::uint64_t> along_a_curve(float spacing);
  void permute(const BodyData<Device>& data, Work& work, Index kept);
  void renumber(const ContactList& list, Counter counter, Work& work, Index kept);
  void allow_any_order();
  void order_by_seat(Work& work);
  void rank_bodies(Work& work);

  Device& device_;
  WorldBuffers<Device>& world_;
  std::vector<Index>& counters_;
  LaunchCount<Device> count_;
};

}  // namespace scree::kernels

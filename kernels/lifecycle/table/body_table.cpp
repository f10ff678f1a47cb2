#include "kernels/lifecycle/table/body_table.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/core/device/target.h"
#include "kernels/core/state/waking.h"
#include "kernels/lifecycle/table/moving_rows.h"

namespace scree::kernels {

// All the memory that moving rows takes, which is found before any is moved.
template <class Device>
struct BodyTable<Device>::Work {
  static constexpr Index kContactWords = sizeof(CachedContact) / sizeof(Index);

  Array<Index> keys;
  Array<Index> sorted;
  Array<Index> order;  // for each new slot, the old one
  Array<Index> second_order;
  Array<Index> places;  // for each old slot, the new one
  Array<Index> words;
  Array<Index> found;

  Work(BodyTable& table, std::size_t bodies, const BodyData<Device>& data = {}) {
    std::size_t items = bodies;
    std::size_t most_words = 0;
    for (const auto& column : data.columns) most_words = std::max(most_words, bodies * column.width);
    for (const auto& [list, counter] : data.contacts) {
      items = std::max<std::size_t>(items, table.counters_[counter]);
      most_words = std::max(most_words, std::size_t{table.counters_[counter]} * kContactWords);
    }
    table.begin();
    table.device_.reserve(items);
    reset_all(table.device_, items + 1, keys, sorted, order, second_order);
    places.reset(table.device_, bodies);
    words.reset(table.device_, most_words);
    found.reset(table.device_, 1);
  }

  // The number of sorted keys below this one.
  Index below(Device& device, Index count, Index key) {
    device.once(FindKey{sorted.span(), count, key, found.span()});
    return found.read_one(device, 0);
  }
};

template <class Device>
void BodyTable<Device>::begin() {
  counters_[kStatus] = kRunning;
  world_.counters.write(device_, counters_.data(), kFirstScratch);
}

template <class Device>
void BodyTable<Device>::grow(const BodyData<Device>& data, Index rows) {
  auto& bodies = world_.bodies;
  BodyData<Device> all = data;
  for (Array<Index>* column :
       {&bodies.first_contact, &bodies.held_back, &bodies.notes, &bodies.ranks, &bodies.by_rank, &bodies.seats})
    all.add_column(*column);
  begin();
  device_.forget_recording();
  const Index old = world_.layout.bodies;
  const Count added = count_of(rows - old);
  for (const auto& column : all.columns) {
    const Span<Index> words = column.with_rows(device_, rows);
    const std::size_t first = std::size_t{old} * column.width;
    device_.for_each(added,
                     GatherRows{{}, {}, 0, column.width, column.blank, {words.data() + first, words.size() - first}});
  }
  if (bodies.ranks.size() > 0) bodies.runs.grow(device_, std::size_t{rows} + 1);  // a scan writes one more
  world_.layout.make_room_for(rows);
}

template <class Device>
void BodyTable<Device>::append(Index end, bool in_order) {
  const Index first = counters_[kBodies];
  if (in_order && world_.bodies.ranks.size() == 0) return count_bodies(end, Device::kTile, counters_);
  if (in_order) {
    std::vector<Index> slots(end - first);
    std::iota(slots.begin(), slots.end(), first);
    const std::vector<Index> runs(slots.size(), first > 0 ? world_.bodies.runs.read_one(device_, first - 1) : 0);
    for (Array<Index>* column : {&world_.bodies.ranks, &world_.bodies.by_rank, &world_.bodies.seats})
      column->write(device_, slots.data(), slots.size(), first);
    world_.bodies.runs.write(device_, runs.data(), runs.size(), first);
    return count_bodies(end, Device::kTile, counters_);
  }
  Work work(*this, end);
  allow_any_order();
  count_bodies(end, Device::kTile, counters_);
  rank_bodies(work);
}

template <class Device>
void BodyTable<Device>::compact(const BodyData<Device>& data, Index kept_ids) {
  const Index bodies = counters_[kBodies];
  Work work(*this, bodies, data);
  const WorldView world = world_.view();
  // An island is named after one of its bodies, which may be about to go.
  if (counters_[kWakeBodies] != 0) {
    device_.for_each(world.body_count(kWakeBodies), WakeIslands{world});
    counters_[kSleepers] = world_.counters.read_one(device_, kSleepers);
    counters_[kWakeBodies] = 0;
  }
  const Count all = count_of(bodies);
  device_.for_each(all, KeyIfGone{world.bodies, kept_ids, work.keys.span()});
  device_.sort_indices(work.keys.span(), work.sorted.span(), work.order.span(), all, 1);
  permute(data, work, work.below(device_, bodies, 1));
  counters_[kGoneBodies] = 0;
}

template <class Device>
Buffer<std::uint64_t, Device> BodyTable<Device>::along_a_curve(float spacing) {
  const Layout& layout = world_.layout;
  const auto other_bits = static_cast<Index>(layout.id_bits + std::bit_width(layout.worlds - 1));
  const Index axis_bits = std::min((64 - other_bits) / 3, 12U);
  Array<std::uint64_t> keys;
  Array<std::uint64_t> curve;
  begin();
  device_.reserve(counters_[kBodies]);
  reset_all(device_, counters_[kBodies], keys, curve);
  const Count all = count_of(keys.size());
  device_.for_each(all, KeyAlongCurve{world_.view(), 1 / spacing, axis_bits, keys.span()});
  device_.sort(keys.span(), curve.span(), all, 3 * axis_bits + other_bits);
  return curve;
}

template <class Device>
bool BodyTable<Device>::is_scattered(float spacing, Index block) {
  const Index bodies = counters_[kBodies];
  const Array<std::uint64_t> curve = along_a_curve(spacing);
  Array<Index> marks;
  Array<Index> before;
  reset_all(device_, bodies + 1, marks, before);
  const Count all = count_of(bodies);
  device_.for_each(all, MarkFar{world_.view().keys, curve.span(), block, marks.span()});
  device_.scan(marks.span(), before.span(), all);
  return before.read_one(device_, bodies) > bodies / 2;
}

template <class Device>
void BodyTable<Device>::sort_by_place(const BodyData<Device>& data, float spacing, Index block) {
  const Index bodies = counters_[kBodies];
  const Array<std::uint64_t> curve = along_a_curve(spacing);
  Work work(*this, bodies, data);
  allow_any_order();
  const WorldView world = world_.view();
  const Count all = count_of(bodies);
  device_.for_each(all, KeyByBlock{world, curve.span(), block, work.keys.span()});
  device_.sort_indices(work.keys.span(), work.sorted.span(), work.order.span(), all, std::bit_width(bodies / block));
  device_.for_each(all, Invert{world.order.seats, bodies, work.second_order.span()});
  device_.for_each(all, Remap{work.second_order.span(), work.order.span()});
  permute(data, work, bodies);
}

template <class Device>
void BodyTable<Device>::sort_by_seat(const BodyData<Device>& data) {
  Work work(*this, counters_[kBodies], data);
  allow_any_order();
  order_by_seat(work);
  permute(data, work, counters_[kBodies]);
}

template <class Device>
void BodyTable<Device>::order_by_seat(Work& work) {
  const Count all = count_of(counters_[kBodies]);
  device_.for_each(all, KeyBySeat{world_.view().bodies, work.keys.span()});
  device_.sort_indices(work.keys.span(), work.sorted.span(), work.order.span(), all, 32);
}

template <class Device>
void BodyTable<Device>::shuffle(const BodyData<Device>& data, std::uint64_t seed) {
  const Index bodies = counters_[kBodies];
  Work work(*this, bodies, data);
  allow_any_order();
  const Count all = count_of(bodies);
  device_.for_each(all, KeyAtRandom{seed, work.keys.span()});
  device_.sort_indices(work.keys.span(), work.sorted.span(), work.order.span(), all, 32);
  permute(data, work, bodies);
}

template <class Device>
void BodyTable<Device>::permute(const BodyData<Device>& data, Work& work, Index kept) {
  const Index bodies = counters_[kBodies];
  const Count all = count_of(bodies);
  device_.for_each(all, Invert{work.order.span(), kept, work.places.span()});
  for (const auto& column : data.columns) {
    const Span<Index> words = column.with_rows(device_, 0);
    device_.for_each(all, GatherRows{words, work.order.span(), kept, column.width, column.blank, work.words.span()});
    device_.copy(words.data(), work.words.data(), std::size_t{bodies} * column.width * sizeof(Index));
  }
  for (const Span<Index> slots : data.slots) device_.for_each(count_of(slots.size()), Remap{work.places.span(), slots});
  for (const auto& [list, counter] : data.contacts) renumber(list, counter, work, kept);
  device_.for_each(count_of(counters_[kCachedContacts]), FindFirstContacts{world_.view()});
  count_bodies(kept, Device::kTile, counters_);
  if (world_.bodies.ranks.size() > 0) rank_bodies(work);
}

// The contacts' points stay where they are.
template <class Device>
void BodyTable<Device>::renumber(const ContactList& list, Counter counter, Work& work, Index kept) {
  const Index contacts = counters_[counter];
  if (contacts == 0) return;
  const Count all = count_of(contacts);
  const auto bits = static_cast<Index>(std::bit_width(kept) + 1);
  device_.for_each(all, KeyByHigher{list.contacts, work.places.span(), kept, work.keys.span()});
  device_.sort_indices(work.keys.span(), work.sorted.span(), work.second_order.span(), all, bits);
  device_.for_each(all, KeyByLower{list.contacts, work.second_order.span(), kept, work.keys.span()});
  device_.sort_indices(work.keys.span(), work.sorted.span(), work.order.span(), all, bits);
  device_.for_each(all, Remap{work.second_order.span(), work.order.span()});
  const Span<Index> words(reinterpret_cast<Index*>(list.contacts.data()), std::size_t{contacts} * Work::kContactWords);
  device_.for_each(all, GatherRows{words, work.order.span(), contacts, Work::kContactWords, 0, work.words.span()});
  device_.copy(words.data(), work.words.data(), words.size() * sizeof(Index));
  counters_[counter] = work.below(device_, contacts, kept);
}

template <class Device>
void BodyTable<Device>::allow_any_order() {
  auto& bodies = world_.bodies;
  if (bodies.ranks.size() > 0) return;
  std::vector<Index> slots(world_.layout.bodies);
  std::iota(slots.begin(), slots.end(), 0);
  Array<Index> ranks;
  ranks.assign(device_, slots);
  bodies.by_rank.assign(device_, slots);
  bodies.seats.assign(device_, slots);
  bodies.runs.assign(device_, std::vector<Index>(slots.size() + 1));
  bodies.ranks = std::move(ranks);
  device_.forget_recording();
}

template <class Device>
void BodyTable<Device>::rank_bodies(Work& work) {
  auto& bodies = world_.bodies;
  const Index count = counters_[kBodies];
  if (count == 0) return;
  const Count all = count_of(count);
  device_.copy(work.keys.data(), bodies.id.data(), count * sizeof(Index));
  device_.sort_indices(work.keys.span(), work.sorted.span(), bodies.by_rank.span(), all, 32);
  device_.for_each(all, Invert{bodies.by_rank.span(), count, bodies.ranks.span()});
  order_by_seat(work);
  device_.for_each(all, Invert{work.order.span(), count, bodies.seats.span()});
  device_.for_each(all, MarkFalls{{bodies.seats.data(), count}, work.keys.span()});
  device_.scan(work.keys.span(), bodies.runs.span(), all);
}

template class BodyTable<Target>;

}  // namespace scree::kernels

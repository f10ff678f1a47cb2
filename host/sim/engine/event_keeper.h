#pragma once

#include "host/sim/engine/growth.h"
#include "host/sim/engine/sensor_table.h"
#include "kernels/lifecycle/events/sensors.h"

namespace scree {

// Keeps a device's sensors in step with the host's table, and takes events off it.
template <class Device>
class EventKeeper {
 public:
  EventKeeper(Device& device, kernels::WorldBuffers<Device>& world, const Model& model)
      : device_(device), senses_(world.senses), table_(model) {}

  [[nodiscard]] SensorTable& table() { return table_; }
  [[nodiscard]] const SensorTable& table() const { return table_; }
  [[nodiscard]] bool is_active() const { return senses_.tallies.size() > 0; }

  void send_changes() {
    if (!table_.has_changed()) return;
    const StagedSensors staged = table_.staged();
    write_growing(device_, senses_.sensors, staged.sensors);
    write_growing(device_, senses_.tree, staged.tree);
    write_growing(device_, senses_.first_node, staged.first_node);
    if (!is_active()) write_growing(device_, senses_.tallies, tallies_);
    write_growing(device_, senses_.tallies, staged.tallies);
    table_.note_sent();
  }

  // After each run of launches.
  void collect() {
    if (!is_active()) return;
    tallies_ = senses_.tallies.read(device_, kernels::kTallyCount);
    if (tallies_[kernels::kEvents] == 0) return;
    const std::vector<kernels::EventRecord> logged = senses_.log.read(device_, tallies_[kernels::kEvents]);
    records_.insert(records_.end(), logged.begin(), logged.end());
    tallies_[kernels::kEvents] = 0;
    senses_.tallies.write(device_, tallies_.data(), kernels::kFirstOwnTally);
  }

  void raise(kernels::Capacity& capacity) const {
    constexpr kernels::Index kMost = kernels::ProposeSensed::kMostPairs;
    if (tallies_[kernels::kSensorPairs] >= kMost) {
      throw RunError("over 2^30 pairs of a sensor and a body lie near each other; use fewer sensors, or their masks");
    }
    raise_capacity(capacity.sensor_pairs, tallies_[kernels::kSensorPairs]);
    raise_capacity(capacity.sightings, tallies_[kernels::kSightings]);
    raise_capacity(capacity.overlap_pairs, tallies_[kernels::kNextOverlapPairs]);
    raise_capacity(capacity.events, tallies_[kernels::kNextEvents]);
  }

  [[nodiscard]] std::vector<kernels::OverlapPair> overlap_pairs() const {
    return senses_.overlap_pairs.read(device_, tallies_[kernels::kOverlapPairs]);
  }

  // With no event.
  template <class IsForgotten>
  void forget(IsForgotten is_forgotten) {
    std::vector<kernels::OverlapPair> kept = overlap_pairs();
    if (std::erase_if(kept, [&](const kernels::OverlapPair& overlap_pair) { return is_forgotten(overlap_pair.key); }) ==
        0)
      return;
    senses_.overlap_pairs.write(device_, kept.data(), kept.size());
    tallies_[kernels::kOverlapPairs] = size_of(kept);
    senses_.tallies.write(device_, &tallies_[kernels::kOverlapPairs], 1, kernels::kOverlapPairs);
  }

  void restore(const Watches& watches, const std::vector<kernels::OverlapPair>& overlap_pairs) {
    if (!is_active() && watches.sensors.empty() && table_.watches().sensors.empty() && !watches.contacts &&
        !table_.watches().contacts && overlap_pairs.empty())
      return;
    table_.change() = watches;
    write_growing(device_, senses_.overlap_pairs, overlap_pairs);
    tallies_[kernels::kOverlapPairs] = size_of(overlap_pairs);
    write_growing(device_, senses_.tallies, tallies_);
  }

  [[nodiscard]] std::vector<kernels::EventRecord>& records() { return records_; }

 private:
  Device& device_;
  kernels::SenseArrays<kernels::WorldBuffers<Device>::template Array>& senses_;
  SensorTable table_;
  std::vector<kernels::Index> tallies_ = std::vector<kernels::Index>(kernels::kTallyCount);  // as last read
  std::vector<kernels::EventRecord> records_;
};

}  // namespace scree

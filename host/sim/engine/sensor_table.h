#pragma once

#include "host/model/model.h"
#include "host/sim/staging/narrowing.h"
#include "kernels/core/state/senses.h"

namespace scree {

struct NumberedSensor {
  std::uint32_t id = 0;
  Sensor given{};
  std::uint32_t world = 0;
};

// What a world watches for.
struct Watches {
  std::vector<NumberedSensor> sensors{};  // by rising id
  std::uint32_t next_id = 0;
  std::optional<ContactFilter> contacts{};
};

// It has no overlap pairs and no log, and of the tallies only those that the host sets.
using StagedSensors = kernels::SenseArrays<HostArray>;

// A world's watches, and whether a device has yet to get them.
class SensorTable {
 public:
  explicit SensorTable(const Model& model);

  [[nodiscard]] const Watches& watches() const { return watches_; }
  [[nodiscard]] Watches& change() {
    changed_ = true;
    return watches_;
  }

  // Null if there is none.
  [[nodiscard]] const Sensor* find(std::uint32_t id) const;
  // In the place of any that has its id.
  void set(const NumberedSensor& sensor);
  void erase(std::uint32_t id);

  [[nodiscard]] bool has_changed() const { return changed_; }
  [[nodiscard]] StagedSensors staged() const;
  void note_sent() { changed_ = false; }

 private:
  struct Extent {
    glm::dvec3 centre;
    glm::dvec3 half;  // of a box about the centre, along the shape's axes
  };

  std::vector<Extent> extents_;  // by shape
  std::size_t worlds_;
  Watches watches_;
  bool changed_;
};

// The bodies in a sensor, by rising id.
std::vector<std::uint32_t> sensed_by(std::uint32_t sensor, const std::vector<kernels::OverlapPair>& overlap_pairs);

// In the API's order. The joints' are left out.
Events to_events(std::vector<kernels::EventRecord> records);

}  // namespace scree

#pragma once

#include "host/sim/editing/body_editor.h"

namespace scree {

// Checks each change to what a world watches for, and makes it in the engine's table.
class SensorEditor {
 public:
  SensorEditor(const BodyEditor& bodies, const Stock& stock) : bodies_(bodies), stock_(stock) {}

  // For those from a file. Throws InputError.
  void check(const Watches& watches) const;

  std::uint32_t add(const Sensor& sensor);
  void remove(std::uint32_t id);
  void move(std::uint32_t id, const Pose& pose);
  void set_contact_filter(const std::optional<ContactFilter>& filter);
  [[nodiscard]] const Sensor& given(std::uint32_t id) const { return table().watches().sensors[place_of(id)].given; }
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;
  [[nodiscard]] std::vector<std::uint32_t> bodies_in(std::uint32_t id) const;

 private:
  [[nodiscard]] SensorTable& table() const { return bodies_.engine().sensors(); }
  [[nodiscard]] std::size_t place_of(std::uint32_t id) const;
  void check(const Sensor& sensor, std::uint32_t id) const;
  void check(const std::optional<ContactFilter>& filter) const;

  const BodyEditor& bodies_;
  const Stock& stock_;
  // As the engine had them at a step, so that asking about every sensor reads them once.
  mutable std::vector<kernels::Relation> relations_;
  mutable std::optional<std::uint64_t> step_of_relations_;
};

}  // namespace scree

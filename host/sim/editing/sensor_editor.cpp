#include "host/sim/editing/sensor_editor.h"

#include "host/scene/validation/validate_drive.h"

namespace scree {

void SensorEditor::check(const Watches& watches) const {
  const std::vector<NumberedSensor>& sensors = watches.sensors;
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    if (i == kMaxSensors || sensors[i].id >= (i + 1 < sensors.size() ? sensors[i + 1].id : watches.next_id)) {
      throw InputError("is damaged: its sensors are too many, or their ids do not rise");
    }
    check(sensors[i].given, sensors[i].id);
  }
  check(watches.contacts);
}

std::uint32_t SensorEditor::add(const Sensor& sensor) {
  const std::uint32_t id = table().watches().next_id;
  if (table().watches().sensors.size() >= kMaxSensors || id == model::kMaxIds) {
    throw InputError(fmt::format("the limit is {} sensors at once, and {} in all", kMaxSensors, model::kMaxIds));
  }
  check(sensor, id);
  if (const auto namesake = find(sensor.name)) {
    throw InputError(fmt::format("sensors[{}].name: {} is already the name of sensor {}; choose another", id,
                                 model::in_quotes(sensor.name), *namesake));
  }
  table().change().sensors.push_back({id, sensor});
  return table().change().next_id++;
}

void SensorEditor::remove(std::uint32_t id) {
  const auto place = static_cast<std::ptrdiff_t>(place_of(id));
  std::vector<NumberedSensor>& sensors = table().change().sensors;
  sensors.erase(sensors.begin() + place);
}

void SensorEditor::move(std::uint32_t id, const Pose& pose) {
  const std::size_t place = place_of(id);
  stock_.check("pose", [&](const model::Checker& at) { model::check_pose(at, pose); });
  Sensor& sensor = table().change().sensors[place].given;
  sensor.position = pose.position;
  sensor.orientation = pose.orientation;
}

void SensorEditor::set_contact_filter(const std::optional<ContactFilter>& filter) {
  check(filter);
  if (filter || table().watches().contacts) table().change().contacts = filter;
}

std::optional<std::uint32_t> SensorEditor::find(std::string_view name) const {
  const std::vector<NumberedSensor>& sensors = table().watches().sensors;
  if (name.empty()) return std::nullopt;
  const auto found = std::ranges::find(
      sensors, name, [](const NumberedSensor& sensor) -> std::string_view { return sensor.given.name; });
  return found != sensors.end() ? std::optional(found->id) : std::nullopt;
}

std::vector<std::uint32_t> SensorEditor::bodies_in(std::uint32_t id) const {
  static_cast<void>(place_of(id));
  const Drivable& engine = bodies_.engine();
  if (step_of_relations_ != engine.steps_done()) relations_ = engine.relations();
  step_of_relations_ = engine.steps_done();
  return sensed_by(id, relations_);
}

std::size_t SensorEditor::place_of(std::uint32_t id) const {
  const Watches& watches = table().watches();
  const auto found = std::ranges::lower_bound(watches.sensors, id, {}, &NumberedSensor::id);
  if (found != watches.sensors.end() && found->id == id)
    return static_cast<std::size_t>(found - watches.sensors.begin());
  throw InputError(id < watches.next_id ? fmt::format("sensor {} has been removed", id)
                                        : fmt::format("there is no sensor {}", id));
}

void SensorEditor::check(const Sensor& sensor, std::uint32_t id) const {
  stock_.check("sensors", id, [&](const model::Checker& at) { model::check_sensor(at, sensor, stock_.shapes()); });
}

void SensorEditor::check(const std::optional<ContactFilter>& filter) const {
  if (filter) stock_.check("filter", [&](const model::Checker& at) { model::check_contact_filter(at, *filter); });
}

}  // namespace scree

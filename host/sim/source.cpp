#include "host/sim/source.h"

#include "host/sim/failure_text.h"
#include "host/sim/staging/narrowing.h"
#include "host/sim/starting.h"

namespace scree {

Source::Source(const Model& model, const WorldInfo& back_end)
    : info(info_for(model, back_end)), energy(model), body_names(model.names) {
  const auto note = [](Ids& ids, const std::string& name, std::uint32_t id) {
    if (!name.empty()) ids.emplace(name, id);
  };
  for (std::uint32_t id = 0; id < body_names.size(); ++id) note(body_ids, body_names[id], id);
  for (const ModelJoint& joint : model.joints.joints) {
    note(joint_ids, joint.given.name, joint.id);
    joints.push_back(joint.given);
  }
  for (const Sensor& sensor : model.sensors) {
    note(sensor_ids, sensor.name, size_of(sensor_poses));
    sensor_poses.push_back({sensor.position, sensor.orientation});
  }
}

std::string Source::describe(std::uint32_t body) const {
  return describe_body(body, body < body_names.size() ? std::string_view(body_names[body]) : "");
}

}  // namespace scree

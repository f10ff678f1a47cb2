#pragma once

#include "host/scene/json_node.h"
#include "host/scene/tables.h"

// Paths, blasts, sensors and the filter of contact events.
namespace scree::scene_file {

Path read_path(const Node& node);
TimedBlast read_blast(const Node& node);
Sensor read_sensor(const Node& node, Tables& tables);
std::optional<ContactFilter> read_contact_events(const Node& node);

}  // namespace scree::scene_file

#pragma once

#include <functional>

#include "host/scene/json_node.h"

namespace scree::scene_file {

// `body_id` reads a body's name or id.
Joint read_joint(const Node& node, const std::function<std::uint32_t(const Node&)>& body_id);
GridJoints read_grid_joints(const Node& node);

}  // namespace scree::scene_file

#pragma once

#include <filesystem>
#include <optional>

#include "host/scene/scene_files.h"
#include "scree/scene_file.h"

namespace scree::robot {

// As scree::add_robot, but it moves no ids, and may fail half way. Its paths are from `folder`. Returns the file's
// gravity, if it states one.
std::optional<Vec3> append_robot(Scene& scene, const RobotFile& options, const std::filesystem::path& folder,
                                 scene_file::SceneFiles& files);

// For joints that have been put before those of the robots.
void move_robots_joints(Scene& scene, std::uint32_t by);

}  // namespace scree::robot

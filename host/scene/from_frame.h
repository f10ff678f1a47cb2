#pragma once

#include "host/scene/json_node.h"
#include "host/scene/scene_reader.h"

namespace scree::scene_file {

// Lists the bodies of a dumped frame after the scene's own, with their shapes and materials.
void add_frame(const Node& node, const std::filesystem::path& folder, SceneFiles& files, ReadScene& result);

}  // namespace scree::scene_file

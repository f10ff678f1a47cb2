#pragma once

#include <string>
#include <vector>

#include "host/scene/json.h"
#include "scree/scene.h"

namespace scree::scene_file {

struct ReadScene {
  Scene scene;
  // Where each entry was first written.
  std::vector<std::string> material_paths;
  std::vector<std::string> shape_paths;
};

// Checks keys, types and names. Values are left to model::validate.
ReadScene read_scene(const Json& document);

}  // namespace scree::scene_file

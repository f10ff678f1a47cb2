#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "scree/scene.h"

namespace scree {

/// Reads and validates a JSON scene. Each override is "dotted.path=JSON value", as in "settings.dt=0.01".
/// Throws InputError with the file, the JSON path or line, and the remedy.
Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// As load_scene, from text. `source` stands for the file in errors.
Scene parse_scene(std::string_view json, const std::string& source = "scene",
                  const std::vector<std::string>& overrides = {});

}  // namespace scree

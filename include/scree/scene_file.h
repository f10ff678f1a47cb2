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

/// As load_scene, from text. `source` stands for the file in errors, and mesh files are looked for in its folder.
Scene parse_scene(std::string_view json, const std::string& source = "scene",
                  const std::vector<std::string>& overrides = {});

/// Reads an OBJ, STL or PLY file as a mesh shape, with its polygons cut into triangles. For a hull, pass its `points`
/// to Shape::hull. Throws InputError with the file, the line or byte, and the remedy.
Shape load_mesh(const std::filesystem::path& file);

}  // namespace scree

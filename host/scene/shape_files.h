#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "host/scene/json_node.h"
#include "host/scene/scene_files.h"

namespace scree::scene_file {

// The "scale" of a hull or a mesh.
Vec3 read_stretch(const Node& node);
void apply_stretch(const Vec3& stretch, Shape& shape);

// The mesh files of one scene.
class ShapeFiles {
 public:
  ShapeFiles(std::filesystem::path folder, SceneFiles& files) : folder_(std::move(folder)), files_(files) {}

  // Gives a hull or a mesh its geometry, and returns its fingerprint. A shape written in place for a second time is
  // left empty, since its table keeps the first.
  std::string read(const Node& file, const Vec3& stretch, Shape& shape);

 private:
  std::filesystem::path folder_;
  SceneFiles& files_;
  std::set<std::string> in_place_;
};

}  // namespace scree::scene_file

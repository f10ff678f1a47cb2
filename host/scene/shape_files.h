#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "host/scene/json_node.h"

namespace scree::scene_file {

// The "scale" of a hull or a mesh.
Vec3 read_stretch(const Node& node);
void apply_stretch(const Vec3& stretch, Shape& shape);

// The mesh files of one scene, each read once.
class ShapeFiles {
 public:
  explicit ShapeFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Gives a hull or a mesh its geometry, and returns its fingerprint. A shape written in place for a second time is
  // left empty, since its table keeps the first.
  std::string read(const Node& file, const Vec3& stretch, Shape& shape);

 private:
  std::filesystem::path folder_;
  std::map<std::filesystem::path, Shape> meshes_;
  std::set<std::string> in_place_;
};

}  // namespace scree::scene_file

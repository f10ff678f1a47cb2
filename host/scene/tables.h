#pragma once

#include "host/scene/scene_reader.h"
#include "host/scene/shape_files.h"
#include "host/scene/table.h"

namespace scree::scene_file {

// Reads materials and shapes into a scene.
struct Tables {
  Tables(ReadScene& result, const std::filesystem::path& folder, SceneFiles& read);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;

  ShapeFiles files;
  Table<Material> materials;
  Table<Shape> shapes;
};

// A ShapePart or a Region.
template <class Placed>
Placed read_placed(const Node& node, Table<Shape>& shapes) {
  Placed placed;
  Fields fields(node);
  if (const auto shape = fields.find_required("shape")) placed.shape = shapes.resolve(*shape);
  fields.read("position", placed.position);
  fields.read("orientation", placed.orientation);
  fields.finish();
  return placed;
}

}  // namespace scree::scene_file

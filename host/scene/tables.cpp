#include "host/scene/tables.h"

#include <fmt/format.h>

#include "host/base/fingerprint.h"
#include "host/model/names.h"

namespace scree::scene_file {
namespace {

Color read_color(const Node& node) {
  constexpr std::string_view kExpected = R"(3 numbers [red, green, blue] from 0 to 1, or text such as "#c8a165")";
  if (!node.is<std::string>()) {
    node.expect_array_of(3, kExpected);
    return {Node(node, 0).number(), Node(node, 1).number(), Node(node, 2).number()};
  }
  const std::string& text = node.text();
  if (text.size() != 7 || text[0] != '#' || text.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string::npos) {
    node.fail_expecting(kExpected);
  }
  const auto channel = [&](std::size_t at) { return std::stoi(text.substr(at, 2), nullptr, 16) / 255.0; };
  return {channel(1), channel(3), channel(5)};
}

std::string read_material(const Node& node, Material& m) {
  Fields fields(node);
  fields.read("density", m.density);
  fields.read("friction", m.friction);
  fields.read("restitution", m.restitution);
  fields.read("rolling_resistance", m.rolling_resistance);
  fields.read("spinning_resistance", m.spinning_resistance);
  fields.read("cohesion", m.cohesion);
  fields.read("stiffness", m.stiffness);
  fields.read("damping", m.damping);
  fields.read("youngs_modulus", m.youngs_modulus);
  fields.read("poisson_ratio", m.poisson_ratio);
  if (const auto color = fields.find("color")) m.color = read_color(*color);
  fields.finish();
  return model::fingerprint(m);
}

std::array<double, 2> read_spacing(const Node& node) {
  if (node.is_number()) return {node.number(), node.number()};
  node.expect_array_of(2, "a number, or 2 numbers [x, y]");
  return {Node(node, 0).number(), Node(node, 1).number()};
}

void read_dimensions(Fields& fields, Shape& shape, Table<Shape>& shapes) {
  switch (shape.type) {
    case ShapeType::kSphere:
      fields.require("radius", shape.radius);
      break;
    case ShapeType::kCapsule:
    case ShapeType::kCylinder:
      fields.require("radius", shape.radius);
      fields.require("half_height", shape.half_height);
      break;
    case ShapeType::kBox:
      fields.require("half_extents", shape.half_extents);
      break;
    case ShapeType::kHull:
      fields.require("points", shape.points);
      break;
    case ShapeType::kPlane:
      fields.read("normal", shape.normal);
      break;
    case ShapeType::kMesh:
      fields.require("vertices", shape.points);
      fields.require("triangles", shape.triangles);
      break;
    case ShapeType::kHeightfield:
      fields.require("heights", shape.heights);
      if (const auto spacing = fields.find("spacing")) shape.spacing = read_spacing(*spacing);
      break;
    case ShapeType::kCompound:
      if (const auto parts = fields.find_required("parts")) {
        shape.parts = read_each(*parts, [&](const Node& part) { return read_placed<ShapePart>(part, shapes); });
      }
      break;
  }
}

std::string read_shape(const Node& node, Shape& shape, Tables& tables) {
  Fields fields(node);
  if (const auto type = fields.find_required("type")) {
    Vec3 stretch{1, 1, 1};
    shape.type = type->choice("shape type", model::kShapeTypes);
    if (shape.type == ShapeType::kHull || shape.type == ShapeType::kMesh) {
      if (const auto scale = fields.find("scale")) stretch = read_stretch(*scale);
      if (const auto file = fields.find("file")) {
        for (const auto* key : {"points", "vertices", "triangles"}) {
          if (fields.peek(key)) file->fail(fmt::format(R"(give either "file" or "{}", not both)", key));
        }
        fields.finish();
        return tables.files.read(*file, stretch, shape);
      }
    }
    read_dimensions(fields, shape, tables.shapes);
    apply_stretch(stretch, shape);
  } else {
    // Any of these may be right, so the error is about the type or its misspelling.
    for (const auto* key : {"radius", "half_height", "half_extents", "points", "normal", "vertices", "triangles",
                            "file", "scale", "heights", "spacing", "parts"}) {
      fields.find(key);
    }
  }
  fields.finish();
  return model::fingerprint(shape);
}

}  // namespace

Tables::Tables(ReadScene& result, const std::filesystem::path& folder, SceneFiles& read)
    : files(folder, read),
      materials("material", result.scene.materials, result.material_paths, read_material),
      shapes("shape", result.scene.shapes, result.shape_paths,
             [this](const Node& node, Shape& shape) { return read_shape(node, shape, *this); }) {}

}  // namespace scree::scene_file

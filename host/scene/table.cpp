#include "host/scene/table.h"

#include <cstring>
#include <initializer_list>

namespace scree::scene_file {
namespace {

constexpr std::array<std::pair<std::string_view, ShapeType>, 6> kShapeTypes{{
    {"sphere", ShapeType::kSphere},
    {"capsule", ShapeType::kCapsule},
    {"box", ShapeType::kBox},
    {"cylinder", ShapeType::kCylinder},
    {"hull", ShapeType::kHull},
    {"plane", ShapeType::kPlane},
}};

void append(std::string& bytes, std::initializer_list<double> numbers) {
  const std::size_t start = bytes.size();
  bytes.resize(start + numbers.size() * sizeof(double));
  std::memcpy(&bytes[start], numbers.begin(), bytes.size() - start);
}

void append(std::string& bytes, const Vec3& v) { append(bytes, {v.x, v.y, v.z}); }

void read_dimensions(Fields& fields, Shape& shape) {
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
      if (const auto file = fields.peek("file")) {
        file->fail(R"(shapes from files are not supported by this version; list the hull's "points")");
      }
      fields.require("points", shape.points);
      break;
    case ShapeType::kPlane:
      fields.read("normal", shape.normal);
      break;
  }
}

}  // namespace

void read_entry(const Node& node, Material& material) {
  Fields fields(node);
  fields.read("density", material.density);
  fields.read("friction", material.friction);
  fields.read("restitution", material.restitution);
  fields.finish();
}

void read_entry(const Node& node, Shape& shape) {
  Fields fields(node);
  if (const auto type = fields.find_required("type")) {
    if (type->text() == "mesh") type->fail(R"("mesh" shapes are not supported by this version; use convex shapes)");
    shape.type = type->choice("shape type", kShapeTypes);
    read_dimensions(fields, shape);
  } else {
    // Any of these may be right, so the error is about the type or its misspelling.
    for (const auto* key : {"radius", "half_height", "half_extents", "points", "normal"}) fields.find(key);
  }
  fields.finish();
}

std::string fingerprint(const Material& material) {
  std::string bytes;
  append(bytes, {material.density, material.friction, material.restitution});
  return bytes;
}

std::string fingerprint(const Shape& shape) {
  std::string bytes(1, static_cast<char>(shape.type));
  append(bytes, {shape.radius, shape.half_height});
  append(bytes, shape.half_extents);
  append(bytes, shape.normal);
  for (const Vec3& point : shape.points) append(bytes, point);
  return bytes;
}

}  // namespace scree::scene_file

#include "host/frames/manifest.h"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "scree/geometry.h"

namespace scree {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormat = "scree-frames";
constexpr int kVersion = 1;

Json to_array(const Vec3& v) { return Json::array({v.x, v.y, v.z}); }

Json unit_array(const Vec3& v) {
  const double length = std::hypot(v.x, v.y, v.z);
  return to_array({v.x / length, v.y / length, v.z / length});
}

Json describe(const Settings& settings, const WorldInfo& info) {
  Json json{{"dt", settings.dt},
            {"steps", settings.steps},
            {"gravity", to_array(settings.gravity)},
            {"sleep", settings.sleep},
            {"substeps", info.substeps},
            {"linear_damping", settings.linear_damping},
            {"angular_damping", settings.angular_damping}};
  if (settings.bounce_threshold) json["bounce_threshold"] = *settings.bounce_threshold;
  return json;
}

Json describe(const Material& material) {
  return {{"name", material.name},
          {"density", material.density},
          {"friction", material.friction},
          {"restitution", material.restitution}};
}

Json hull_geometry(const Shape& shape) {
  const Polyhedron hull = convex_hull(shape.points);
  Json vertices = Json::array();
  for (const Vec3& vertex : hull.vertices) vertices.push_back(to_array(vertex));
  return {{"type", "hull"}, {"vertices", vertices}, {"faces", hull.faces}};
}

Json geometry(const Shape& shape) {
  switch (shape.type) {
    case ShapeType::kSphere:
      return {{"type", "sphere"}, {"radius", shape.radius}};
    case ShapeType::kCapsule:
      return {{"type", "capsule"}, {"radius", shape.radius}, {"half_height", shape.half_height}};
    case ShapeType::kBox:
      return {{"type", "box"}, {"half_extents", to_array(shape.half_extents)}};
    case ShapeType::kCylinder:
      return {{"type", "cylinder"}, {"radius", shape.radius}, {"half_height", shape.half_height}};
    case ShapeType::kPlane:
      return {{"type", "plane"}, {"normal", unit_array(shape.normal)}};
    case ShapeType::kHull:
      break;
  }
  return hull_geometry(shape);
}

Json describe(const Shape& shape) {
  Json json{{"name", shape.name}};
  json.update(geometry(shape));
  return json;
}

// Bodies of consecutive ids that differ in nothing but what the frames hold.
struct BodyRange {
  std::uint64_t first_id = 0;
  std::uint64_t count = 0;
  BodyType type = BodyType::kDynamic;
  std::size_t material = 0;
  std::string_view name;
};

Json describe(const BodyRange& range) {
  const char* moving = range.type == BodyType::kDynamic ? "dynamic" : "kinematic";
  return {{"first_id", range.first_id},
          {"count", range.count},
          {"type", range.type == BodyType::kStatic ? "static" : moving},
          {"material", range.material},
          {"name", range.name}};
}

std::vector<BodyRange> body_ranges(const Scene& scene) {
  std::vector<BodyRange> ranges;
  std::uint64_t next_id = 0;
  const auto add = [&](const Body& body, std::string_view name, std::uint64_t count) {
    if (count == 0) return;
    const std::size_t material = body.material.value_or(scene.materials.size());
    if (ranges.empty() || ranges.back().type != body.type || ranges.back().material != material ||
        ranges.back().name != name) {
      ranges.push_back({.first_id = next_id, .type = body.type, .material = material, .name = name});
    }
    ranges.back().count += count;
    next_id += count;
  };
  for (const Body& body : scene.bodies) add(body, body.name, 1);
  for (const Fill& fill : scene.fills) {
    add(fill.body, "", std::uint64_t{fill.count[0]} * fill.count[1] * fill.count[2]);
  }
  return ranges;
}

// A name set through the C++ API need not be UTF-8, which JSON must be.
std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// An item a line: readable, and without a tree of the whole table in memory.
template <class Item>
std::string table(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items) {
    text += &item == items.data() ? "\n    " : ",\n    ";
    text += one_line(describe(item));
  }
  return text + "\n  ]";
}

}  // namespace

std::string manifest_text(const Scene& scene, const WorldInfo& info, double frame_rate) {
  std::vector<Material> materials = scene.materials;
  materials.emplace_back();
  std::string text = "{\n  \"format\": " + one_line(kFormat);
  const auto add = [&text](const std::string& key, const std::string& value) {
    text.append(",\n  \"").append(key).append("\": ").append(value);
  };
  add("version", one_line(kVersion));
  add("frame_rate", one_line(frame_rate));
  add("settings", one_line(describe(scene.settings, info)));
  add("materials", table(materials));
  add("shapes", table(scene.shapes));
  add("bodies", table(body_ranges(scene)));
  return text + "\n}\n";
}

bool is_manifest(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  std::string head(256, '\0');
  std::ifstream(file).read(head.data(), static_cast<std::streamsize>(head.size()));
  return head.find(one_line(kFormat)) != std::string::npos;
}

}  // namespace scree

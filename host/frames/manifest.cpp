#include "host/frames/manifest.h"

#include <fstream>

#include "host/frames/manifest_json.h"
#include "host/model/names.h"

namespace scree {
namespace {

using manifest::append;
using manifest::Json;
using manifest::one_line;
using manifest::to_array;
using model::name_in;

constexpr std::string_view kFormat = "scree-frames";
constexpr int kVersion = 1;

Json describe(const Settings& settings, const WorldInfo& info) {
  Json json{{"dt", settings.dt},
            {"steps", settings.steps},
            {"gravity", to_array(settings.gravity)},
            {"sleep", settings.sleep},
            {"substeps", info.substeps},
            {"linear_damping", settings.linear_damping},
            {"angular_damping", settings.angular_damping},
            {"continuous", settings.continuous},
            {"contact_model", name_in(model::kContactModels, settings.contact_model)},
            {"integrator", name_in(model::kIntegrators, settings.integrator)},
            {"wind", to_array(settings.wind)},
            {"drag", settings.drag},
            {"quadratic_drag", settings.quadratic_drag}};
  if (settings.bounce_threshold) json["bounce_threshold"] = *settings.bounce_threshold;
  if (settings.sleep_speed) json["sleep_speed"] = *settings.sleep_speed;
  return json;
}

void append(std::string& text, const Material& material) {
  Json json{{"name", material.name},
            {"density", material.density},
            {"friction", material.friction},
            {"restitution", material.restitution},
            {"rolling_resistance", material.rolling_resistance},
            {"spinning_resistance", material.spinning_resistance},
            {"cohesion", material.cohesion},
            {"stiffness", material.stiffness},
            {"youngs_modulus", material.youngs_modulus},
            {"poisson_ratio", material.poisson_ratio}};
  if (material.damping) json["damping"] = *material.damping;
  text += one_line(json);
}

// Bodies of consecutive ids that differ in nothing but what the frames hold.
struct BodyRange {
  std::uint64_t first_id = 0;
  std::uint64_t count = 0;
  BodyType type = BodyType::kDynamic;
  std::size_t material = 0;
  std::string_view name;
  std::optional<std::size_t> emitter;
};

void append(std::string& text, const BodyRange& range) {
  Json json{{"first_id", range.first_id},
            {"count", range.count},
            {"type", name_in(model::kBodyTypes, range.type)},
            {"material", range.material},
            {"name", range.name}};
  if (range.emitter) json["emitter"] = *range.emitter;
  text += one_line(json);
}

std::vector<BodyRange> body_ranges(const Scene& scene) {
  std::vector<BodyRange> ranges;
  std::uint64_t next_id = 0;
  const auto add = [&](const Body& body, std::string_view name, std::uint64_t count,
                       std::optional<std::size_t> emitter = {}) {
    if (count == 0) return;
    const std::size_t material = body.material.value_or(scene.materials.size());
    if (ranges.empty() || emitter || ranges.back().type != body.type || ranges.back().material != material ||
        ranges.back().name != name) {
      ranges.push_back(
          {.first_id = next_id, .type = body.type, .material = material, .name = name, .emitter = emitter});
    }
    ranges.back().count += count;
    next_id += count;
  };
  for (const Body& body : scene.bodies) add(body, body.name, 1);
  for (const Fill& fill : scene.fills) add(fill.body, "", fill.size());
  for (std::size_t i = 0; i < scene.emitters.size(); ++i) add(scene.emitters[i].body, "", scene.emitters[i].count, i);
  return ranges;
}

// An item a line: readable, and without a tree of the whole table in memory.
template <class Item>
void append(std::string& text, const std::vector<Item>& items) {
  text += '[';
  for (const Item& item : items) {
    text += &item == items.data() ? "\n    " : ",\n    ";
    append(text, item);
  }
  text += "\n  ]";
}

}  // namespace

std::string manifest_text(const Scene& scene, const WorldInfo& info, double frame_rate) {
  std::vector<Material> materials = scene.materials;
  materials.emplace_back();
  std::string text = "{\n  \"format\": " + one_line(kFormat);
  const auto key = [&text](std::string_view name) -> std::string& {
    return text.append(",\n  \"").append(name).append("\": ");
  };
  key("version") += one_line(kVersion);
  key("frame_rate") += one_line(frame_rate);
  key("settings") += one_line(describe(scene.settings, info));
  append(key("materials"), materials);
  append(key("shapes"), scene.shapes);
  append(key("bodies"), body_ranges(scene));
  text += "\n}\n";
  return text;
}

bool is_manifest(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  std::string head(256, '\0');
  std::ifstream(file).read(head.data(), static_cast<std::streamsize>(head.size()));
  return head.find(one_line(kFormat)) != std::string::npos;
}

}  // namespace scree

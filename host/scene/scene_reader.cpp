#include "host/scene/scene_reader.h"

#include <fmt/format.h>

#include "host/model/ranges.h"
#include "host/scene/json_node.h"
#include "host/scene/table.h"

namespace scree::scene_file {
namespace {

constexpr int kVersion = 1;

constexpr std::array<std::pair<std::string_view, BodyType>, 3> kBodyTypes{{
    {"dynamic", BodyType::kDynamic},
    {"static", BodyType::kStatic},
    {"kinematic", BodyType::kKinematic},
}};

struct Tables {
  Table<Material> materials;
  Table<Shape> shapes;
};

std::uint32_t count_in(const Node& node, std::uint32_t least, std::uint32_t most) {
  return static_cast<std::uint32_t>(node.whole_number(least, most));
}

Vec3 number_or_vector(const Node& node) {
  if (node.is<double>() || node.is<std::uint64_t>()) return {node.number(), node.number(), node.number()};
  node.expect_array_of(3, "a number, or 3 numbers [x, y, z]");
  Vec3 vector;
  node.get(vector);
  return vector;
}

template <class Read>
auto read_each(const Node& list, Read read) {
  std::vector<decltype(read(list))> items;
  items.reserve(list.array().size());
  for (std::size_t i = 0; i < list.array().size(); ++i) items.push_back(read(Node(list, i)));
  return items;
}

void check_version(const Node& node) {
  const double version = node.number();
  if (version == kVersion) return;
  node.fail(fmt::format("version {} is not supported; this scree reads version {}{}", version, kVersion,
                        version > kVersion ? ", so use a later release" : ""));
}

Settings read_settings(const Node& node) {
  Settings settings;
  Fields fields(node);
  fields.read("dt", settings.dt);
  fields.read("steps", settings.steps);
  fields.read("gravity", settings.gravity);
  fields.read("sleep", settings.sleep);
  if (const auto substeps = fields.find("substeps")) settings.substeps = count_in(*substeps, 1, model::kMaxSubsteps);
  fields.read("bounce_threshold", settings.bounce_threshold);
  fields.read("linear_damping", settings.linear_damping);
  fields.read("angular_damping", settings.angular_damping);
  if (const auto max_pairs = fields.find("max_pairs")) settings.max_pairs = count_in(*max_pairs, 1, model::kMaxPairs);
  fields.finish();
  return settings;
}

// What a listed body and a fill have in common.
Body read_body_fields(Fields& fields, std::string_view type_key, Tables& tables) {
  Body body;
  if (const auto type = fields.find(type_key)) body.type = type->choice("body type", kBodyTypes);
  if (const auto material = fields.find("material")) body.material = tables.materials.resolve(*material);
  fields.read("position", body.position);
  fields.read("orientation", body.orientation);
  fields.read("velocity", body.velocity);
  fields.read("angular_velocity", body.angular_velocity);
  fields.read("mass", body.mass);
  fields.read("inertia", body.inertia);
  fields.read("linear_damping", body.linear_damping);
  fields.read("angular_damping", body.angular_damping);
  return body;
}

Body read_body(const Node& node, Tables& tables) {
  Fields fields(node);
  Body body = read_body_fields(fields, "type", tables);
  fields.read("name", body.name);
  if (const auto shape = fields.find_required("shape")) body.shape = tables.shapes.resolve(*shape);
  fields.finish();
  return body;
}

std::vector<std::uint32_t> read_fill_shapes(Fields& fields, Tables& tables) {
  const auto several = fields.find("shapes");
  const auto one = several ? fields.find("shape") : fields.find_required("shape");
  if (several && one) several->fail(R"(give either "shape" or "shapes", not both)");
  if (several) return read_each(*several, [&](const Node& shape) { return tables.shapes.resolve(shape); });
  if (one) return {tables.shapes.resolve(*one)};
  return {};
}

Fill read_fill(const Node& node, Tables& tables) {
  Fields fields(node);
  if (const auto type = fields.find_required("type"); type && type->text() != "grid") {
    type->fail(unknown_word("fill type", type->text(), {"grid"}) + R"( (its bodies' type is "body_type"))");
  }
  Fill fill{.body = read_body_fields(fields, "body_type", tables), .shapes = read_fill_shapes(fields, tables)};
  if (const auto count = fields.find_required("count")) {
    count->expect_array_of(3, "3 whole numbers [nx, ny, nz]");
    for (std::size_t axis = 0; axis < 3; ++axis) fill.count[axis] = count_in(Node(*count, axis), 0, kMaxBodies);
  }
  if (const auto spacing = fields.find_required("spacing")) fill.spacing = number_or_vector(*spacing);
  if (const auto jitter = fields.find("jitter")) fill.jitter = number_or_vector(*jitter);
  fields.read("random_rotation", fill.random_rotation);
  fields.read("seed", fill.seed);
  fields.finish();
  return fill;
}

}  // namespace

ReadScene read_scene(const Json& document) {
  const Node root(document);
  Fields fields(root);
  // First, because a later version will have keys that this one does not know.
  if (const auto version = fields.find("version")) check_version(*version);
  const auto settings = fields.find("settings");
  const auto materials = fields.find("materials");
  const auto shapes = fields.find("shapes");
  const auto bodies = fields.find("bodies");
  const auto fills = fields.find("fills");
  const auto joints = fields.find("joints");
  fields.finish();
  if (joints && !joints->array().empty()) joints->fail("joints are not supported by this version; remove them");

  ReadScene result;
  Scene& scene = result.scene;
  Tables tables{{"material", scene.materials, result.material_paths}, {"shape", scene.shapes, result.shape_paths}};
  if (settings) scene.settings = read_settings(*settings);
  if (materials) tables.materials.read_named(*materials);
  if (shapes) tables.shapes.read_named(*shapes);
  if (bodies) scene.bodies = read_each(*bodies, [&](const Node& body) { return read_body(body, tables); });
  if (fills) scene.fills = read_each(*fills, [&](const Node& fill) { return read_fill(fill, tables); });
  return result;
}

}  // namespace scree::scene_file

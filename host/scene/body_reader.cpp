#include "host/scene/body_reader.h"

#include "host/model/names.h"
#include "host/scene/drive_reader.h"
#include "host/scene/joint_reader.h"

namespace scree::scene_file {
namespace {

// What listed and generated bodies have in common.
Body read_body_fields(Fields& fields, std::string_view type_key, Tables& tables) {
  Body body;
  if (const auto type = fields.find(type_key)) body.type = type->choice("body type", model::kBodyTypes);
  if (const auto material = fields.find("material")) body.material = tables.materials.resolve(*material);
  fields.read("orientation", body.orientation);
  fields.read("velocity", body.velocity);
  fields.read("angular_velocity", body.angular_velocity);
  fields.read("mass", body.mass);
  fields.read("inertia", body.inertia);
  fields.read("linear_damping", body.linear_damping);
  fields.read("angular_damping", body.angular_damping);
  fields.read("scale", body.scale);
  fields.read("group", body.group);
  fields.read("mask", body.mask);
  if (const auto axes = fields.find("lock_position")) body.lock_position = read_axes(*axes);
  if (const auto axes = fields.find("lock_rotation")) body.lock_rotation = read_axes(*axes);
  fields.read("surface_velocity", body.surface_velocity);
  return body;
}

std::vector<std::uint32_t> read_shape_list(Fields& fields, Tables& tables) {
  const auto several = fields.find("shapes");
  const auto one = several ? fields.find("shape") : fields.find_required("shape");
  if (several && one) several->fail(R"(give either "shape" or "shapes", not both)");
  if (several) return read_each(*several, [&](const Node& shape) { return tables.shapes.resolve(shape); });
  if (one) return {tables.shapes.resolve(*one)};
  return {};
}

Sizes read_sizes(const Node& node) {
  Sizes sizes;
  Fields fields(node);
  if (const auto law = fields.find_required("law")) sizes.law = law->choice("size law", model::kSizeLaws);
  // Without a law any key may be right, so the error is about the law or its misspelling.
  const bool unknown = sizes.law == SizeLaw::kFixed;
  if (unknown || sizes.law == SizeLaw::kTable) {
    fields.require("scales", sizes.scales);
    fields.read("weights", sizes.weights);
  }
  if (unknown || sizes.law == SizeLaw::kLogNormal) {
    fields.require("median", sizes.median);
    fields.require("sigma", sizes.sigma);
  }
  if (sizes.law != SizeLaw::kTable) {
    fields.require("min", sizes.min);
    fields.require("max", sizes.max);
  }
  fields.finish();
  return sizes;
}

// What a fill and an emitter have in common.
template <class Generator>
void read_mix(Fields& fields, Generator& generator, Tables& tables) {
  generator.shapes = read_shape_list(fields, tables);
  fields.read("weights", generator.weights);
  if (const auto sizes = fields.find("sizes")) generator.sizes = read_sizes(*sizes);
  generator.body = read_body_fields(fields, "body_type", tables);
  fields.read("random_rotation", generator.random_rotation);
  fields.read("seed", generator.seed);
}

Region read_region(Fields& fields, Tables& tables) {
  const auto region = fields.find_required("region");
  return region ? read_placed<Region>(*region, tables.shapes) : Region{};
}

Weave read_weave(const Node& node) {
  Weave weave;
  Fields fields(node);
  fields.require("stiffness", weave.stiffness);
  fields.read("shear", weave.shear);
  fields.read("bend", weave.bend);
  fields.read("damping", weave.damping);
  fields.finish();
  return weave;
}

void read_grid(Fields& fields, Fill& fill) {
  fields.read("position", fill.body.position);
  if (const auto count = fields.find_required("count")) {
    count->expect_array_of(3, "3 whole numbers [nx, ny, nz]");
    for (std::size_t axis = 0; axis < 3; ++axis) fill.count[axis] = Node(*count, axis).count(0, kMaxBodies);
  }
  if (const auto spacing = fields.find_required("spacing")) fill.spacing = spacing->number_or_vector();
  if (const auto jitter = fields.find("jitter")) fill.jitter = jitter->number_or_vector();
  if (const auto weave = fields.find("weave")) fill.weave = read_weave(*weave);
  fields.read("pinned", fill.pinned);
  if (const auto joints = fields.find("joints")) fill.joints = read_grid_joints(*joints);
}

}  // namespace

std::array<bool, 3> read_axes(const Node& node) {
  if (!node.is<std::string>() || node.text().find_first_not_of("xyz") != std::string::npos) {
    node.fail_expecting(R"(letters out of x, y and z, such as "xz")");
  }
  std::array<bool, 3> axes{};
  for (const char letter : node.text()) axes[static_cast<std::size_t>(letter - 'x')] = true;
  return axes;
}

void add_bodies(const Node& list, Tables& tables, Scene& scene) {
  scene.bodies.reserve(list.array().size());
  for (std::size_t i = 0; i < list.array().size(); ++i) {
    const Node node(list, i);
    Fields fields(node);
    Body body = read_body_fields(fields, "type", tables);
    fields.read("position", body.position);
    fields.read("name", body.name);
    if (const auto shape = fields.find_required("shape")) body.shape = tables.shapes.resolve(*shape);
    const std::uint32_t id = scene.add(std::move(body));
    if (const auto path = fields.find("path")) scene.paths.push_back({id, read_path(*path)});
    fields.finish();
  }
}

Fill read_fill(const Node& node, Tables& tables) {
  Fields fields(node);
  const auto type = fields.find_required("type");
  if (type && type->text() != "grid" && type->text() != "volume") {
    type->fail(unknown_word("fill type", type->text(), {"grid", "volume"}) + R"( (its bodies' type is "body_type"))");
  }
  // Without a type, the keys say which was meant, so that the error is about the type.
  const bool is_volume = type ? type->text() == "volume" : fields.peek("region").has_value();
  Fill fill{.type = is_volume ? FillType::kVolume : FillType::kGrid};
  read_mix(fields, fill, tables);
  if (is_volume) {
    fill.region = read_region(fields, tables);
    if (const auto count = fields.find_required("count")) fill.bodies = count->count(0, kMaxBodies);
  } else {
    read_grid(fields, fill);
  }
  fields.finish();
  return fill;
}

Emitter read_emitter(const Node& node, Tables& tables) {
  Emitter emitter;
  Fields fields(node);
  fields.read("name", emitter.name);
  emitter.region = read_region(fields, tables);
  fields.require("count", emitter.count);
  fields.require("rate", emitter.rate);
  fields.read("start", emitter.start);
  read_mix(fields, emitter, tables);
  fields.finish();
  return emitter;
}

Sink read_sink(const Node& node, Tables& tables) {
  Sink sink;
  Fields fields(node);
  fields.read("name", sink.name);
  sink.region = read_region(fields, tables);
  fields.read("start", sink.start);
  fields.finish();
  return sink;
}

}  // namespace scree::scene_file

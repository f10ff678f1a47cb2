#include "host/scene/scene_reader.h"

#include <fmt/format.h>

#include "host/model/names.h"
#include "host/model/ranges.h"
#include "host/scene/body_reader.h"
#include "host/scene/drive_reader.h"
#include "host/scene/from_frame.h"
#include "host/scene/joint_reader.h"

namespace scree::scene_file {
namespace {

constexpr int kVersion = 1;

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
  if (const auto substeps = fields.find("substeps")) settings.substeps = substeps->count(1, model::kMaxSubsteps);
  fields.read("bounce_threshold", settings.bounce_threshold);
  fields.read("linear_damping", settings.linear_damping);
  fields.read("angular_damping", settings.angular_damping);
  if (const auto max_pairs = fields.find("max_pairs")) settings.max_pairs = max_pairs->count(1, model::kMaxPairs);
  fields.read("sleep_speed", settings.sleep_speed);
  fields.read("continuous", settings.continuous);
  if (const auto name = fields.find("contact_model"))
    settings.contact_model = name->choice("contact model", model::kContactModels);
  if (const auto name = fields.find("integrator"))
    settings.integrator = name->choice("integrator", model::kIntegrators);
  fields.read("wind", settings.wind);
  fields.read("drag", settings.drag);
  fields.read("quadratic_drag", settings.quadratic_drag);
  fields.finish();
  return settings;
}

Attractor read_attractor(const Node& node) {
  Attractor attractor;
  Fields fields(node);
  fields.read("position", attractor.position);
  fields.require("strength", attractor.strength);
  fields.read("softening", attractor.softening);
  fields.finish();
  return attractor;
}

using BodyIds = std::unordered_map<std::string_view, std::uint32_t>;

std::uint32_t body_id(const Node& node, const BodyIds& ids, const std::vector<Body>& bodies) {
  if (node.is_number()) return node.count(0, model::kMaxIds - 1);
  if (!node.is<std::string>()) node.fail_expecting("a body's id, or its name in double quotes");
  if (const auto found = ids.find(node.text()); found != ids.end()) return found->second;
  std::vector<std::string_view> names;
  for (const Body& body : bodies) {
    if (!body.name.empty()) names.emplace_back(body.name);
  }
  node.fail(unknown_word("body", node.text(), names));
}

BodyIds ids_by_name(const std::vector<Body>& bodies) {
  BodyIds ids;
  for (std::uint32_t id = 0; id < bodies.size(); ++id) {
    if (!bodies[id].name.empty()) ids.emplace(bodies[id].name, id);
  }
  return ids;
}

std::vector<Joint> read_joints(const Node& list, const std::vector<Body>& bodies) {
  const BodyIds ids = ids_by_name(bodies);
  const auto id_of = [&](const Node& node) { return body_id(node, ids, bodies); };
  return read_each(list, [&](const Node& node) { return read_joint(node, id_of); });
}

std::vector<Spring> read_springs(const Node& list, const std::vector<Body>& bodies) {
  const BodyIds ids = ids_by_name(bodies);
  return read_each(list, [&](const Node& node) {
    Spring spring;
    Fields fields(node);
    if (const auto a = fields.find_required("a")) spring.a = body_id(*a, ids, bodies);
    if (const auto b = fields.find("b")) spring.b = body_id(*b, ids, bodies);
    fields.read("anchor", spring.anchor);
    fields.require("stiffness", spring.stiffness);
    fields.read("damping", spring.damping);
    fields.read("rest_length", spring.rest_length);
    fields.finish();
    if (spring.b.has_value() == fields.peek("anchor").has_value()) {
      node.fail(R"(a spring ends at either a particle "b" or a fixed "anchor"; give one of the two)");
    }
    return spring;
  });
}

}  // namespace

ReadScene read_scene(const Json& document, const std::filesystem::path& folder, SceneFiles& files) {
  const Node root(document);
  Fields fields(root);
  // First, because a later version will have keys that this one does not know.
  if (const auto version = fields.find("version")) check_version(*version);
  std::string schema_for_editors;
  fields.read("$schema", schema_for_editors);
  const auto settings = fields.find("settings");
  const auto materials = fields.find("materials");
  const auto shapes = fields.find("shapes");
  const auto bodies = fields.find("bodies");
  const auto frame = fields.find("from_frame");
  const auto fills = fields.find("fills");
  const auto emitters = fields.find("emitters");
  const auto sinks = fields.find("sinks");
  const auto attractors = fields.find("attractors");
  const auto springs = fields.find("springs");
  const auto joints = fields.find("joints");
  const auto blasts = fields.find("blasts");
  const auto sensors = fields.find("sensors");
  const auto contact_events = fields.find("contact_events");
  fields.finish();

  ReadScene result;
  Scene& scene = result.scene;
  Tables tables(result, folder, files);
  if (settings) scene.settings = read_settings(*settings);
  if (materials) tables.materials.read_named(*materials);
  if (shapes) tables.shapes.read_named(*shapes);
  if (bodies) add_bodies(*bodies, tables, scene);
  if (frame) add_frame(*frame, folder, files, result);
  if (fills) scene.fills = read_each(*fills, [&](const Node& fill) { return read_fill(fill, tables); });
  if (emitters)
    scene.emitters = read_each(*emitters, [&](const Node& emitter) { return read_emitter(emitter, tables); });
  if (sinks) scene.sinks = read_each(*sinks, [&](const Node& sink) { return read_sink(sink, tables); });
  if (attractors) scene.attractors = read_each(*attractors, read_attractor);
  if (springs) scene.springs = read_springs(*springs, scene.bodies);
  if (joints) scene.joints = read_joints(*joints, scene.bodies);
  if (blasts) scene.blasts = read_each(*blasts, read_blast);
  if (sensors) scene.sensors = read_each(*sensors, [&](const Node& sensor) { return read_sensor(sensor, tables); });
  if (contact_events) scene.contact_events = read_contact_events(*contact_events);
  return result;
}

}  // namespace scree::scene_file

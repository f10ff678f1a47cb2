#include "host/scene/drive_reader.h"

#include "host/model/names.h"

namespace scree::scene_file {
namespace {

Keyframe read_keyframe(const Node& node) {
  Keyframe keyframe;
  Fields fields(node);
  fields.require("time", keyframe.time);
  fields.read("position", keyframe.position);
  fields.read("orientation", keyframe.orientation);
  fields.finish();
  return keyframe;
}

SpringTarget read_spring_target(const Node& node) {
  SpringTarget target;
  Fields fields(node);
  fields.read("position", target.position);
  fields.read("orientation", target.orientation);
  fields.read("velocity", target.velocity);
  fields.read("angular_velocity", target.angular_velocity);
  fields.finish();
  return target;
}

Sine read_sine(const Node& node) {
  Sine sine;
  Fields fields(node);
  fields.read("shift", sine.shift);
  fields.read("turn", sine.turn);
  fields.require("frequency", sine.frequency);
  fields.read("phase", sine.phase);
  fields.read("duration", sine.duration);
  fields.finish();
  return sine;
}

// Without a type, the keys say which was meant.
PathType read_path_type(Fields& fields) {
  if (const auto type = fields.find("type")) return type->choice("path type", model::kPathTypes);
  if (fields.peek("keyframes")) return PathType::kKeyframes;
  if (fields.peek("arrival")) return PathType::kParabola;
  return fields.peek("target") ? PathType::kSpring : PathType::kStill;
}

}  // namespace

Path read_path(const Node& node) {
  Fields fields(node);
  Path path{.type = read_path_type(fields)};
  // Each type's own key is then offered for a misspelling.
  const bool untyped = path.type == PathType::kStill && !fields.peek("type");
  const auto own_key = [&](PathType type, std::string_view key) {
    if (path.type == type) return fields.find_required(key);
    return untyped ? fields.find(key) : std::nullopt;
  };
  if (const auto keyframes = own_key(PathType::kKeyframes, "keyframes")) {
    path.keyframes = read_each(*keyframes, read_keyframe);
  }
  if (const auto arrival = own_key(PathType::kParabola, "arrival")) path.arrival = read_keyframe(*arrival);
  if (const auto target = own_key(PathType::kSpring, "target")) path.target = read_spring_target(*target);
  if (path.type == PathType::kKeyframes) {
    fields.read("smooth", path.smooth);
    fields.read("loop", path.loop);
  }
  if (path.type == PathType::kParabola) fields.read("acceleration", path.acceleration);
  if (path.type == PathType::kSpring) fields.read("frequency", path.frequency);
  if (const auto sines = fields.find("sines")) path.sines = read_each(*sines, read_sine);
  fields.finish();
  return path;
}

TimedBlast read_blast(const Node& node) {
  TimedBlast timed;
  Blast& blast = timed.blast;
  Fields fields(node);
  fields.read("time", timed.time);
  fields.read("position", blast.position);
  fields.require("radius", blast.radius);
  fields.read("impulse", blast.impulse);
  fields.read("speed", blast.speed);
  fields.read("fades", blast.fades);
  fields.read("mask", blast.mask);
  fields.finish();
  if (!fields.peek("impulse") && !fields.peek("speed")) node.fail(R"(give an "impulse", a "speed" or both)");
  return timed;
}

Sensor read_sensor(const Node& node, Tables& tables) {
  Sensor sensor;
  Fields fields(node);
  fields.read("name", sensor.name);
  if (const auto shape = fields.find_required("shape")) sensor.shape = tables.shapes.resolve(*shape);
  fields.read("position", sensor.position);
  fields.read("orientation", sensor.orientation);
  fields.read("scale", sensor.scale);
  fields.read("mask", sensor.mask);
  fields.read("sees_static", sensor.sees_static);
  fields.read("reports_stays", sensor.reports_stays);
  fields.finish();
  return sensor;
}

std::optional<ContactFilter> read_contact_events(const Node& node) {
  if (node.is<bool>()) {
    bool wanted = false;
    node.get(wanted);
    return wanted ? std::optional(ContactFilter{}) : std::nullopt;
  }
  if (!node.is<Json::Object>()) node.fail_expecting(R"(true, false, or an object with "mask" and "min_impulse")");
  ContactFilter filter;
  Fields fields(node);
  fields.read("mask", filter.mask);
  fields.read("min_impulse", filter.min_impulse);
  fields.finish();
  return filter;
}

}  // namespace scree::scene_file

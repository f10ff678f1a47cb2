#include "host/sim/editing/path_editor.h"

#include "host/model/names.h"
#include "host/scene/validation/validate_drive.h"

namespace scree {

void PathEditor::check(const BodyTarget& target, std::size_t index) {
  kinematic(target.body);
  stock_.check("targets", index, [&](const model::Checker& at) { model::check_pose(at, target.pose); });
}

// A path that stands still at the target.
void PathEditor::set_target(const BodyTarget& target) {
  Drivable& engine = bodies_.engine();
  const Departure there{target.body, engine.steps_done(), stock_.shapes()[kinematic(target.body).shape].centre,
                        model::to_glm(target.pose.position), model::unit(target.pose.orientation)};
  engine.paths().set(stage_path({}, there, stock_.settings()));
}

void PathEditor::set_path(std::uint32_t id, const Path& path) {
  const ModelShape& shape = stock_.shapes()[kinematic(id).shape];
  stock_.check("path", [&](const model::Checker& at) { model::check_body_path(at, path); });
  bodies_.engine().give_up_phases();
  bool asleep = false;
  const Departure from = Departure::of(bodies_.read(id, asleep), id, bodies_.engine().steps_done(), shape);
  bodies_.engine().paths().set(stage_path(path, from, stock_.settings()));
  if (path.type != PathType::kKeyframes) return;
  const Keyframe& first = path.keyframes.front();
  if (first.time == 0 && (first.position || first.orientation)) bodies_.set_pose(id, pose_at(id, 0));
}

void PathEditor::set_spring_target(std::uint32_t id, const SpringTarget& target) {
  if (!path_of(id).spring) throw InputError(bodies_.describe(id) + " has a path that is not a spring");
  stock_.check("target", [&](const model::Checker& at) { model::check_spring_target(at, "", target); });
  Drivable& engine = bodies_.engine();
  engine.paths().move_target(id, target, engine.steps_done(), stock_.settings().dt);
}

Pose PathEditor::pose_at(std::uint32_t id, double time) {
  const StagedPath& path = path_of(id);
  stock_.check("path_pose", [&](const model::Checker& at) { at.check("time", time, model::kTime); });
  const double dt = stock_.settings().dt;
  const auto [position, orientation] = path.pose_at(ticks_in(time, dt), dt);
  return {{position.x, position.y, position.z}, {orientation.x, orientation.y, orientation.z, orientation.w}};
}

const BodyEditor::Entry& PathEditor::kinematic(std::uint32_t id) {
  const BodyEditor::Entry& body = bodies_.entry(id);
  if (body.type == BodyType::kKinematic) return body;
  throw InputError(fmt::format("{} is {}, and only a kinematic body follows a path or a target", bodies_.describe(id),
                               model::name_in(model::kBodyTypes, body.type)));
}

const StagedPath& PathEditor::path_of(std::uint32_t id) {
  kinematic(id);
  const StagedPath* path = bodies_.engine().paths().find(id);
  if (path == nullptr) throw InputError(bodies_.describe(id) + " has no path");
  return *path;
}

}  // namespace scree

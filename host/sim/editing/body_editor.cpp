#include "host/sim/editing/body_editor.h"

#include <unordered_set>

#include "host/scene/validation/validate_drive.h"

namespace scree {
Drivable& BodyEditor::engine() const {
  Drivable* drivable = engine_.drivable();
  if (drivable != nullptr) return *drivable;
  throw InputError("the reference back end does not cover driving bodies, sensors or phases; use cpu or cuda");
}

BodyEditor::Entry& BodyEditor::entry(std::uint32_t id) {
  if (Entry* found = directory_.find(engine(), id)) return *found;
  const bool emits = !engine_.flows().emitted.empty();
  throw InputError(fmt::format("{} has been removed{}", describe(id), emits ? ", or is yet to be emitted" : ""));
}

ModelBody BodyEditor::read(std::uint32_t id, bool& asleep) {
  entry(id);
  blasts_.empty() ? send_changes() : flush();
  return engine().read_body(id, asleep);
}

void BodyEditor::add(const std::vector<ModelBody>& bodies, std::uint32_t first_id, const Fit& fit) {
  if (!blasts_.empty()) flush();
  if (arrivals_.empty()) first_arrival_ = first_id;
  wider_.emplace(wider_.value_or(engine().fit())).include(fit);
  arrivals_.insert(arrivals_.end(), bodies.begin(), bodies.end());
  for (const ModelBody& body : bodies) directory_.add({first_id++, body.shape, body.type});
  // Each such change rounds the warm starts, so when it is made must not depend on reads.
  if (fit.substeps > engine().fit().substeps) flush();
}

void BodyEditor::remove(std::uint32_t id) {
  queue({.id = id, .kind = kernels::EditKind::kRemove});
  Entry& body = entry(id);
  removes_a_plane_ = removes_a_plane_ || stock_.shapes()[body.shape].type == ShapeType::kPlane;
  directory_.remove(body);
}

void BodyEditor::set_type(std::uint32_t id, BodyType type) {
  queue({.id = id,
         .kind = type == BodyType::kDynamic ? kernels::EditKind::kMakeDynamic : kernels::EditKind::kMakeKinematic});
  entry(id).type = type;
}

void BodyEditor::check(const BodyTarget& placed) {
  entry(placed.body);
  model::check_argument(
      stock_.scene(), [&] { return describe(placed.body) + ": pose"; },
      [&](const model::Checker& at) { model::check_pose(at, placed.pose); });
}

void BodyEditor::set_pose(std::uint32_t id, const Pose& pose) {
  queue({model::to_glm(pose.position), id, stock_.shapes()[entry(id).shape].centre, kernels::EditKind::kPose,
         to_float4(model::unit(pose.orientation))});
  jumped_.push_back(id);
}

void BodyEditor::check(const BodyVelocity& moving) {
  const auto& [id, velocity, angular_velocity] = moving;
  const Body body{.type = entry(id).type, .velocity = velocity, .angular_velocity = angular_velocity};
  model::check_argument(
      stock_.scene(), [&] { return describe(moving.body); },
      [&](const model::Checker& at) { model::check_body(at, body); });
}

void BodyEditor::set_velocity(const BodyVelocity& moving) {
  const auto& [id, velocity, angular_velocity] = moving;
  if (entry(id).type == BodyType::kStatic) return;
  queue({model::to_glm(velocity), id, model::to_glm(angular_velocity), kernels::EditKind::kVelocity});
}

void BodyEditor::check(const Load& load, std::size_t index) {
  entry(load.body);
  stock_.check("loads", index, [&](const model::Checker& at) { model::check_load(at, load); });
}

void BodyEditor::push(const Load& load, kernels::EditKind kind) {
  // The zeros of an array for all bodies must wake none.
  if (load.linear == Vec3{} && load.angular == Vec3{}) return;
  queue({model::to_glm(load.linear), load.body, model::to_glm(load.angular), kind,
         load.point ? to_float4(model::to_glm(*load.point), 1) : kernels::Float4{}});
}

void BodyEditor::blast(const kernels::Shock& shock) { blasts_.push_back(shock); }

void BodyEditor::queue(const kernels::BodyEdit& edit) {
  if (!blasts_.empty()) flush();
  edits_.push_back(edit);
}

void BodyEditor::flush() {
  send_changes();
  wake_neighbours();
  if (!blasts_.empty()) engine().blast(blasts_);
  blasts_.clear();
}

// It passes over the contacts of all sleepers, so the read of one body leaves it for later.
void BodyEditor::wake_neighbours() {
  if (may_wake_neighbours_) engine().wake_neighbours();
  may_wake_neighbours_ = false;
}

void BodyEditor::send_changes() {
  if (wider_) {
    wake_neighbours();
    engine().admit(arrivals_, first_arrival_, wider_.value());
  }
  arrivals_ = std::vector<ModelBody>();
  wider_.reset();
  if (edits_.empty()) return;
  if (!std::ranges::is_sorted(edits_, {}, &kernels::BodyEdit::id)) {
    std::ranges::stable_sort(edits_, {}, &kernels::BodyEdit::id);
  }
  engine().edit(edits_, removes_a_plane_);
  for (const kernels::BodyEdit& edit : edits_) may_wake_neighbours_ |= edit.kind >= kernels::EditKind::kPose;
  edits_.clear();
  removes_a_plane_ = false;
}

}  // namespace scree

#include "host/sim/editing/joint_editor.h"

#include <algorithm>

namespace scree {

const ModelJoint* JointEditor::find(std::uint32_t id) const {
  if (const auto arrival = arrivals_.find(id); arrival != arrivals_.end()) return &arrival->second;
  const std::size_t place = place_of(id);
  return place < joints_.size() && joints_[place].id == id && !removed_[place] ? &joints_[place] : nullptr;
}

void JointEditor::add(const ModelJoint& joint) {
  arrivals_.emplace(joint.id, joint);
  edits_.restructured = true;
  note_bodies(joint.given, edits_.renewed);
}

void JointEditor::remove(std::uint32_t id) {
  note_bodies(find(id)->given, edits_.renewed);
  if (arrivals_.erase(id) == 0) removed_[place_of(id)] = true;
  edits_.restructured = true;
}

void JointEditor::set(std::uint32_t id, const JointSettings& settings) {
  const auto arrival = arrivals_.find(id);
  const std::size_t place = place_of(id);
  ModelJoint& made = arrival != arrivals_.end() ? arrival->second : joints_[place];
  Joint& joint = made.given;
  const bool collisions_change = settings.collide != joint.settings.collide;
  const bool was_elaborate = made.is_elaborate();
  joint.settings = settings;
  edits_.restructured = edits_.restructured || collisions_change || made.is_elaborate() != was_elaborate;
  edits_.tuned.push_back(place);
  note_bodies(joint, collisions_change ? edits_.renewed : edits_.woken);
}

void JointEditor::retype(std::uint32_t body, bool dynamic) {
  if (size() > 0) retyped_[body] = dynamic;
}

// Which bodies joints move decides how they are batched.
void JointEditor::follow_types() {
  if (retyped_.empty()) return;
  const auto follow = [this](std::uint32_t body, JointSide& side) {
    const auto found = retyped_.find(body);
    if (found == retyped_.end() || found->second == side.dynamic) return;
    side.dynamic = found->second;
    edits_.restructured = true;
  };
  for (ModelJoint& joint : joints_) {
    follow(joint.given.a, joint.a);
    if (joint.given.b) follow(*joint.given.b, joint.b);
  }
  retyped_.clear();
}

const std::vector<ModelJoint>& JointEditor::flush(Engine& engine) {
  if (edits_.restructured) {
    std::vector<ModelJoint> kept;
    for (std::size_t i = 0; i < removed_.size(); ++i) {
      if (!removed_[i]) kept.push_back(joints_[i]);
    }
    const auto old = std::ssize(kept);
    for (const auto& [id, joint] : arrivals_) kept.push_back(joint);
    std::ranges::inplace_merge(kept, kept.begin() + old, {}, &ModelJoint::id);
    joints_ = std::move(kept);
    removed_.assign(joints_.size(), false);
    arrivals_.clear();
  }
  follow_types();
  if (edits_.restructured || !edits_.tuned.empty()) engine.update_joints(joints_, edits_);
  edits_ = {};
  return joints_;
}

std::size_t JointEditor::place_of(std::uint32_t id) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(joints_, id, {}, &ModelJoint::id) - joints_.begin());
}

void JointEditor::note_bodies(const Joint& joint, std::vector<std::uint32_t>& ids) {
  ids.push_back(joint.a);
  if (joint.b) ids.push_back(*joint.b);
}

}  // namespace scree

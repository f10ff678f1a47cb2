#include "host/sim/editing/joint_editor.h"

#include <algorithm>

#include "host/scene/validation/validate_joints.h"

namespace scree {

std::vector<JointState> breaks_among(std::vector<JointState> joints, std::uint64_t after_step) {
  std::erase_if(joints, [&](const JointState& joint) {
    return joint.status != JointStatus::kBroken || joint.ended_at <= after_step;
  });
  std::ranges::stable_sort(joints, {}, &JointState::ended_at);
  return joints;
}

JointEditor::JointEditor(JointTable table, ContactModel contact_model)
    : table_(std::move(table)), removed_(table_.joints.size()), context_{.settings = {.contact_model = contact_model}} {
  for (const ModelJoint& joint : table_.joints) {
    if (!joint.given.name.empty()) ids_by_name_.emplace(joint.given.name, joint.id);
  }
}

void JointEditor::check() const {
  for (std::size_t i = 0; i < table_.joints.size(); ++i) {
    const ModelJoint& joint = table_.joints[i];
    const model::Checker at{context_, {model::Part::kJoint, joint.id}};
    if (joint.id >= (i + 1 < table_.joints.size() ? table_.joints[i + 1].id : table_.next_id))
      at.fail("id", "the ids must rise");
    model::check_joint(at, joint.given);
    at.check("length", joint.first_length, model::kSpeed);
    for (const JointSide& side : {joint.a, joint.b}) {
      at.check("anchor", side.anchor, model::kDirection);
      at.check_orientation("frame", side.frame);
    }
  }
}

std::uint32_t JointEditor::add(const Joint& joint, const Engine& engine) {
  const model::Checker at{context_, {model::Part::kJoint, table_.next_id}};
  if (table_.joints.size() >= kMaxJoints || table_.next_id == model::kMaxIds) {
    at.fail("", fmt::format("the limit is {} joints at once, and {} in all", kMaxJoints, model::kMaxIds));
  }
  model::check_joint(at, joint);
  if (const auto namesake = find(joint.name)) {
    at.fail("name",
            fmt::format("{} is already the name of joint {}; choose another", model::in_quotes(joint.name), *namesake));
  }
  const std::optional<BodyNow> a = engine.body_now(joint.a);
  const std::optional<BodyNow> b = joint.b ? engine.body_now(*joint.b) : BodyNow{};
  const auto type_in = [](const std::optional<BodyNow>& body) {
    return body ? std::optional(body->type) : std::nullopt;
  };
  model::check_joined_bodies(at, joint, type_in(a), type_in(b));
  table_.joints.push_back(make_joint(table_.next_id, joint, a.value_or(BodyNow{}).pose, b.value_or(BodyNow{}).pose));
  removed_.push_back(false);
  if (!joint.name.empty()) ids_by_name_.emplace(joint.name, table_.next_id);
  edits_.restructured = true;
  note_bodies(joint, edits_.renewed);
  return table_.next_id++;
}

void JointEditor::remove(std::uint32_t id) {
  const std::size_t place = place_of(id);
  removed_[place] = true;
  ids_by_name_.erase(table_.joints[place].given.name);
  edits_.restructured = true;
  note_bodies(table_.joints[place].given, edits_.renewed);
}

void JointEditor::check(std::uint32_t id, const JointSettings& settings) const {
  Joint changed = given(id);
  changed.settings = settings;
  model::check_joint({context_, {model::Part::kJoint, id}}, changed);
}

void JointEditor::set(std::uint32_t id, const JointSettings& settings) {
  check(id, settings);
  const std::size_t place = place_of(id);
  Joint& joint = table_.joints[place].given;
  const bool collisions_change = settings.collide != joint.settings.collide;
  edits_.restructured = edits_.restructured || collisions_change;
  edits_.tuned.push_back(place);
  note_bodies(joint, collisions_change ? edits_.renewed : edits_.woken);
  joint.settings = settings;
}

void JointEditor::retype(std::uint32_t body, bool dynamic) {
  if (!table_.joints.empty()) retyped_[body] = dynamic;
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
  for (ModelJoint& joint : table_.joints) {
    follow(joint.given.a, joint.a);
    if (joint.given.b) follow(*joint.given.b, joint.b);
  }
  retyped_.clear();
}

std::optional<std::uint32_t> JointEditor::find(std::string_view name) const {
  const auto found = ids_by_name_.find(std::string(name));
  return found != ids_by_name_.end() ? std::optional(found->second) : std::nullopt;
}

const JointTable& JointEditor::flush(Engine& engine) {
  follow_types();
  if (!edits_.restructured && edits_.tuned.empty()) return table_;
  if (edits_.restructured) {
    std::vector<ModelJoint> kept;
    for (std::size_t i = 0; i < removed_.size(); ++i) {
      if (!removed_[i]) kept.push_back(table_.joints[i]);
    }
    table_.joints = std::move(kept);
    removed_.assign(table_.joints.size(), false);
  }
  engine.update_joints(table_.joints, edits_);
  edits_ = {};
  return table_;
}

std::size_t JointEditor::place_of(std::uint32_t id) const {
  const auto found = std::ranges::lower_bound(table_.joints, id, {}, &ModelJoint::id);
  const auto place = static_cast<std::size_t>(found - table_.joints.begin());
  if (found != table_.joints.end() && found->id == id && !removed_[place]) return place;
  throw InputError(id < table_.next_id ? fmt::format("joint {} has been removed", id)
                                       : fmt::format("there is no joint {}", id));
}

void JointEditor::note_bodies(const Joint& joint, std::vector<std::uint32_t>& ids) {
  ids.push_back(joint.a);
  if (joint.b) ids.push_back(*joint.b);
}

}  // namespace scree

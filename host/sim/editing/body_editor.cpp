#include "host/sim/editing/body_editor.h"

#include <unordered_set>

#include "host/model/names.h"
#include "host/scene/validation/validate_drive.h"
#include "host/sim/engine/blast_schedule.h"
#include "host/sim/failure_text.h"

namespace scree {
namespace {

// Of a Body, what a BodyRange holds.
template <class AnyBody>
auto shared_fields(AnyBody& body) {
  return std::tie(body.name, body.type, body.material, body.mass, body.inertia, body.linear_damping,
                  body.angular_damping, body.group, body.mask, body.lock_position, body.lock_rotation,
                  body.surface_velocity);
}

}  // namespace

BodyEditor::BodyEditor(Engine& engine, Stock& stock, const Model& model)
    : engine_(engine), stock_(stock), next_id_(model.id_count()) {
  for (std::uint32_t id = 0; id < model.names.size(); ++id) note_name(id, model.names[id]);
}

void BodyEditor::restore(const std::vector<BodyRange>& added) {
  for (const BodyRange& range : added) {
    stock_.check("bodies", next_id_, [&](const model::Checker& at) { model::check_body(at, range.body); });
    note_name(next_id_, range.body.name);
    next_id_ += static_cast<std::uint32_t>(range.count);
  }
  added_ = added;
}

Drivable& BodyEditor::engine() const {
  Drivable* drivable = engine_.drivable();
  if (drivable != nullptr) return *drivable;
  throw InputError("the reference back end does not cover driving bodies, sensors or phases; use cpu or cuda");
}

BodyEditor::Entry& BodyEditor::entry(std::uint32_t id) {
  if (Entry* found = directory_.find(engine(), id)) return *found;
  if (id >= next_id_) throw InputError(fmt::format("there is no body {}", id));
  const bool emits = !engine_.flows().emitted.empty();
  throw InputError(fmt::format("{} has been removed{}", describe(id), emits ? ", or is yet to be emitted" : ""));
}

ModelBody BodyEditor::read(std::uint32_t id, bool& asleep) {
  entry(id);
  send_changes();
  return engine().read_body(id, asleep);
}

std::optional<std::uint32_t> BodyEditor::find(std::string_view name) {
  if (ids_by_name_.empty()) {
    for (const auto& [id, own] : names_) ids_by_name_[own] = id;
  }
  const auto found = ids_by_name_.find(name);
  return found != ids_by_name_.end() && has(found->second) ? std::optional(found->second) : std::nullopt;
}

std::string BodyEditor::describe(std::uint32_t id) const {
  if (description_) return description_(id);
  return describe_body(id, names_.contains(id) ? names_.at(id) : "");
}

std::uint32_t BodyEditor::add(std::span<const Body> bodies) {
  if (directory_.count(engine()) + bodies.size() > kMaxBodies || bodies.size() > model::kMaxIds - next_id_) {
    throw InputError(fmt::format("the limit is {} bodies at once, and {} in all", kMaxBodies, model::kMaxIds));
  }
  if (bodies.empty()) return next_id_;
  std::vector<ModelBody> made;
  made.reserve(bodies.size());
  for (const Body& body : bodies) made.push_back(stock_.make_body(body, made.size()));
  check_names(bodies);
  widen_for(made);
  arrivals_.insert(arrivals_.end(), made.begin(), made.end());
  for (const Body& body : bodies) note_added(body);
  flush_if_settings_change();
  return next_id_ - static_cast<std::uint32_t>(bodies.size());
}

void BodyEditor::remove(std::span<const std::uint32_t> ids) {
  std::vector<std::uint32_t> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  for (const std::uint32_t id : ids) entry(id);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw InputError(describe(*twice) + " is listed twice");
  }
  for (const std::uint32_t id : sorted) {
    Entry& body = entry(id);
    edits_.push_back({.id = id, .kind = kernels::EditKind::kRemove});
    removes_a_plane_ = removes_a_plane_ || stock_.shapes()[body.shape].type == ShapeType::kPlane;
    directory_.remove(body);
  }
}

bool BodyEditor::set_type(std::uint32_t id, BodyType type) {
  const Entry old = entry(id);
  if (type == old.type) return false;
  const auto may_switch = [](BodyType which) { return which == BodyType::kDynamic || which == BodyType::kKinematic; };
  if (!may_switch(old.type) || !may_switch(type)) {
    throw InputError(fmt::format("{} is {}, and a type can change only between dynamic and kinematic", describe(id),
                                 model::name_in(model::kBodyTypes, old.type)));
  }
  const bool dynamic = type == BodyType::kDynamic;
  stock_.check(describe(id), [&](const model::Checker& at) {
    model::check_suits_contact_model(at, "", dynamic, at.scene.shapes[old.shape]);
  });
  if (dynamic) {
    bool asleep = false;
    ModelBody body = read(id, asleep);
    if (body.mass == 0) {
      throw InputError(describe(id) + " cannot be dynamic: its shape has no volume, or its mass is out of range");
    }
    body.type = type;
    widen_for({body});
    flush_if_settings_change();
  }
  edits_.push_back({.id = id, .kind = dynamic ? kernels::EditKind::kMakeDynamic : kernels::EditKind::kMakeKinematic});
  entry(id).type = type;
  return true;
}

void BodyEditor::check(const BodyTarget& placed) {
  entry(placed.body);
  model::check_argument(
      stock_.scene(), [&] { return describe(placed.body) + ": pose"; },
      [&](const model::Checker& at) { model::check_pose(at, placed.pose); });
}

void BodyEditor::set_pose(std::uint32_t id, const Pose& pose) {
  edits_.push_back({model::to_glm(pose.position), id, stock_.shapes()[entry(id).shape].centre, kernels::EditKind::kPose,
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
  edits_.push_back({model::to_glm(velocity), id, model::to_glm(angular_velocity), kernels::EditKind::kVelocity});
}

void BodyEditor::apply(std::span<const Load> loads, kernels::EditKind kind) {
  for (std::size_t i = 0; i < loads.size(); ++i) check(loads[i], i);
  for (const Load& load : loads) push(load, kind);
}

void BodyEditor::check(const Load& load, std::size_t index) {
  entry(load.body);
  stock_.check("loads", index, [&](const model::Checker& at) { model::check_load(at, load); });
}

void BodyEditor::push(const Load& load, kernels::EditKind kind) {
  // The zeros of an array for all bodies must wake none.
  if (load.linear == Vec3{} && load.angular == Vec3{}) return;
  edits_.push_back({model::to_glm(load.linear), load.body, model::to_glm(load.angular), kind,
                    load.point ? to_float4(model::to_glm(*load.point), 1) : kernels::Float4{}});
}

void BodyEditor::blast(const Blast& blast) {
  stock_.check("blast", [&](const model::Checker& at) { model::check_blast(at, blast); });
  flush();
  engine().blast({make_shock(blast, 0)});
}

void BodyEditor::flush() {
  send_changes();
  wake_neighbours();
}

// It passes over the contacts of all sleepers, so the read of one body leaves it for later.
void BodyEditor::wake_neighbours() {
  if (may_wake_neighbours_) engine().wake_neighbours();
  may_wake_neighbours_ = false;
}

void BodyEditor::send_changes() {
  if (wider_) {
    wake_neighbours();
    engine().admit(arrivals_, *wider_);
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

void BodyEditor::widen_for(std::vector<ModelBody> bodies) {
  Fit fit = wider_.value_or(engine().fit());
  fit.include(stock_.fit_of(std::move(bodies), fit.pile, engine().surfaces()));
  wider_ = fit;
}

// Each such change rounds the warm starts, or bears on the next, so when it is made must not depend on reads.
void BodyEditor::flush_if_settings_change() {
  const bool has_penalty = stock_.settings().contact_model != ContactModel::kImpulse;
  if (has_penalty || (wider_ && wider_->substeps > engine().fit().substeps)) flush();
}

void BodyEditor::check_names(std::span<const Body> bodies) {
  std::unordered_set<std::string_view> seen;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const std::string& name = bodies[i].name;
    if (name.empty() || (!find(name) && seen.insert(name).second)) continue;
    throw InputError(
        fmt::format("bodies[{}].name: {} is already the name of a body; choose another", i, model::in_quotes(name)));
  }
}

void BodyEditor::note_added(const Body& body) {
  if (added_.empty() || shared_fields(std::as_const(added_.back().body)) != shared_fields(body)) {
    shared_fields(added_.emplace_back(BodyRange{.first_id = next_id_}).body) = shared_fields(body);
  }
  ++added_.back().count;
  note_name(next_id_, body.name);
  directory_.add({next_id_++, body.shape, body.type});
}

void BodyEditor::note_name(std::uint32_t id, const std::string& name) {
  if (name.empty()) return;
  const std::string& kept = names_[id] = name;
  if (!ids_by_name_.empty()) ids_by_name_[kept] = id;
}

}  // namespace scree

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "host/model/vectors.h"
#include "host/scene/validation/validate_joints.h"
#include "host/sim/pack.h"

namespace scree {

namespace {

using kernels::Index;

void require_saved(bool holds, std::string_view what) {
  if (!holds) throw InputError(fmt::format("is damaged: {} do not fit its scene", what));
}

bool is_ground(const ModelShape& shape) { return shape.type == ShapeType::kPlane || shape.type == ShapeType::kMesh; }

// A fresh world has only the bodies of the scene itself, each in the row of its id.
void check_saved_body(const SavedState& state, std::size_t body, const SavedState& fresh, const Source& source,
                      std::uint64_t ids) {
  const Index id = state.bodies.id[body];
  const kernels::BodyTraits& traits = state.bodies.traits[body];
  require_saved(traits.shape < source.stock.scene().shapes.size(), "its bodies' shapes");
  const ModelShape& shape = source.stock.shapes()[traits.shape];
  const bool ground = is_ground(shape) && !(shape.twin != kNoTwin && state.bodies.inverse_mass[body].w > 0);
  const bool waits = traits.has(kernels::kWaiting | kernels::kOnTrial);
  require_saved(!ground || !traits.has(kernels::kYielding), "its bodies' shapes and types");
  if (id < fresh.bodies.id.size()) {
    require_saved(traits.shape == fresh.bodies.traits[id].shape && !waits, "its bodies' shapes and types");
  } else if (id < source.id_counts[kOfBody]) {
    const auto emitter =
        std::ranges::partition_point(source.emitters, [id](const auto& e) { return e.first_id + e.count <= id; });
    require_saved(id - emitter->first_id < state.prepared[emitter - source.emitters.begin()] && !ground,
                  "its emitted bodies");
  } else {
    require_saved(id < ids && !waits, "its added bodies");
  }
  require_saved(body == 0 || state.bodies.id[body - 1] < id, "its bodies' ids");
  require_saved(state.bodies.position[body].w > 0, "its bodies' scales");
  const std::vector<Index>& islands = state.bodies.island;
  require_saved(!traits.has(kernels::kAsleep) || (!islands.empty() && islands[body] < islands.size()), "its islands");
}

void check_saved_contacts(const StagedContacts& staged, std::size_t bodies, bool any_effects) {
  for (std::size_t i = 0; i < staged.contacts.size(); ++i) {
    const kernels::CachedContact& contact = staged.contacts[i];
    require_saved(contact.key.a < bodies && contact.key.b < bodies && contact.key.a != contact.key.b &&
                      (i == 0 || !(contact.key < staged.contacts[i - 1].key)) &&
                      contact.points.count() <= kernels::kMaxPoints &&
                      contact.points.first() + kernels::records_in_bin(contact.points.count(), any_effects) <=
                          staged.points.size(),
                  "its contacts");
  }
}

void check_saved_joints(const SavedState& state, const Scene& context) {
  const JointTable& table = state.joint_table;
  for (std::size_t i = 0; i < table.joints.size(); ++i) {
    const ModelJoint& joint = table.joints[i];
    const model::Checker at{context, {model::Part::kJoint, joint.id}};
    if (joint.id >= (i + 1 < table.joints.size() ? table.joints[i + 1].id : table.next_id))
      at.fail("id", "the ids must rise");
    model::check_joint(at, joint.given);
    at.check("length", joint.first_length, model::kVelocity);
    for (const JointSide& side : {joint.a, joint.b}) {
      at.check("anchor", side.anchor, model::kDirection);
      at.check_orientation("frame", side.frame);
    }
  }
  const std::vector<kernels::JointRecord>& records = state.joint_memory.records;
  require_saved(
      records.size() == table.joints.size() &&
          std::ranges::all_of(records, [](const auto& record) { return record.condition <= kernels::kOrphaned; }),
      "its joints");
}

}  // namespace

void PackedWorld::check_additions(const SavedState& state) const {
  std::uint64_t ids = source->id_counts[kOfBody];
  for (const BodyRange& range : state.added) {
    require_saved(range.first_id == ids && range.count <= model::kMaxIds - ids, "its added bodies");
    source->stock.check("bodies", ids, [&](const model::Checker& at) { model::check_body(at, range.body); });
    ids += range.count;
  }
  const Fit saved = state.fit.value_or(Fit{});
  require_saved(saved.substeps <= (source->stock.settings().contact_model == ContactModel::kImpulse
                                       ? model::kMaxSubsteps
                                       : model::kMaxPenaltySubsteps) &&
                    saved.least_width > 0 && saved.least_radius > 0,
                "its settings");
  check_saved_joints(state, source->stock.scene());
  const std::vector<NumberedSensor>& sensors = state.watches.sensors;
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    if (i == kMaxSensors || sensors[i].id >= (i + 1 < sensors.size() ? sensors[i + 1].id : state.watches.next_id))
      throw InputError("is damaged: its sensors are too many, or their ids do not rise");
    check(sensors[i].given, sensors[i].id);
  }
  check(state.watches.contacts);
  require_saved(state.joint_table.next_id >= id_count(kOfJoint) && state.watches.next_id >= id_count(kOfSensor),
                "its joints and sensors");
  source->stock.check("state", [&](const model::Checker& at) {
    at.check("spare_time", state.spare_time, {-1, 1e13, " s"});
  });
}

bool PackedWorld::steps_alike(const SavedState& state) const {
  std::vector<ModelBody> finishes;
  finishes.reserve(state.added.size());
  for (const BodyRange& range : state.added) finishes.push_back(finish_of(range.body));
  const auto filter_of = [](const Watches& watches) {
    const ContactFilter filter = watches.contacts.value_or(ContactFilter{.mask = 0});
    return std::pair(filter.mask, filter.min_impulse);
  };
  return pack->drivable().steps_alike_with(finishes, state.fit.value_or(fit)) &&
         filter_of(state.watches) == filter_of(pack->drivable().sensors().watches());
}

void PackedWorld::adopt(const SavedState& state) {
  added = state.added;
  for (const BodyRange& range : added) {
    pack->ids[kOfBody].add(place, range.count);
    added_materials_.insert(range.body.material.value_or(size_of(tables->materials) - 1));
    note_name(kOfBody, range.body.name, static_cast<std::uint32_t>(range.first_id));
    pack->drivable().surface_of(finish_of(range.body));
  }
  pack->ids[kOfJoint].add(place, state.joint_table.next_id - id_count(kOfJoint));
  pack->ids[kOfSensor].add(place, state.watches.next_id - id_count(kOfSensor));
  for (const ModelJoint& joint : state.joint_table.joints) {
    if (joint.id >= source->id_counts[kOfJoint]) note_name(kOfJoint, joint.given.name, joint.id);
  }
  for (const NumberedSensor& sensor : state.watches.sensors) {
    if (sensor.id >= source->id_counts[kOfSensor]) note_name(kOfSensor, sensor.given.name, sensor.id);
  }
  Fit wider = fit;
  wider.include(state.fit.value_or(Fit{}));
  refit(wider);
  is_retuned_ = true;
}

void PackedWorld::check_rows(const SavedState& state, const SavedState& fresh, const StagedBodies& blank,
                             bool any_effects) const {
  const std::size_t bodies = state.bodies.id.size();
  const auto require_rows = [&](const auto& saved, const auto& made) {
    const void* column = &saved;
    bool present = !made.empty();
    if (column == &state.bodies.load) present = !saved.empty();
    if (column == &state.bodies.due) present = !source->emitters.empty();
    require_saved(saved.size() == (present ? bodies : 0), "the lengths of its arrays");
  };
  kernels::each_body_array(require_rows, state.bodies, blank);
  require_saved(state.prepared.size() == source->emitters.size() &&
                    state.flow_counts.size() == fresh.flow_counts.size() &&
                    state.flow_masses.size() == fresh.flow_counts.size(),
                "its emitters and sinks");
  for (std::size_t i = 0; i < state.prepared.size(); ++i)
    require_saved(state.flow_counts[i] <= state.prepared[i] && state.prepared[i] <= source->emitters[i].count,
                  "its emitters");
  for (std::size_t body = 0; body < bodies; ++body) check_saved_body(state, body, fresh, *source, id_count(kOfBody));
  require_saved(is_sound(state.liquid, source->liquids), "its liquid's particles");
  require_saved(is_sound(state.soft, fresh.soft), "its cloths and soft bodies");
  require_saved(!blank.island.empty() || !(state.islands_disturbed || state.new_sleepers), "its islands");
  if (state.cell && fresh.cell) {
    for (int axis = 0; axis < 3; ++axis) {
      const double size = state.cell->size[axis];
      require_saved((fresh.cell->size[axis] > 0 ? model::kSize.holds(size) : size == 0) &&
                        std::abs(state.cell->shift) <= state.cell->size.x,
                    "its cell's sizes");
    }
  }
  const auto out_of_order = [](const kernels::OverlapPair& x, const kernels::OverlapPair& y) {
    return !(x.key < y.key);
  };
  require_saved(std::ranges::adjacent_find(state.overlap_pairs, out_of_order) == state.overlap_pairs.end(),
                "its touches");
  check_saved_contacts(state.last_step, bodies, any_effects);
  check_saved_contacts(state.dormant, bodies, any_effects);
}

void PackedWorld::check(const Remains& kept) const {
  const State& state = kept.state;
  for (const std::size_t size : {state.shape.size(), state.position.size(), state.orientation.size(),
                                 state.velocity.size(), state.angular_velocity.size(), state.scale.size()})
    require_saved(size == state.size(), "the lengths of its arrays");
  const LiquidState& liquid = state.liquid;
  for (const std::size_t size :
       {liquid.source.size(), liquid.position.size(), liquid.velocity.size(), liquid.pressure.size()})
    require_saved(size == liquid.size(), "the lengths of its arrays");
  require_saved(std::ranges::all_of(liquid.source, [&](Index own) { return own < source->liquids.sources.size(); }),
                "its liquids");
  require_saved(state.nodes.size() == source->info.nodes && state.nodes.velocity.size() == source->info.nodes,
                "its nodes");
  require_saved(kept.sensed.size() == id_count(kOfSensor), "its sensors");
}

ModelBody PackedWorld::finish_of(const Body& body) const {
  return {.material = tables->materials[body.material.value_or(size_of(tables->materials) - 1)],
          .group = body.group,
          .mask = body.mask,
          .surface_velocity = model::to_glm(body.surface_velocity)};
}

ModelBody PackedWorld::finish_of(std::uint32_t id) const {
  if (id >= source->id_counts[kOfBody]) return finish_of(range_of(id).body);
  const auto emitter =
      std::ranges::partition_point(source->emitters, [id](const auto& e) { return e.first_id + e.count <= id; });
  return tables->moved(emitter->smallest.front(), place);
}

}  // namespace scree

#include "host/sim/engine/saving.h"

#include <fmt/core.h>

#include "host/model/ranges.h"
#include "host/model/vectors.h"
#include "scree/error.h"

namespace scree {
namespace {

using kernels::Index;

void require_saved(bool holds, std::string_view what) {
  if (!holds) throw InputError(fmt::format("is damaged: {} do not fit its scene", what));
}

Index records_of(const kernels::CachedContact& contact, bool any_effects) {
  return contact.points.count() + (any_effects ? 1 : 0);
}

// Bodies of the scene itself come first in a fresh world, each at the index of its id.
void check_saved_origin(const SavedState& state, std::size_t body, const FreshWorld& fresh) {
  const Index id = state.bodies.id[body];
  const kernels::BodyTraits& traits = state.bodies.traits[body];
  const std::vector<kernels::EmitterGate>& gates = fresh.roster.emitters;
  const std::size_t unemitted = gates.empty() ? fresh.scene_ids : gates.front().first_id;
  const bool waits = traits.has(kernels::kWaiting | kernels::kOnTrial);
  if (id < unemitted) {
    require_saved(traits.shape == fresh.roster.bodies.traits[id].shape && !waits, "its bodies' shapes and types");
  } else if (id < fresh.scene_ids) {
    const auto gate = std::ranges::partition_point(gates, [id](const auto& g) { return g.first_id + g.count <= id; });
    require_saved(
        id - gate->first_id < state.prepared[gate - gates.begin()] && !is_ground(fresh.shapes[traits.shape].kind),
        "its emitted bodies");
  } else if (id < fresh.next_id) {
    require_saved(!waits, "its added bodies");
  } else {
    const bool follows = id == fresh.next_id || (body > 0 && state.bodies.id[body - 1] + 1 == id);
    require_saved(follows && traits.flags == kernels::kWaiting &&
                      (state.bodies.due.empty() || state.bodies.due[body] == UINT64_MAX),
                  "its spare places");
  }
}

void check_saved_body(const SavedState& state, std::size_t body, const FreshWorld& fresh) {
  const Index id = state.bodies.id[body];
  const kernels::BodyTraits& traits = state.bodies.traits[body];
  require_saved(traits.shape < fresh.shapes.size() && traits.surface < fresh.surfaces && traits.world == 0,
                "its bodies' shapes and materials");
  require_saved(!is_ground(fresh.shapes[traits.shape].kind) || !traits.has(kernels::kYielding),
                "its bodies' shapes and types");
  check_saved_origin(state, body, fresh);
  require_saved(body == 0 || state.bodies.id[body - 1] < id, "its bodies' ids");
  require_saved(state.bodies.position[body].w > 0, "its bodies' scales");
  const std::vector<Index>& islands = state.bodies.island;
  require_saved(
      islands.empty() ? !traits.has(kernels::kAsleep) : !traits.has(kernels::kAsleep) || islands[body] < islands.size(),
      "its islands");
}

void check_saved_contacts(const ContactImage& image, std::size_t bodies, bool any_effects) {
  for (std::size_t i = 0; i < image.contacts.size(); ++i) {
    const kernels::CachedContact& contact = image.contacts[i];
    require_saved(contact.key.a < bodies && contact.key.b < bodies && contact.key.a != contact.key.b &&
                      (i == 0 || !(contact.key < image.contacts[i - 1].key)) &&
                      contact.points.count() <= kernels::kMaxPoints &&
                      contact.points.first() + records_of(contact, any_effects) <= image.points.size(),
                  "its contacts");
  }
}

void check_saved_state(const SavedState& state, const FreshWorld& fresh) {
  const std::size_t bodies = state.bodies.id.size();
  const std::vector<kernels::EmitterGate>& gates = fresh.roster.emitters;
  require_saved(state.prepared.size() == gates.size() && state.flow_counts.size() == fresh.flow_counts,
                "its emitters and sinks");
  for (std::size_t i = 0; i < gates.size(); ++i) {
    require_saved(state.flow_counts[i] <= state.prepared[i] && state.prepared[i] <= gates[i].count, "its emitters");
  }
  for (std::size_t body = 0; body < bodies; ++body) check_saved_body(state, body, fresh);
  require_saved(!state.bodies.island.empty() || bodies == 0 || !(state.islands_disturbed || state.new_sleepers),
                "its islands");
  const std::vector<kernels::JointRecord>& records = state.joint_memory.records;
  require_saved(
      records.size() == state.joint_table.joints.size() &&
          std::ranges::all_of(records, [](const auto& record) { return record.condition <= kernels::kOrphaned; }),
      "its joints");
  const auto out_of_order = [](const kernels::Relation& x, const kernels::Relation& y) { return !(x.key < y.key); };
  require_saved(std::ranges::adjacent_find(state.relations, out_of_order) == state.relations.end(), "its touches");
  check_saved_contacts(state.last_step, bodies, fresh.any_effects);
  check_saved_contacts(state.dormant, bodies, fresh.any_effects);
}

// A file without remainders has none.
BodyImage checked_arrays(BodyImage bodies, const BodyImage& spare) {
  const std::size_t count = bodies.id.size();
  if (bodies.remainder.empty()) {
    bodies.remainder.resize(count, glm::vec3(0));
    bodies.origin_remainder.resize(count * spare.origin_remainder.size(), glm::vec3(0));
    bodies.carry.resize(count * spare.carry.size());
  }
  kernels::each_body_array(
      [&](const auto& saved, const auto& made) {
        require_saved(saved.size() == (made.empty() ? 0 : count), "the lengths of its arrays");
      },
      bodies, spare);
  return bodies;
}

}  // namespace

Index restore_surfaces(const SavedState& state, RosterKeeper& keeper) {
  Index next_id = keeper.next_id();
  for (const BodyRange& range : state.added) {
    require_saved(range.first_id == next_id && range.count <= model::kMaxIds - next_id, "its added bodies");
    next_id += static_cast<Index>(range.count);
    keeper.packer().surface_of({.material = range.body.material.value_or(keeper.packer().default_material()),
                                .group = range.body.group,
                                .mask = range.body.mask,
                                .surface_velocity = model::to_glm(range.body.surface_velocity)});
  }
  const Fit fit = state.fit.value_or(Fit{});
  require_saved(fit.substeps <= model::kMaxSubsteps && fit.least_width > 0 && fit.least_radius > 0, "its settings");
  return next_id;
}

RosterImage restored_roster(const SavedState& state, const FreshWorld& fresh) {
  RosterImage roster{checked_arrays(state.bodies, fresh.spare),
                     {},
                     fresh.roster.knots,
                     state.last_step.contacts,
                     state.dormant.contacts,
                     fresh.roster.emitters};
  check_saved_state(state, fresh);
  BodyImage& bodies = roster.bodies;
  for (Index& knot : roster.knots) knot = index_of_id(bodies.id, knot);
  for (Index body = 0; body < bodies.id.size(); ++body) {
    const kernels::BodyTraits& traits = bodies.traits[body];
    if (fresh.shapes[traits.shape].kind == kernels::ShapeKind::kPlane && traits.exists()) roster.planes.push_back(body);
    // A file without a fit holds no masses for its kinematic bodies.
    if (state.fit || !traits.has(kernels::kKinematicBody)) continue;
    const Index made = index_of_id(fresh.roster.bodies.id, bodies.id[body]);
    if (made == kernels::kNoIndex) continue;
    bodies.inverse_mass[body] = fresh.roster.bodies.inverse_mass[made];
    bodies.damping[body] = fresh.roster.bodies.damping[made];
    bodies.traits[body].flags |= fresh.roster.bodies.traits[made].flags & kernels::kOwnAxes;
  }
  for (std::size_t i = 0; i < roster.emitters.size(); ++i) roster.emitters[i].prepared = state.prepared[i];
  return roster;
}

}  // namespace scree

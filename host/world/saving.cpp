#include "host/world/saving.h"

#include <fmt/core.h>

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
void check_saved_body(const SavedState& state, std::size_t body, const FreshWorld& fresh) {
  const Index id = state.bodies.id[body];
  const kernels::BodyTraits& traits = state.bodies.traits[body];
  const std::vector<kernels::EmitterGate>& gates = fresh.roster.emitters;
  const std::size_t unemitted = gates.empty() ? fresh.roster.bodies.id.size() : gates.front().first_id;
  require_saved(traits.shape < fresh.shapes.size() && traits.surface < fresh.surfaces && traits.world == 0,
                "its bodies' shapes and materials");
  if (id < unemitted) {
    const kernels::BodyTraits& made = fresh.roster.bodies.traits[id];
    const Index barred =
        kernels::kWaiting | kernels::kOnTrial |
        (made.has(kernels::kDynamicBody) ? 0U : kernels::kDynamicBody | kernels::kAsleep | kernels::kGone);
    require_saved(traits.shape == made.shape && !traits.has(barred), "its bodies' shapes and types");
  } else {
    const auto gate = std::ranges::partition_point(gates, [id](const auto& g) { return g.first_id + g.count <= id; });
    const kernels::ShapeKind kind = fresh.shapes[traits.shape].kind;
    require_saved(gate != gates.end() && id - gate->first_id < state.prepared[gate - gates.begin()] &&
                      kind != kernels::ShapeKind::kPlane && kind != kernels::ShapeKind::kMesh,
                  "its emitted bodies");
  }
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
  kernels::each_body_array(
      [&](const auto& saved, const auto& made) {
        require_saved(saved.size() == (made.empty() ? 0 : bodies), "the lengths of its arrays");
      },
      state.bodies, fresh.roster.bodies);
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
  check_saved_contacts(state.last_step, bodies, fresh.any_effects);
  check_saved_contacts(state.dormant, bodies, fresh.any_effects);
}

}  // namespace

ContactImage compacted(ContactImage image, bool any_effects) {
  std::vector<kernels::CachedPoint> points;
  points.reserve(image.points.size());
  for (kernels::CachedContact& contact : image.contacts) {
    const auto first = image.points.begin() + contact.points.first();
    contact.points = kernels::PointRange::of(size_of(points), contact.points.count());
    points.insert(points.end(), first, first + records_of(contact, any_effects));
  }
  return {std::move(image.contacts), std::move(points)};
}

RosterImage restored_roster(const SavedState& state, const FreshWorld& fresh) {
  check_saved_state(state, fresh);
  RosterImage roster{state.bodies,           fresh.roster.planes,  fresh.roster.knots, state.last_step.contacts,
                     state.dormant.contacts, fresh.roster.emitters};
  const std::vector<Index>& ids = state.bodies.id;
  for (Index& knot : roster.knots) knot = index_of_id(ids, knot);
  for (Index& plane : roster.planes) {
    plane = index_of_id(ids, plane);
    require_saved(plane != kernels::kNoIndex, "its planes");
  }
  for (std::size_t i = 0; i < roster.emitters.size(); ++i) roster.emitters[i].prepared = state.prepared[i];
  return roster;
}

}  // namespace scree

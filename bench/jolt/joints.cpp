#include "bench/jolt/joints.h"

#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>

#include <numeric>

#include "host/model/vectors.h"

namespace scree::jolt {
namespace {

bool keeps_apart(const Joint& joint) { return joint.b && !joint.settings.collide; }

// For each body, the lowest one that joints which keep their bodies apart lead to.
std::vector<std::uint32_t> groups_of(const Model& model) {
  std::vector<std::uint32_t> parent(model.bodies.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root_of = [&](std::uint32_t body) {
    while (parent[body] != body) body = parent[body] = parent[parent[body]];
    return body;
  };
  for (const ModelJoint& joint : model.joints.joints) {
    if (!keeps_apart(joint.given)) continue;
    const std::uint32_t a = root_of(joint.given.a);
    const std::uint32_t b = root_of(joint.given.b.value_or(0));
    parent[std::max(a, b)] = std::min(a, b);
  }
  for (std::uint32_t body = 0; body < parent.size(); ++body) parent[body] = root_of(body);
  return parent;
}

// As in Jolt's ragdolls: each mechanism is a group, with a table of the pairs in it that do not collide.
void filter_joined_pairs(const Model& model, const std::vector<JPH::Body*>& bodies) {
  const std::vector<std::uint32_t> group = groups_of(model);
  std::vector<std::uint32_t> sizes(group.size());
  std::vector<std::uint32_t> place(group.size());
  for (std::size_t body = 0; body < group.size(); ++body) place[body] = sizes[group[body]]++;
  std::vector<JPH::Ref<JPH::GroupFilterTable>> tables(group.size());
  for (std::size_t body = 0; body < group.size(); ++body) {
    if (sizes[body] > 1) tables[body] = new JPH::GroupFilterTable(sizes[body]);
    if (sizes[group[body]] > 1) bodies[body]->SetCollisionGroup({tables[group[body]], group[body], place[body]});
  }
  for (const ModelJoint& joint : model.joints.joints) {
    const Joint& given = joint.given;
    if (keeps_apart(given)) tables[group[given.a]]->DisableCollision(place[given.a], place[given.b.value_or(0)]);
  }
}

}  // namespace

void add_joints(const Model& model, const std::vector<JPH::BodyID>& ids, JPH::PhysicsSystem& system) {
  std::vector<JPH::Body*> bodies;
  bodies.reserve(ids.size());
  for (const JPH::BodyID id : ids) bodies.push_back(system.GetBodyLockInterfaceNoLock().TryGetBody(id));
  filter_joined_pairs(model, bodies);
  for (const ModelJoint& joint : model.joints.joints) {
    const ModelBody& a = model.bodies[joint.given.a];
    JPH::PointConstraintSettings settings;
    settings.mPoint1 = settings.mPoint2 = to_jolt(a.centre + a.orientation * model::to_glm(joint.a.anchor));
    JPH::Body& b = joint.given.b ? *bodies[*joint.given.b] : JPH::Body::sFixedToWorld;
    system.AddConstraint(settings.Create(b, *bodies[joint.given.a]));
  }
}

}  // namespace scree::jolt

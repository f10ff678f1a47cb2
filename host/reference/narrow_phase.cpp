#include "host/reference/narrow_phase.h"

#include <cmath>

#include "host/reference/approach.h"
#include "host/reference/mesh.h"

namespace scree::reference {
namespace {

constexpr double kSameNormalCosine = 0.8;

std::vector<Manifold> find_manifolds(const RigidBody& a, const RigidBody& b, const ModelSettings& settings) {
  if (a.pose.is(ShapeType::kMesh)) return collide_mesh(a, b, settings);
  if (b.pose.is(ShapeType::kMesh)) {
    std::vector<Manifold> manifolds = collide_mesh(b, a, settings);
    for (Manifold& manifold : manifolds) manifold = {-manifold.normal, swapped(manifold.points)};
    return manifolds;
  }
  const dvec3 travel = settings.dt * (b.velocity.linear - a.velocity.linear);
  return {manifold_of(a, b, advance(a.pose, b.pose, travel), settings)};
}

}  // namespace

Aabb swept_bounds(const RigidBody& body, const ModelSettings& settings) {
  const Aabb now = bounds_of(body.pose);
  const double reach = skin(body, settings) + swing(body, settings.dt);
  const dvec3 travel = settings.dt * body.velocity.linear;
  return {.lower = now.lower + min(travel, 0.0) - reach, .upper = now.upper + max(travel, 0.0) + reach};
}

std::vector<Contact> collide(const std::vector<RigidBody>& bodies, Pair pair, const ModelSettings& settings) {
  const RigidBody& a = bodies[pair.a];
  const RigidBody& b = bodies[pair.b];
  std::vector<Contact> contacts;
  for (const Manifold& manifold : find_manifolds(a, b, settings)) {
    if (manifold.points.empty()) continue;
    contacts.push_back({.pair = pair,
                        .normal = manifold.normal,
                        .friction = std::sqrt(a.friction * b.friction),
                        .restitution = std::max(a.restitution, b.restitution)});
    for (const ManifoldPoint& point : manifold.points) {
      contacts.back().points.push_back({.arm_a = point.on_a - a.pose.centre,
                                        .arm_b = point.on_b - b.pose.centre,
                                        .position = (point.on_a + point.on_b) / 2.0,
                                        .separation = point.separation});
    }
  }
  return contacts;
}

void inherit(std::vector<Contact>& contacts, const Contact& old) {
  for (Contact& each : contacts)
    each.initial_penetration = std::max(each.initial_penetration, std::min(old.initial_penetration, each.overlap()));
  Contact& contact =
      *std::ranges::max_element(contacts, {}, [&](const Contact& each) { return dot(each.normal, old.normal); });
  if (dot(contact.normal, old.normal) <= kSameNormalCosine) return;
  for (const Contact::Point& giver : old.points) {
    // Arms, unlike positions, stay put while the pair travels. The shorter one also moves least as the pair slides.
    const auto arm = length(giver.arm_a) < length(giver.arm_b) ? &Contact::Point::arm_a : &Contact::Point::arm_b;
    Contact::Point& heir = *std::ranges::min_element(
        contact.points, {}, [&](const Contact::Point& point) { return distance(point.*arm, giver.*arm); });
    heir.impulse.normal += giver.impulse.normal;
    heir.impulse.friction += giver.impulse.friction - dot(giver.impulse.friction, contact.normal) * contact.normal;
  }
}

}  // namespace scree::reference

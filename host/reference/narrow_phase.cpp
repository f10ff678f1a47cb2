#include "host/reference/narrow_phase.h"

#include <cmath>

#include "host/reference/manifold.h"

namespace scree::reference {
namespace {

constexpr double kSkinShare = 0.02;     // of a body's width
constexpr double kArrivalShare = 1e-3;  // of the smaller width
constexpr int kMaxAdvances = 30;
constexpr double kSameNormalCosine = 0.8;

// How near a body at rest looks for others.
double skin(const RigidBody& body, const ModelSettings& settings) {
  if (!body.dynamic()) return 0;
  return kSkinShare * body.pose.shape->width + length(settings.gravity) * settings.dt * settings.dt / 2;
}

double pair_skin(const RigidBody& a, const RigidBody& b, const ModelSettings& settings) {
  const double of_a = skin(a, settings);
  const double of_b = skin(b, settings);
  return a.dynamic() && b.dynamic() ? 2 * std::min(of_a, of_b) : of_a + of_b;
}

// How far turning can carry a body's surface outward.
double swing(const RigidBody& body, double dt) {
  if (body.pose.is(ShapeType::kSphere)) return 0;
  return dt * length(body.velocity.angular) * body.pose.shape->bounding_radius;
}

// Each body's advance counts by itself, because the other may be stopped within the step.
double closing_travel(const RigidBody& a, const RigidBody& b, const dvec3& normal, double dt) {
  return dt * (std::max(0.0, dot(a.velocity.linear, normal)) + std::max(0.0, -dot(b.velocity.linear, normal)));
}

// Two shapes, with b moved along a share of its travel relative to a.
struct Encounter {
  double share = 0;
  PosedShape b;
  Proximity proximity;
};

Encounter encounter_at(const PosedShape& a, PosedShape b, const dvec3& travel, double share) {
  b.centre += share * travel;
  return {.share = share, .b = b, .proximity = signed_distance(a, b)};
}

// Conservative advancement to the first touch, or to where the shapes are sure to miss. Without it the plane that
// parts them at the start would stop bodies that only pass close by.
Encounter advance(const PosedShape& a, const PosedShape& b, const dvec3& travel) {
  const double arrival = kArrivalShare * smaller_width(*a.shape, *b.shape);
  Encounter now = encounter_at(a, b, travel, 0);
  double receding_at = kInfinity;
  for (int i = 0; i < kMaxAdvances && now.proximity.distance > arrival; ++i) {
    const double closing = -dot(travel, now.proximity.normal);
    if (closing * (1 - now.share) <= now.proximity.distance) break;
    const double stride = (now.proximity.distance - arrival / 2) / closing;
    // Head on, the plane will not change.
    if (stride * length(cross(travel, now.proximity.normal)) < arrival) break;
    // Once a pose beyond the closest approach is known, bisect: a plane from there would cut through b's start.
    const double share = std::isinf(receding_at) ? now.share + stride : (now.share + receding_at) / 2;
    const Encounter next = encounter_at(a, b, travel, share);
    if (dot(travel, next.proximity.normal) > 0) {
      receding_at = share;
    } else {
      now = next;
    }
  }
  return now;
}

}  // namespace

Aabb swept_bounds(const RigidBody& body, const ModelSettings& settings) {
  const Aabb now = bounds_of(body.pose);
  const double reach = skin(body, settings) + swing(body, settings.dt);
  const dvec3 travel = settings.dt * body.velocity.linear;
  return {.lower = now.lower + min(travel, 0.0) - reach, .upper = now.upper + max(travel, 0.0) + reach};
}

std::optional<Contact> collide(const std::vector<RigidBody>& bodies, Pair pair, const ModelSettings& settings) {
  const RigidBody& a = bodies[pair.a];
  const RigidBody& b = bodies[pair.b];
  const double dt = settings.dt;
  const dvec3 travel = dt * (b.velocity.linear - a.velocity.linear);
  const Encounter met = advance(a.pose, b.pose, travel);

  const dvec3 normal = met.proximity.normal;
  const double closed = -met.share * dot(travel, normal);
  const double margin = pair_skin(a, b, settings) + closing_travel(a, b, normal, dt) + swing(a, dt) + swing(b, dt);
  const Manifold manifold = build_manifold(a.pose, met.b, met.proximity, margin - closed);
  if (manifold.points.empty()) return std::nullopt;

  Contact contact{.pair = pair,
                  .normal = normal,
                  .friction = std::sqrt(a.friction * b.friction),
                  .restitution = std::max(a.restitution, b.restitution)};
  for (const ManifoldPoint& point : manifold.points) {
    const dvec3 arm_b = point.on_b - met.b.centre;
    contact.points.push_back({.arm_a = point.on_a - a.pose.centre,
                              .arm_b = arm_b,
                              .position = (point.on_a + b.pose.centre + arm_b) / 2.0,
                              .separation = point.separation + closed});
  }
  return contact;
}

void inherit(Contact& contact, const Contact& old) {
  contact.debt = std::min(old.debt, contact.overlap());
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

#include "host/reference/approach.h"

#include <algorithm>
#include <cmath>

namespace scree::reference {
namespace {

constexpr double kSkinShare = 0.02;     // of a body's width
constexpr double kArrivalShare = 1e-3;  // of the smaller width
constexpr int kMaxAdvances = 30;

double pair_skin(const RigidBody& a, const RigidBody& b, const ModelSettings& settings) {
  const double of_a = skin(a, settings);
  const double of_b = skin(b, settings);
  return a.dynamic() && b.dynamic() ? 2 * std::min(of_a, of_b) : of_a + of_b;
}

// Each body's advance counts by itself, because the other may be stopped within the step.
double closing_travel(const RigidBody& a, const RigidBody& b, const dvec3& normal, double dt) {
  return dt * (std::max(0.0, dot(a.velocity.linear, normal)) + std::max(0.0, -dot(b.velocity.linear, normal)));
}

Encounter encounter_at(const PosedShape& a, PosedShape b, const dvec3& travel, double share) {
  b.centre += share * travel;
  return {.share = share, .shift = share * travel, .b = b, .proximity = signed_distance(a, b)};
}

}  // namespace

double skin(const RigidBody& body, const ModelSettings& settings) {
  if (!body.dynamic()) return 0;
  return kSkinShare * body.pose.shape->width + length(settings.gravity) * settings.dt * settings.dt / 2;
}

double swing(const RigidBody& body, double dt) {
  if (body.pose.is(ShapeType::kSphere)) return 0;
  return dt * length(body.velocity.angular) * body.pose.shape->bounding_radius;
}

double reach_along(const RigidBody& a, const RigidBody& b, const dvec3& normal, const ModelSettings& settings) {
  const double dt = settings.dt;
  return pair_skin(a, b, settings) + closing_travel(a, b, normal, dt) + swing(a, dt) + swing(b, dt);
}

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

Manifold rewound(Manifold manifold, const dvec3& shift) {
  for (ManifoldPoint& point : manifold.points) {
    point.on_b -= shift;
    point.separation -= dot(shift, manifold.normal);
  }
  return manifold;
}

Manifold manifold_of(const RigidBody& a, const RigidBody& b, const Encounter& met, const ModelSettings& settings) {
  const dvec3& normal = met.proximity.normal;
  const double margin = reach_along(a, b, normal, settings) + dot(met.shift, normal);
  return rewound(build_manifold(a.pose, met.b, met.proximity, margin), met.shift);
}

}  // namespace scree::reference

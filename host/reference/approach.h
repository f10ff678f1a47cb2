#pragma once

#include "host/reference/body.h"
#include "host/reference/manifold.h"

// How near two bodies may come in a step, and where.
namespace scree::reference {

// How near a body at rest looks for others.
double skin(const RigidBody& body, const ModelSettings& settings);

// How far turning can carry a body's surface outward.
double swing(const RigidBody& body, double dt);

// The widest gap along a normal that a pair may close in a step.
double reach_along(const RigidBody& a, const RigidBody& b, const dvec3& normal, const ModelSettings& settings);

// Two shapes, with b moved along a share of its travel relative to a.
struct Encounter {
  double share = 0;
  dvec3 shift{};
  PosedShape b;
  Proximity proximity;
};

// Conservative advancement to the first touch, or to where the shapes are sure to miss. Without it the plane that
// parts them at the start would stop bodies that only pass close by.
Encounter advance(const PosedShape& a, const PosedShape& b, const dvec3& travel);

// A manifold that was found with b shifted, as it is with b back at its start.
Manifold rewound(Manifold manifold, const dvec3& shift);

// The points of an encounter that are within the pair's reach, rewound.
Manifold manifold_of(const RigidBody& a, const RigidBody& b, const Encounter& met, const ModelSettings& settings);

}  // namespace scree::reference

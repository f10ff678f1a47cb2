#pragma once

#include <optional>

#include "host/reference/contact.h"

namespace scree::reference {

// A box that holds whatever the body may touch in a step.
Aabb swept_bounds(const RigidBody& body, const ModelSettings& settings);

// The points at which two bodies may touch in a step, if there are any.
std::optional<Contact> collide(const std::vector<RigidBody>& bodies, Pair pair, const ModelSettings& settings);

// Hands on the debt, and the impulses as a warm start, from the same pair's contact of the step before.
void inherit(Contact& contact, const Contact& old);

}  // namespace scree::reference

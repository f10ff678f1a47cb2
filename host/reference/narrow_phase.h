#pragma once

#include <vector>

#include "host/reference/contact.h"

namespace scree::reference {

// A box that holds whatever the body may touch in a step.
Aabb swept_bounds(const RigidBody& body, const ModelSettings& settings);

// The points at which two bodies may touch in a step, if there are any. A mesh may give several contacts.
std::vector<Contact> collide(const std::vector<RigidBody>& bodies, Pair pair, const ModelSettings& settings);

// Hands on an initial penetration of the step before to the same pair's contacts, of which there must be one. The
// impulses go, as a warm start, to the one whose normal is nearest.
void inherit(std::vector<Contact>& contacts, const Contact& old);

}  // namespace scree::reference

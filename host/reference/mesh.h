#pragma once

#include <vector>

#include "host/reference/body.h"
#include "host/reference/manifold.h"

namespace scree::reference {

// A manifold for each direction in which a mesh may push a convex body in a step. Normals run from mesh to body.
std::vector<Manifold> collide_mesh(const RigidBody& mesh, const RigidBody& body, const ModelSettings& settings);

}  // namespace scree::reference

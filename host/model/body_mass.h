#pragma once

#include "host/model/model.h"
#include "host/model/vectors.h"

namespace scree::model {

struct BodyMass {
  double mass = 0;
  glm::dvec3 inertia{};
};

// Of a dynamic body with this shape.
inline BodyMass body_mass(const Scene& scene, const Body& body, const ModelShape& shape) {
  const double density = body.material ? scene.materials[*body.material].density : Material{}.density;
  const double mass = body.mass.value_or(density * shape.volume);
  return {mass, body.inertia ? to_glm(*body.inertia) : mass * shape.unit_inertia};
}

}  // namespace scree::model

#pragma once

#include <glm/glm.hpp>

namespace scree::model {

struct Ball {
  glm::dvec3 centre;
  double radius;
};

}  // namespace scree::model

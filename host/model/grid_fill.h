#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "scree/scene.h"

namespace scree::model {

// What differs between the bodies of a fill.
struct Placement {
  std::uint32_t shape = 0;
  glm::dvec3 position{};
  glm::dquat orientation{1, 0, 0, 0};  // unit
};

// These take a valid fill.
std::uint32_t body_count(const Fill& fill);
Placement place_in_grid(const Fill& fill, std::uint32_t index);

}  // namespace scree::model

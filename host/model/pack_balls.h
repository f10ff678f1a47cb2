#pragma once

#include <optional>
#include <span>

#include "host/model/free_space.h"

namespace scree::model {

// Centres for all the balls, clear of each other and of the walls, or nothing. No ball is ever redrawn or left out, so
// the mix of sizes is kept.
std::optional<std::vector<glm::dvec3>> pack_balls(const FreeSpace& space, std::span<const double> radii,
                                                  std::uint64_t seed);

}  // namespace scree::model

#pragma once

#include <optional>
#include <span>

#include "host/generate/ball.h"
#include "host/generate/free_space.h"

namespace scree::model {

// Places all the balls, clear of each other and of the walls, or none. No ball is ever redrawn or left out, so the mix
// of sizes is kept. Those with near numbers mostly lie close together. `room` is roughly the free volume.
std::optional<std::vector<Ball>> pack_balls(const FreeSpace& space, double room, std::span<const double> radii,
                                            std::uint64_t seed);

}  // namespace scree::model

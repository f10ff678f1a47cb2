#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/generate/ball.h"
#include "host/geometry/box_tree.h"

namespace scree::model {

// The balls along a Z-order curve through `bounds`, so that any run of them lies close together.
std::vector<Ball> in_z_order(std::span<const Ball> balls, const Bounds& bounds);

}  // namespace scree::model

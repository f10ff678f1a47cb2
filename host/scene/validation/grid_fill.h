#pragma once

#include <cstdint>

#include "host/scene/validation/body_mix.h"

// These take a valid fill.
namespace scree::model {

void add_grid(const Fill& fill, const BodyMix& mix, Model& model);

// Both do nothing for a fill with no weave.
std::uint64_t weave_size(const Fill& fill);
void add_weave(const Fill& fill, std::uint32_t first_id, Model& model);

// In the order of `a`, and for each along x, y, then z.
std::vector<Joint> grid_joints(const Fill& fill, std::uint32_t first_id);

}  // namespace scree::model

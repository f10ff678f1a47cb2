#pragma once

#include "scree/scene.h"

namespace scree {

// Throws RunError if the machine cannot even hold the scene's bodies, before they are made.
void require_memory_to_load(const Scene& scene, std::uint32_t copies = 1);

}  // namespace scree

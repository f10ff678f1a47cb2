#pragma once

#include "scree/scene.h"

namespace scree {

// Throws RunError if the machine cannot even hold the scene's bodies, before they are made.
void require_memory_to_load(const Scene& scene);

}  // namespace scree

#pragma once

#include "scree/world.h"

namespace scree {

inline const WorldOptions kOnCpu{.backend = Backend::kCpu};

}  // namespace scree

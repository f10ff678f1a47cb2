#pragma once

#include <string>
#include <string_view>

#include "host/scene/json.h"

namespace scree::scene_file {

// Applies "dotted.path=value", and returns the path as errors spell it.
std::string apply_override(Json& document, std::string_view assignment);

}  // namespace scree::scene_file

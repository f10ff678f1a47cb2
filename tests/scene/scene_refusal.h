#pragma once

#include <string>
#include <vector>

#include "scree/scene_file.h"
#include "tests/geometry/refusal.h"

namespace scree::test {

inline std::string refusal(const std::string& json, const std::vector<std::string>& overrides = {}) {
  return refusal_of([&] { parse_scene(json, "a.json", overrides); });
}

}  // namespace scree::test

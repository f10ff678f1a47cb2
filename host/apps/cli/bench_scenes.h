#pragma once

#include <string>
#include <vector>

#include "scree/scene.h"
#include "scree/state.h"

// The scenes that `bench` makes for itself.
namespace scree::cli {

// The four workloads of docs/benchmark.md, at about 1,000 bodies each.
std::vector<Scene> built_in_scenes(const std::vector<std::string>& overrides);

// A scene that starts where a run of `scene`, which may have no emitters, has got to. Contacts are not carried over.
Scene scene_from_state(const Scene& scene, const State& state);

}  // namespace scree::cli

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "scree/world.h"

namespace scree::side_by_side {

struct Comparison {
  std::uint64_t steps = 0;  // fewer than the scene's if both back ends stopped with one error
  std::uint64_t state_hash = 0;
  std::optional<std::string> difference{};  // the first step and stage at which the back ends part
};

// Steps cpu and cuda through a scene, in ever longer runs, and compares the bits of their states and contacts. If they
// differ, it steps both again and compares each stage. Of the options it takes initial_capacity and cuda_graphs.
Comparison compare(const Scene& scene, const WorldOptions& options = {});

// The second pass alone: the first stage of the first `steps` steps whose results differ.
std::optional<std::string> first_differing_stage(const Scene& scene, const WorldOptions& options, std::uint64_t steps);

}  // namespace scree::side_by_side

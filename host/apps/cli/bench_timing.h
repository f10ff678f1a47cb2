#pragma once

#include <cstdint>
#include <string>

#include "host/apps/cli/bench_report.h"
#include "scree/world.h"

namespace scree::cli {

// Times the world's next steps, and shows progress under `label`. Throws RunError if a step fails or a signal comes.
Timing time_steps(World& world, std::uint64_t steps, const std::string& label);

}  // namespace scree::cli

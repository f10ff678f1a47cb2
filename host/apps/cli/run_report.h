#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "host/apps/cli/commands.h"
#include "scree/world.h"

namespace scree::cli {

enum class Outcome : std::uint8_t { kFinished, kInterrupted, kFailed };

// How a run went, as of the step it ended at.
struct RunReport {
  Outcome outcome = Outcome::kFinished;
  WorldInfo info{};
  Summary summary{};
  Flows flows{};
  Profile profile{};
  std::uint64_t triangles = 0;
  std::uint64_t first_step = 0;
  std::uint64_t steps = 0;  // from the scene's start
  double time = 0;          // simulated
  std::uint64_t frames = 0;
  std::optional<std::uint64_t> saved_step{};  // of the last checkpoint
  double wall_seconds = 0;                    // loading and writing included
  std::string state_hash{};
};

// For people, and for programs.
std::string summary_text(const RunReport& report, const OutputOptions& outputs);
std::string stats_json(const RunReport& report);

}  // namespace scree::cli

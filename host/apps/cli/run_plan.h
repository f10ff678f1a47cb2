#pragma once

#include <optional>

#include "host/apps/cli/commands.h"
#include "scree/checkpoint.h"

namespace scree::cli {

// What a run starts from and where it ends, worked out from the flags and any checkpoint.
struct RunPlan {
  Scene scene;                                  // its `steps` is the step to stop at
  std::uint64_t scene_steps = 0;                // as the scene itself has them
  std::optional<Checkpoint> checkpoint;         // to resume from
  RunNotes notes;                               // for this run's checkpoints, with the outputs of the one resumed from
  std::vector<std::filesystem::path> inputs{};  // of a scene that is given beside a checkpoint

  [[nodiscard]] FrameOptions frames() const { return {notes.every, notes.fps}; }
  [[nodiscard]] World make_world(const WorldOptions& options);
};

// Throws InputError for flags that do not suit each other or the checkpoint.
RunPlan plan_run(const SimulationOptions& options, const OutputOptions& outputs);

}  // namespace scree::cli

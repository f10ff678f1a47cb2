#include "host/cli/run_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/cli/flags.h"
#include "host/cli/frame_schedule.h"
#include "scree/error.h"
#include "scree/scene_file.h"

namespace scree::cli {
namespace {

constexpr std::string_view kHowToChange =
    R"(to change the scene, start a new one from a dumped frame with "from_frame")";

void check_checkpoint_flags(const SimulationOptions& options, const OutputOptions& outputs) {
  if (options.scene.empty() && options.resume.empty()) {
    throw InputError("SCENE is required, or --resume FILE; see `scree run --help`");
  }
  if (options.world.backend == Backend::kReference && !(options.resume.empty() && outputs.checkpoint.empty())) {
    throw InputError("--backend reference has no checkpoints; use cpu or cuda");
  }
  std::error_code ignored;
  if (outputs.checkpoint == "-" || std::filesystem::is_other(outputs.checkpoint, ignored)) {
    throw InputError(outputs.checkpoint.string() + ": a checkpoint needs a regular file; choose another path");
  }
}

// A script may repeat its whole command with --resume, so the scene and its overrides may be given again.
std::optional<std::uint64_t> check_same_scene(const SimulationOptions& options, const Checkpoint& checkpoint) {
  if (!options.scene.empty()) {
    const Scene given = load_scene(options.scene, options.overrides);
    if (scene_hash(given) == scene_hash(checkpoint.scene())) return given.settings.steps;
    throw InputError(fmt::format("{}: was saved from another scene than {} is now; leave the scene out, or {}",
                                 options.resume.string(), options.scene.string(), kHowToChange));
  }
  constexpr std::string_view kSteps = "settings.steps=";
  std::optional<std::uint64_t> steps;
  const std::vector<std::string>& earlier = checkpoint.notes().overrides;
  for (const std::string& change : options.overrides) {
    if (change.starts_with(kSteps)) {
      steps = count_between<std::uint64_t>(0, kMaxSteps)("--set settings.steps", change.substr(kSteps.size()));
    } else if (std::ranges::find(earlier, change) == earlier.end()) {
      throw InputError(fmt::format("--set {}: a resumed run keeps its scene; {}", change, kHowToChange));
    }
  }
  return steps;
}

RunPlan plan_resumed(const SimulationOptions& options) {
  const Checkpoint checkpoint(options.resume);
  RunPlan plan{checkpoint.scene(), checkpoint.scene().settings.steps, checkpoint, checkpoint.notes()};
  const std::uint64_t step = checkpoint.step();
  const std::uint64_t scene_steps = check_same_scene(options, checkpoint).value_or(plan.scene_steps);
  const bool was_cut_short = step < plan.notes.last_step && scene_steps == plan.scene_steps;
  plan.notes.last_step = options.steps.value_or(was_cut_short ? plan.notes.last_step : std::max(scene_steps, step));
  if (plan.notes.last_step < step) {
    throw InputError(fmt::format("--steps {}: {} is already at step {}, and steps count from the scene's start",
                                 plan.notes.last_step, options.resume.string(), step));
  }
  const bool valid_frames = plan.notes.every != 0U && plan.notes.fps.value_or(1) > 0;
  if (!valid_frames) throw InputError(options.resume.string() + ": is damaged: its frame rate is not above 0");
  return plan;
}

RunPlan plan_new(const SimulationOptions& options) {
  Scene scene = load_scene(options.scene, options.overrides);
  const std::uint64_t steps = scene.settings.steps;
  return {std::move(scene), steps, {}, {.last_step = options.steps.value_or(steps), .overrides = options.overrides}};
}

}  // namespace

// A world keeps the scene's own steps, for a run that is resumed after it has finished.
World RunPlan::make_world(const WorldOptions& options) {
  if (checkpoint) return World(*checkpoint, options);
  scene.settings.steps = scene_steps;
  World world(scene, options);
  scene.settings.steps = notes.last_step;
  return world;
}

RunPlan plan_run(const SimulationOptions& options, const OutputOptions& outputs) {
  check_checkpoint_flags(options, outputs);
  RunPlan plan = options.resume.empty() ? plan_new(options) : plan_resumed(options);
  plan.scene.settings.steps = plan.notes.last_step;
  if (options.frames.every || options.frames.fps) {
    plan.notes.every = options.frames.every;
    plan.notes.fps = options.frames.fps;
  }
  return plan;
}

}  // namespace scree::cli

#include "host/apps/cli/run_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/apps/cli/flags.h"
#include "host/apps/common/frame_schedule.h"
#include "host/model/ranges.h"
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

// The settings that a resumed run may change, since the steps that it takes do not depend on them.
struct Limits {
  std::optional<std::uint64_t> steps;
  std::optional<std::uint32_t> max_pairs;
  std::vector<std::filesystem::path> inputs{};
};

constexpr std::string_view kSetSteps = "settings.steps=";
constexpr std::string_view kSetMaxPairs = "settings.max_pairs=";

// A script may repeat its whole command with --resume, so the scene and its overrides may be given again.
Limits limits_of_same_scene(const SimulationOptions& options, const Checkpoint& checkpoint) {
  const Scene given = load_scene(options.scene, options.overrides);
  if (scene_hash(given) != scene_hash(checkpoint.scene())) {
    throw InputError(
        fmt::format("{}: was saved from another scene than {} and its files are now; leave the scene out, or {}",
                    options.resume.string(), options.scene.string(), kHowToChange));
  }
  // The file may still have the limit that an earlier resume raised.
  const bool is_set = std::ranges::any_of(options.overrides,
                                          [](const std::string& change) { return change.starts_with(kSetMaxPairs); });
  return {given.settings.steps,
          is_set ? given.settings.max_pairs : std::max(given.settings.max_pairs, checkpoint.scene().settings.max_pairs),
          {given.source_files.begin(), given.source_files.end()}};
}

Limits limits_of_overrides(const SimulationOptions& options, const Checkpoint& checkpoint) {
  Limits limits;
  const std::vector<std::string>& earlier = checkpoint.notes().overrides;
  for (const std::string& change : options.overrides) {
    const std::string value = change.substr(change.find('=') + 1);
    if (change.starts_with(kSetSteps)) {
      limits.steps = count_between<std::uint64_t>(0, kMaxSteps)("--set settings.steps", value);
    } else if (change.starts_with(kSetMaxPairs)) {
      limits.max_pairs = count_between<std::uint32_t>(1, model::kMaxPairs)("--set settings.max_pairs", value);
    } else if (std::ranges::find(earlier, change) == earlier.end()) {
      throw InputError(fmt::format("--set {}: a resumed run keeps its scene; {}", change, kHowToChange));
    }
  }
  return limits;
}

// By the checkpoint's own frame rate, which this run may change.
void note_owed_frames(RunPlan& plan, const OutputOptions& outputs) {
  const auto note = [&](const std::filesystem::path& given, OutputMark& mark) {
    if (!given.empty() || mark.size == 0 || mark.owed_step > 0) return;
    mark.owed_step = FrameSchedule(plan.frames(), plan.scene.settings).next_regular_after(mark.last_step);
  };
  note(outputs.out, plan.notes.outputs.dump);
  note(outputs.csv, plan.notes.outputs.csv);
  note(outputs.series, plan.notes.outputs.series);
}

RunPlan plan_resumed(const SimulationOptions& options, const OutputOptions& outputs) {
  Checkpoint checkpoint(options.resume);
  const Limits limits =
      options.scene.empty() ? limits_of_overrides(options, checkpoint) : limits_of_same_scene(options, checkpoint);
  if (limits.max_pairs && limits.max_pairs != checkpoint.scene().settings.max_pairs)
    checkpoint.set_max_pairs(*limits.max_pairs);
  RunPlan plan{checkpoint.scene(), checkpoint.scene().settings.steps, checkpoint, checkpoint.notes(), limits.inputs};
  const std::uint64_t step = checkpoint.step();
  const std::uint64_t scene_steps = limits.steps.value_or(plan.scene_steps);
  const bool was_cut_short = step < plan.notes.last_step && scene_steps == plan.scene_steps;
  plan.notes.last_step = options.steps.value_or(was_cut_short ? plan.notes.last_step : std::max(scene_steps, step));
  if (plan.notes.last_step < step) {
    throw InputError(fmt::format("--steps {}: {} is already at step {}, and steps count from the scene's start",
                                 plan.notes.last_step, options.resume.string(), step));
  }
  const bool valid_frames = plan.notes.every != 0U && plan.notes.fps.value_or(1) > 0;
  if (!valid_frames) throw InputError(options.resume.string() + ": is damaged: its frame rate is not above 0");
  note_owed_frames(plan, outputs);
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
  RunPlan plan = options.resume.empty() ? plan_new(options) : plan_resumed(options, outputs);
  plan.scene.settings.steps = plan.notes.last_step;
  if (options.frames.every || options.frames.fps) {
    plan.notes.every = options.frames.every;
    plan.notes.fps = options.frames.fps;
  }
  plan.notes.contacts = plan.notes.contacts || outputs.contacts;
  std::error_code nameless;  // as a pipe is
  if (!options.scene.empty()) plan.notes.scene_file = std::filesystem::canonical(options.scene, nameless);
  return plan;
}

}  // namespace scree::cli

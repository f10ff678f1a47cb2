#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "host/apps/cli/bench_report.h"
#include "host/apps/cli/bench_scenes.h"
#include "host/apps/cli/bench_timing.h"
#include "host/apps/cli/census.h"
#include "host/apps/cli/commands.h"
#include "host/apps/cli/signals.h"
#include "host/apps/common/console.h"
#include "host/io/frames/output_claim.h"
#include "scree/devices.h"
#include "scree/error.h"
#include "scree/scene_file.h"

namespace scree::cli {
namespace {

// Bodies times steps that the reference gets through in a few seconds.
constexpr double kMostWorkForReference = 50'000;
constexpr std::uint64_t kSampledSteps = 3;
// A world that starts from a bare state first grows its buffers and fills its cache of contacts.
constexpr std::uint64_t kWarmUpSteps = 2;

// Measures one scene. Bad input is thrown, and a failure while running becomes a row.
class SceneBench {
 public:
  SceneBench(const Scene& scene, const BenchOptions& options)
      : scene_(scene),
        options_(options),
        report_{.scene = scene.source, .bodies = take_census(scene).bodies(), .steps = scene.settings.steps} {}

  SceneReport measure() {
    const Backend asked_for = options_.world.backend;
    if (asked_for == Backend::kReference) {
      time_whole_run(asked_for);
      return report_;
    }
    for (const DeviceInfo& device : devices()) {
      if (device.backend == Backend::kReference) continue;
      if (asked_for == device.backend || (asked_for == Backend::kAuto && device.usable)) {
        time_whole_run(device.backend);
      } else if (asked_for == Backend::kAuto) {
        skip(device.backend, device.detail);
      }
    }
    compare_with_reference();
    return report_;
  }

 private:
  [[nodiscard]] World start(const Scene& scene, Backend backend) const {
    WorldOptions world = options_.world;
    world.backend = backend;
    return World(scene, world);
  }

  void skip(Backend backend, const std::string& reason) {
    report_.rows.push_back({.backend = backend, .reason = reason});
  }

  void add_row(Backend backend, const std::function<Timing()>& time) {
    try {
      if (stop_signal() == nullptr) report_.rows.push_back({.backend = backend, .timing = time()});
    } catch (const RunError& error) {
      report_.rows.push_back({.backend = backend, .reason = error.what(), .failed = true});
    }
  }

  void time_whole_run(Backend backend) {
    add_row(backend, [&] {
      World world = start(scene_, backend);
      Timing timing = time_steps(world, report_.steps, scene_.source);
      if (finished_.empty()) world.read_state(last_state_);
      finished_.push_back(backend);
      return timing;
    });
  }

  void time_sample(const Scene& resumed, Backend backend, std::uint64_t steps) {
    add_row(backend, [&] {
      World world = start(resumed, backend);
      world.step(kWarmUpSteps);
      Timing timing = time_steps(world, steps, "its last state");
      timing.from_step = report_.steps + kWarmUpSteps;
      return timing;
    });
  }

  [[nodiscard]] std::uint64_t reference_steps() const {
    const double work = static_cast<double>(report_.bodies) * static_cast<double>(report_.steps);
    return options_.reference_steps.value_or(work <= kMostWorkForReference ? report_.steps : kSampledSteps);
  }

  void compare_with_reference() {
    const std::uint64_t steps = reference_steps();
    if (steps == 0) return skip(Backend::kReference, "--reference-steps is 0");
    if (finished_.empty()) return skip(Backend::kReference, "no other back end finished");
    try {
      if (steps >= report_.steps) return time_whole_run(Backend::kReference);
      // It judges the scene as it was given: a state has no trace of emitters or pins.
      static_cast<void>(start(scene_, Backend::kReference));
      const Scene resumed = scene_from_state(scene_, last_state_);
      for (const Backend backend : finished_) time_sample(resumed, backend, steps);
      time_sample(resumed, Backend::kReference, steps);
    } catch (const InputError& refusal) {
      // Another back end has run this scene, so it is not the input that is wrong.
      skip(Backend::kReference, refusal.what());
    }
  }

  const Scene& scene_;
  const BenchOptions& options_;
  SceneReport report_;
  std::vector<Backend> finished_;
  State last_state_;
};

std::vector<Scene> load_all(const BenchOptions& options) {
  std::vector<Scene> scenes = options.scenes.empty() ? built_in_scenes(options.overrides) : std::vector<Scene>();
  for (const std::filesystem::path& file : options.scenes) scenes.push_back(load_scene(file, options.overrides));
  for (Scene& scene : scenes) {
    scene.settings.steps = options.steps.value_or(scene.settings.steps);
    if (scene.settings.steps == 0) throw InputError(scene.source + ": there are no steps to time; give --steps");
  }
  return scenes;
}

void throw_first_failure(const std::vector<SceneReport>& reports) {
  if (stop_signal() != nullptr) throw RunError(fmt::format("stopped by {}", stop_signal()));
  for (const SceneReport& report : reports) {
    const auto failure = std::find_if(report.rows.begin(), report.rows.end(), std::mem_fn(&BenchRow::failed));
    if (failure == report.rows.end()) continue;
    throw RunError(fmt::format("{} on {}: {}", report.scene, backend_name(failure->backend), failure->reason));
  }
}

}  // namespace

void bench(const BenchOptions& options) {
  const std::vector<Scene> scenes = load_all(options);
  OutputPaths paths{.files = {options.json}};
  for (const Scene& scene : scenes) std::ranges::copy(inputs_of(scene), std::back_inserter(paths.inputs));
  const OutputClaim claim(std::move(paths));
  catch_stop_signals();
  std::vector<SceneReport> reports;
  for (const Scene& scene : scenes) {
    if (stop_signal() == nullptr) reports.push_back(SceneBench(scene, options).measure());
  }
  if (options.json == "-") {
    print_note(bench_text(reports));
  } else {
    print_result(bench_text(reports));
  }
  if (!options.json.empty()) print_result(bench_json(reports), options.json);
  throw_first_failure(reports);
}

}  // namespace scree::cli

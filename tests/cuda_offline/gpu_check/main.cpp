#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "scree/scene_file.h"
#include "tests/cuda_offline/gpu_check/compare.h"
#include "tests/cuda_offline/gpu_check/timing.h"

namespace {

namespace sides = scree::side_by_side;

bool compare_scene(const std::string& name, const scree::Scene& scene, const scree::WorldOptions& options) {
  const auto [steps_done, hash, difference] = sides::compare(scene, options);
  if (difference) {
    fmt::print("{}: DIFFERS {}\n", name, *difference);
  } else {
    fmt::print("{}: equal for {} steps, hash {:016x}\n", name, steps_done, hash);
  }
  return !difference;
}

template <class Work>
bool succeeds(const std::string& name, Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    fmt::print("{}: FAILED: {}\n", name, error.what());
    return false;
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only from declaring the options wrongly
  std::vector<std::string> files;
  scree::WorldOptions options{.backend = scree::Backend::kCuda};
  std::optional<std::uint64_t> steps;
  sides::Timing timing;
  bool copies = false;
  CLI::App app(
      "Steps the cpu and cuda back ends side by side, and names the first step and stage at which they differ.");
  app.add_option("scenes", files, "Scene files");
  app.add_option("--steps", steps, "How many steps, in place of each scene's own number");
  app.add_option("--capacity", options.initial_capacity, "The elements that cuda's buffers start with");
  app.add_flag("!--no-graphs", options.cuda_graphs, "Launch each kernel by itself");
  CLI::Option* time = app.add_option("--time", timing.label, "Time them instead, in a table's row of this name");
  app.add_option("--worlds", timing.worlds, "Time so many copies of the scene")->needs(time);
  app.add_flag("!--no-cpu", timing.with_cpu, "Time only cuda")->needs(time);
  app.add_flag("--profile", timing.profiles_last_step, "Only start the profiler, for the last step")->needs(time);
  app.add_flag("--copy", copies, "Time a plain copy on the card");
  app.require_option(1, 0);
  CLI11_PARSE(app, argc, argv);

  bool all_equal = !copies || succeeds("the copy", [] {
    sides::time_copy();
    return true;
  });
  for (const std::string& file : files) {
    const std::string name = std::filesystem::path(file).filename();
    const auto check = [&] {
      scree::Scene scene = scree::load_scene(file);
      scene.settings.steps = steps.value_or(scene.settings.steps);
      return time->empty() ? compare_scene(name, scene, options) : sides::time_scene(scene, options, timing);
    };
    all_equal = succeeds(name, check) && all_equal;
    std::fflush(stdout);  // so that a time limit loses nothing
  }
  return all_equal ? 0 : 1;
}

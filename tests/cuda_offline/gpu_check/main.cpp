#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "scree/scene_file.h"
#include "tests/cuda_offline/gpu_check/compare.h"

namespace {

bool compare_file(const std::string& file, const scree::WorldOptions& options, std::optional<std::uint64_t> steps) {
  const std::string name = std::filesystem::path(file).filename();
  try {
    scree::Scene scene = scree::load_scene(file);
    scene.settings.steps = steps.value_or(scene.settings.steps);
    const auto [steps_done, hash, difference] = scree::side_by_side::compare(scene, options);
    if (difference) {
      fmt::print("{}: DIFFERS {}\n", name, *difference);
    } else {
      fmt::print("{}: equal for {} steps, hash {:016x}\n", name, steps_done, hash);
    }
    return !difference;
  } catch (const std::exception& error) {
    fmt::print("{}: FAILED: {}\n", name, error.what());
    return false;
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only from declaring the options wrongly
  std::vector<std::string> files;
  scree::WorldOptions options;
  std::optional<std::uint64_t> steps;
  CLI::App app(
      "Steps the cpu and cuda back ends side by side, and names the first step and stage at which they differ.");
  app.add_option("scenes", files, "Scene files")->required();
  app.add_option("--steps", steps, "How many steps, in place of each scene's own number");
  app.add_option("--capacity", options.initial_capacity, "The elements that cuda's buffers start with");
  app.add_flag("!--no-graphs", options.cuda_graphs, "Launch each kernel by itself");
  CLI11_PARSE(app, argc, argv);

  bool all_equal = true;
  for (const std::string& file : files) {
    all_equal = compare_file(file, options, steps) && all_equal;
    std::fflush(stdout);  // so that a time limit loses nothing
  }
  return all_equal ? 0 : 1;
}

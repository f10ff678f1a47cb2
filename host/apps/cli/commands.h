#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/apps/common/frame_schedule.h"
#include "scree/world.h"

// Each command returns when it is done, and otherwise throws InputError or RunError.
namespace scree::cli {

// What `run` and `check` share.
struct SimulationOptions {
  std::filesystem::path scene;
  std::filesystem::path resume;  // `run` alone takes it, and then needs no scene
  std::vector<std::string> overrides;
  std::optional<std::uint64_t> steps;
  WorldOptions world;
  FrameOptions frames;
};

struct OutputOptions {
  std::filesystem::path out;
  std::filesystem::path csv;
  std::filesystem::path series;
  std::filesystem::path events;
  std::filesystem::path stats;
  std::filesystem::path checkpoint;
  std::optional<double> checkpoint_interval;  // seconds of wall time
  bool contacts = false;
  bool overwrite = false;
};

struct BenchOptions {
  std::vector<std::filesystem::path> scenes;  // none stands for the built-in ones
  std::vector<std::string> overrides;
  std::optional<std::uint64_t> steps;
  std::optional<std::uint64_t> reference_steps;
  WorldOptions world;  // Backend::kAuto stands for every back end
  std::filesystem::path json;
};

void run(const SimulationOptions& options, const OutputOptions& outputs);
void check(const SimulationOptions& options);
void bench(const BenchOptions& options);
void list_devices();

// Parses the arguments and carries out the command that they name.
void execute(int argc, const char* const* argv);

}  // namespace scree::cli

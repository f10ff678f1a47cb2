#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "host/apps/batch/batch.h"
#include "host/apps/batch/sweep.h"
#include "host/apps/common/frame_schedule.h"
#include "host/scene/scene_files.h"
#include "scree/error.h"

namespace scree::batch {

struct LoadedRun {
  std::uint32_t number;
  Scene scene;
  cli::FrameSchedule frames;
  std::size_t bytes;  // that it is likely to need
};

// All that the results depend on, as lines of "name: value".
using Identity = std::vector<std::string>;

// What a sweep and the flags ask for. The scene and what it names are read once, so they may be edited while the batch
// runs.
class Job {
 public:
  // Throws InputError for a bad sweep, and for one of which no run loads.
  explicit Job(const Options& options);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const SweepFile& sweep() const { return sweep_; }
  [[nodiscard]] const Identity& identity() const { return identity_; }
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
  // Of the largest of a few runs.
  [[nodiscard]] std::size_t typical_bytes() const { return typical_bytes_; }

  // Throws InputError for a bad value.
  [[nodiscard]] LoadedRun load(std::uint32_t run) const;
  // Equal for runs whose settings let them share launches.
  [[nodiscard]] std::uint32_t kind(std::uint32_t run) const;
  // An error's message without the scene's path, which depends on where the batch was started.
  [[nodiscard]] std::string cause(const Error& error) const;

 private:
  void refuse_overruled_keys() const;
  [[nodiscard]] LoadedRun find_sound_run() const;
  [[nodiscard]] std::string hash_of_files(const LoadedRun& sound) const;
  [[nodiscard]] Identity identify(const LoadedRun& sound) const;

  Options options_;
  SweepFile sweep_;
  std::string scene_bytes_;
  mutable scene_file::SceneFiles files_;
  std::vector<const Axis*> setting_axes_;
  std::size_t typical_bytes_ = 0;
  Identity identity_;
};

}  // namespace scree::batch

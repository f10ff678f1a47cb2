#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scree/scene.h"

// World and Worlds save checkpoints, and are made from them. docs/checkpoints.md describes the file.
namespace scree {

/// How far one output of a Recorder had got.
struct OutputMark {
  std::uint64_t size = 0;      ///< A dump's frames, or a file's bytes. 0 if it has no frame.
  std::uint64_t checksum = 0;  ///< The CRC-32 of the poses in a dump's last frame, or of a file's bytes.
  std::uint64_t first_step = 0;
  std::uint64_t last_step = 0;
  std::string path{};  ///< Absolute. Empty for standard output.
  /// If a resumed run went without this output, the step of the first frame that it is owed. Otherwise 0.
  std::uint64_t owed_step = 0;
};

/// What lets a later Recorder know this one's outputs, and go on with them.
struct RecorderMark {
  std::string scene_hash{};
  OutputMark dump{};
  OutputMark csv{};
  OutputMark series{};
  OutputMark events{};
  double frame_rate = 0;
};

/// What a checkpoint keeps for the program that runs a world. The world itself reads none of it.
struct RunNotes {
  std::uint64_t last_step = 0;           ///< At which the run was to end.
  std::vector<std::string> overrides{};  ///< That the scene was loaded with.
  std::optional<std::uint64_t> every{};  ///< Steps between frames,
  std::optional<double> fps{};           ///< or frames a simulated second.
  RecorderMark outputs{};
  bool contacts = false;     ///< Whether the dump's frames hold them.
  std::string scene_file{};  ///< Absolute, so that a run that is resumed from any folder can spare it.
};

/// The whole of a world, or of several, with their scenes.
class Checkpoint {
 public:
  /// Throws InputError if the file is damaged, is not a checkpoint, or is of a later format.
  explicit Checkpoint(const std::filesystem::path& file);

  [[nodiscard]] std::uint32_t worlds() const;
  [[nodiscard]] const Scene& scene(std::uint32_t world = 0) const;
  /// Of the first world.
  [[nodiscard]] std::uint64_t step() const;
  [[nodiscard]] const RunNotes& notes() const;

  /// Changes each scene's `settings.max_pairs`, which alters no step that it allows. Throws InputError if out of range.
  void set_max_pairs(std::uint32_t max_pairs);

 private:
  friend class World;
  friend class Worlds;
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

/// Sixteen hex digits that tell two scenes apart, but for their `source`, `settings.steps` and `settings.max_pairs`.
/// They may change between releases.
std::string scene_hash(const Scene& scene);

}  // namespace scree

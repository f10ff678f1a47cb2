#pragma once

#include <filesystem>
#include <set>

#include "host/io/checkpoint/columns.h"
#include "host/sim/engine/saved_state.h"
#include "scree/checkpoint.h"

namespace scree {

struct Checkpoint::Contents {
  std::filesystem::path file;
  std::vector<Scene> scenes;       // at least one
  std::vector<SavedWorld> worlds;  // the same
  RunNotes notes;
  std::uint32_t checksum = 0;
};

namespace checkpoint {

// Writes one simulation's checkpoints.
class Saver {
 public:
  Saver() = default;
  // For a lone world, of whose scene it keeps the columns.
  explicit Saver(const Scene& scene);

  // Of a checkpoint that the world goes on from.
  void adopt(std::uint32_t checksum) { own_.insert(checksum); }
  // Atomically, and through to the disk. Throws as World::save() does.
  void save(const std::filesystem::path& file, SavedState state, const RunNotes& notes, bool overwrite);
  void save(const std::filesystem::path& file, const std::vector<Scene>& scenes, std::vector<SavedWorld> worlds,
            const RunNotes& notes, bool overwrite);

 private:
  void write(const std::filesystem::path& file, const Columns& state, const RunNotes& notes, bool overwrite);

  Columns scene_{"scene"};
  std::vector<std::filesystem::path> inputs_;
  std::set<std::uint32_t> own_;  // the checksums of those that it may replace
};

}  // namespace checkpoint
}  // namespace scree

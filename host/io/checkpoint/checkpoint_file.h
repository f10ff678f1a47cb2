#pragma once

#include <filesystem>
#include <set>

#include "host/io/checkpoint/columns.h"
#include "host/sim/engine/saved_state.h"
#include "scree/checkpoint.h"

namespace scree {

struct Checkpoint::Contents {
  std::filesystem::path file;
  Scene scene;
  SavedState state;
  RunNotes notes;
  std::uint32_t checksum = 0;
};

namespace checkpoint {

// Writes one world's checkpoints.
class Saver {
 public:
  explicit Saver(const Scene& scene);

  // Of a checkpoint that the world goes on from.
  void adopt(std::uint32_t checksum) { own_.insert(checksum); }
  // Atomically, and through to the disk. Throws as World::save() does.
  void save(const std::filesystem::path& file, SavedState state, const RunNotes& notes, bool overwrite);

 private:
  Columns scene_;
  std::vector<std::filesystem::path> inputs_;
  std::set<std::uint32_t> own_;  // the checksums of those that it may replace
};

}  // namespace checkpoint
}  // namespace scree

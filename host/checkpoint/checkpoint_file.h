#pragma once

#include <filesystem>

#include "host/checkpoint/columns.h"
#include "host/world/saved_state.h"
#include "scree/checkpoint.h"

namespace scree {

struct Checkpoint::Contents {
  std::filesystem::path file;
  Scene scene;
  SavedState state;
  RunNotes notes;
};

namespace checkpoint {

// Atomically, and through to the disk. Throws RunError.
void write_file(const std::filesystem::path& file, const Columns& scene, SavedState state, const RunNotes& notes);

}  // namespace checkpoint
}  // namespace scree

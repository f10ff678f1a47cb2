#pragma once

#include <filesystem>

#include "scree/frames.h"

namespace scree {

// Throws InputError unless every output can be written, and none would replace another, the scene's file or a
// stranger's files. It changes nothing.
void check_outputs(const RecorderOptions& options, const std::filesystem::path& scene_file, bool dump_goes_on = false);

}  // namespace scree

#pragma once

#include <filesystem>
#include <string>

#include "host/base/input_file.h"

namespace scree::fuzz {

inline std::filesystem::path source_path(const std::filesystem::path& name) { return SCREE_SOURCE_DIR / name; }
inline std::string source_file(const std::filesystem::path& name) { return read_whole(source_path(name), 1U << 20U); }

}  // namespace scree::fuzz

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace scree::scene_file {

inline constexpr std::uintmax_t kMaxFileBytes = 1U << 30U;

// For errors.
struct FileKind {
  std::string_view name;
  std::string_view how_to_shrink;
};

// Reads pipes too.
std::string read_file(const std::filesystem::path& file, const FileKind& kind);

// From UTF-8, or UTF-16 or UTF-32 with a byte-order mark. Drops any mark. The result may be a view of `storage`.
std::string_view to_utf8(std::string_view bytes, std::string& storage);

}  // namespace scree::scene_file

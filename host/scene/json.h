#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Errors from this folder's helpers are InputErrors that leave out the file, which scene_file.cpp adds.
namespace scree::scene_file {

inline constexpr std::size_t kMaxDepth = 64;

// A parsed document. nlohmann's own trees either lose the order of keys, or take quadratic time on a large table.
struct Json {
  struct Member;
  using Array = std::vector<Json>;
  using Object = std::vector<Member>;

  // Whole numbers from 0 up are held exactly, since a seed may use all 64 bits.
  std::variant<std::nullptr_t, bool, double, std::uint64_t, std::string, Array, Object> value;
};

struct Json::Member {
  std::string key;
  Json value;
};

// Parses UTF-8. Allows comments. Refuses repeated keys, and nesting beyond kMaxDepth.
Json parse_json(std::string_view text);

}  // namespace scree::scene_file

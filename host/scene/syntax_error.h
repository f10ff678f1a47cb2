#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace scree::scene_file {

// "line 3, column 7", as an editor counts them.
std::string line_and_column(std::string_view text, std::size_t offset);

// Turns nlohmann's report into the place, the likely mistake and its remedy.
std::string describe_syntax_error(std::string_view text, std::size_t bytes_read, std::string_view path,
                                  std::string_view report);

}  // namespace scree::scene_file

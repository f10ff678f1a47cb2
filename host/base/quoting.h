#pragma once

#include <string>
#include <string_view>

namespace scree {

// With control characters written as in \u000a, so that it can neither break a line nor steer a terminal.
std::string on_one_line(std::string_view text);

// On one line, as a JSON string. Batch journals hold checksums of this very spelling.
std::string quoted_text(std::string_view text);

// In quotes if it has a character that some program takes for a separator.
std::string csv_cell(std::string_view text);

}  // namespace scree

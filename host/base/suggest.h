#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scree::scene_file {

// Whether it is but a slip from one of them.
bool is_near(std::string_view word, const std::vector<std::string_view>& known);

// `unknown key "raduis"; did you mean "radius"?`, or a list of what is known where nothing is close.
std::string unknown_word(std::string_view kind, std::string_view word, const std::vector<std::string_view>& known);

}  // namespace scree::scene_file

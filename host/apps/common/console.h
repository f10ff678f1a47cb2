#pragma once

#include <filesystem>
#include <string_view>

namespace scree::cli {

// To standard error. A run does not fail because nobody is listening.
void print_note(std::string_view text);

// To standard output, or to a file for which "-" stands for it. Throws RunError if the text does not arrive.
void print_result(std::string_view text, const std::filesystem::path& file = "-");

// The columns of standard error, or 0 if it is not a terminal on which a line can be redrawn.
int terminal_width();

}  // namespace scree::cli

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Figures as people read them. The files for programs keep every digit.
namespace scree::cli {

std::string count_text(std::uint64_t count);                                               // 1,000,000
std::string count_text(std::uint64_t count, std::string_view one, std::string_view many);  // 1 body, 2 bodies
std::string figure_text(double value);                                                     // 0.0123, 45.6, 7890
std::string bytes_text(double bytes);                                                      // 1.23 GB
std::string length_text(double metres);                                                    // 1.23 mm
std::string duration_text(double seconds);                                                 // 45.6 ms, 2 min 05 s

// A line of a report, with the values of all lines in one column.
std::string row(std::string_view label, std::string_view value);

}  // namespace scree::cli

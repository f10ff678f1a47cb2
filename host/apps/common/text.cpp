#include "host/apps/common/text.h"

#include <fmt/core.h>

#include <cmath>

namespace scree::cli {

std::string count_text(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string count_text(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count_text(count), count == 1 ? one : many);
}

std::string figure_text(double value) {
  const bool is_plain_integer = std::abs(value) >= 100 && std::abs(value) < 1e6;
  return is_plain_integer ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string bytes_text(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return fmt::format("{} {}", figure_text(bytes), unit);
    bytes /= 1000;
  }
  return figure_text(bytes) + " TB";
}

std::string length_text(double metres) {
  return metres < 1 ? figure_text(metres * 1000) + " mm" : figure_text(metres) + " m";
}

std::string duration_text(double seconds) {
  if (seconds < 0.9995) return figure_text(seconds * 1000) + " ms";
  if (seconds < 59.95) return figure_text(seconds) + " s";
  const double whole = std::round(seconds);
  if (whole < 3600) return fmt::format("{:.0f} min {:02.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  const double minutes = std::round(seconds / 60);
  return fmt::format("{:.0f} h {:02.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string row(std::string_view label, std::string_view value) { return fmt::format("{:<11}{}\n", label, value); }

}  // namespace scree::cli

#include "host/base/quoting.h"

#include <fmt/core.h>

namespace scree {
namespace {

std::string escaped(std::string_view text, std::string_view specials, char escape) {
  std::string result;
  for (const char letter : text) {
    if (specials.find(letter) != std::string_view::npos) result += escape;
    result += letter;
  }
  return result;
}

}  // namespace

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    line += code < 0x20 || code == 0x7F ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return line;
}

std::string quoted_text(std::string_view text) { return '"' + on_one_line(escaped(text, "\"\\", '\\')) + '"'; }

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",;\"\t\r\n ") == std::string_view::npos) return std::string(text);
  return '"' + escaped(text, "\"", '"') + '"';
}

}  // namespace scree

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "scree/math.h"

namespace scree::mesh_file {

std::string lower_case(std::string_view text);

// The words of a text file, line by line, in any encoding of scene files and with any line endings. A # starts a
// comment, and a backslash after a space at the end of a line continues it.
class TextLines {
 public:
  explicit TextLines(std::string_view bytes);
  TextLines(const TextLines&) = delete;
  TextLines& operator=(const TextLines&) = delete;

  // Goes to the next line that has a word, if there is one.
  bool next_line();

  // Empty at the end of the line.
  std::string_view word();
  double number();
  Vec3 point();
  [[nodiscard]] std::int64_t whole_number(std::string_view word) const;

  // What follows the current line.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const;

 private:
  void take_line();
  void skip_blanks();

  std::string storage_;
  std::string_view rest_;
  std::string_view line_;
  std::size_t line_number_ = 0;
};

}  // namespace scree::mesh_file

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "scree/math.h"

namespace scree::mesh_file {

std::string lower_case(std::string_view text);
// In ASCII.
bool is_printable(std::string_view text);

// The words of a text file, line by line, in any encoding of scene files and with any line endings. A # starts a
// comment. Zero bytes may pad either end of a line.
class TextLines {
 public:
  explicit TextLines(std::string_view bytes);
  TextLines(const TextLines&) = delete;
  TextLines& operator=(const TextLines&) = delete;

  // Goes to the next line that has a word, if there is one.
  bool next_line();

  // Adds the lines that a backslash continues this one with, as in an OBJ.
  void join_continued();
  // Allows any number of zero bytes at the end, for a format that can tell by itself when it is cut short.
  void drop_final_zeros() { rest_ = rest_.substr(0, rest_.find_last_not_of('\0') + 1); }

  // Empty at the end of the line.
  std::string_view word();
  double number();
  Vec3 point();
  [[nodiscard]] std::int64_t whole_number(std::string_view word) const;

  // What follows the current line.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  // Whether the current line has a line ending, which the last one of a file that was cut short lacks.
  [[nodiscard]] bool is_ended() const { return is_ended_; }
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const;

 private:
  void take_line();
  void skip_blanks();

  std::string storage_;
  std::string joined_;
  std::string_view rest_;
  std::string_view line_;
  std::size_t line_number_ = 0;
  bool is_ended_ = false;
};

}  // namespace scree::mesh_file

#include "host/scene/mesh_file/text_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "host/model/field_error.h"
#include "host/scene/scene_text.h"

namespace scree::mesh_file {
namespace {

// With the mark that DOS put at the end of a file.
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\x1A'; }

template <class Test>
std::size_t length_until(std::string_view text, Test test) {
  return static_cast<std::size_t>(std::find_if(text.begin(), text.end(), test) - text.begin());
}

template <class T>
bool parse(std::string_view word, T& value) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

TextLines::TextLines(std::string_view bytes) : rest_(scene_file::to_utf8(bytes, storage_)) {}

void TextLines::take_line() {
  line_ = rest_.substr(0, length_until(rest_, [](char c) { return c == '\n' || c == '\r'; }));
  rest_.remove_prefix(line_.size());
  // Binary data may follow a header's last line, so take no more than its ending.
  rest_.remove_prefix(std::min<std::size_t>(rest_.size(), rest_.starts_with("\r\n") ? 2 : 1));
  ++line_number_;
}

void TextLines::skip_blanks() {
  line_.remove_prefix(length_until(line_, [](char c) { return !is_blank(c); }));
  if (line_.starts_with('#')) line_ = {};
}

bool TextLines::next_line() {
  line_ = {};
  while (line_.empty() && !rest_.empty()) {
    take_line();
    skip_blanks();
  }
  return !line_.empty();
}

std::string_view TextLines::word() {
  while (line_ == "\\") {
    take_line();
    skip_blanks();
  }
  const std::string_view result = line_.substr(0, length_until(line_, [](char c) { return is_blank(c) || c == '#'; }));
  line_.remove_prefix(result.size());
  skip_blanks();
  return result;
}

double TextLines::number() {
  const std::string_view text = word();
  double value = 0;
  if (!parse(text, value)) fail_expecting("a number such as -1.5", text);
  return value;
}

Vec3 TextLines::point() { return {number(), number(), number()}; }  // braces keep the order

std::int64_t TextLines::whole_number(std::string_view word) const {
  std::int64_t value = 0;
  if (!parse(word, value)) fail_expecting("a whole number", word);
  return value;
}

void TextLines::fail(std::string_view problem) const {
  throw InputError(fmt::format("line {}: {}", line_number_, problem));
}

void TextLines::fail_expecting(std::string_view expected, std::string_view found) const {
  fail(fmt::format("expected {}, but found {}; mend the line, or export the mesh again", expected,
                   found.empty() ? "the end of the line" : model::in_quotes(found)));
}

}  // namespace scree::mesh_file

#include "host/scene/mesh_file/text_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "host/base/field_error.h"
#include "host/base/scene_text.h"

namespace scree::mesh_file {
namespace {

// With the mark that DOS put at the end of a file.
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\x1A'; }
bool is_filler(char c) { return c == '\0' || is_blank(c); }

template <class Test>
std::size_t length_until(std::string_view text, Test test) {
  return static_cast<std::size_t>(std::find_if(text.begin(), text.end(), test) - text.begin());
}

// A crash or a failed download leaves a hole of zero bytes, which could hide whole lines. A few may end any line, and
// more may pad a name or the file.
bool has_hole(std::string_view line, bool is_last) {
  static constexpr std::array<char, 257> kZeros{};
  if (line.find({kZeros.data(), 8}) == std::string_view::npos) return false;
  const std::string text = lower_case(line.substr(length_until(line, [](char c) { return !is_blank(c); })));
  const auto starts = [&](std::string_view word) { return text.starts_with(word); };
  const std::array names{"solid", "endsolid", "comment", "obj_info", "o ", "g ", "usemtl", "mtllib", "#"};
  const bool is_padded = std::ranges::any_of(names, starts) || (is_last && std::ranges::all_of(line, is_filler));
  return !is_padded || line.find({kZeros.data(), kZeros.size()}) != std::string_view::npos;
}

// Old C runtimes print what is not finite as in -1.#IND00, so that # starts no comment.
std::size_t word_length(std::string_view line) {
  const std::string_view word = line.substr(0, length_until(line, is_blank));
  const std::size_t mark = word.find('#');
  if (mark == std::string_view::npos || word.substr(0, mark).ends_with('.')) return word.size();
  const auto follows = [&](std::string_view name) { return word.substr(mark + 1).starts_with(name); };
  return std::ranges::any_of(std::array{"IND", "INF", "NAN", "QNAN", "SNAN"}, follows) ? word.size() : mark;
}

template <class T>
std::errc parse(std::string_view word, T& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

bool starts_vertex_or_face(std::string_view text) {
  text.remove_prefix(length_until(text, [](char c) { return !is_blank(c); }));
  return text.size() > 1 && std::string_view("vfVF").find(text[0]) != std::string_view::npos && is_blank(text[1]);
}

// Whether this is a vertex or a face, with too few words for one.
bool lacks_words(std::string_view line) {
  const std::string start = lower_case(line.substr(0, 2));
  if (start.size() < 2 || (start[0] != 'v' && start[0] != 'f') || (start[1] >= 'a' && start[1] <= 'z')) return false;
  std::size_t words = 1;
  for (std::size_t i = 1; i < line.size(); ++i) words += is_blank(line[i - 1]) && !is_blank(line[i]) ? 1 : 0;
  return words < 4;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

bool is_printable(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

TextLines::TextLines(std::string_view bytes) : rest_(scene_file::to_utf8(bytes, storage_)) {}

void TextLines::take_line() {
  line_ = rest_.substr(0, length_until(rest_, [](char c) { return c == '\n' || c == '\r'; }));
  rest_.remove_prefix(line_.size());
  is_ended_ = !rest_.empty();
  // Binary data may follow a header's last line, so take no more than its ending.
  rest_.remove_prefix(std::min<std::size_t>(rest_.size(), rest_.starts_with("\r\n") ? 2 : 1));
  ++line_number_;
  if (has_hole(line_, rest_.empty()))
    fail("a stretch of the file is all zero bytes; it is damaged, so copy or export it again");
  while (!line_.empty() && is_filler(line_.back())) line_.remove_suffix(1);
  while (line_.starts_with('\0')) line_.remove_prefix(1);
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

// Some writers wrap within a word, and others put the break in place of a blank. Only the first leaves enough words.
void TextLines::join_continued() {
  if (!line_.ends_with('\\')) return;
  std::string spaced;
  joined_.clear();
  while (line_.ends_with('\\') && !rest_.empty()) {
    line_.remove_suffix(1);
    if (starts_vertex_or_face(rest_)) break;  // the backslash ended a name or a Windows path
    joined_ += line_;
    spaced.append(line_).push_back(' ');
    take_line();
  }
  joined_ += line_;
  if (lacks_words(joined_)) joined_ = spaced.append(line_);
  line_ = joined_;
  skip_blanks();
}

std::string_view TextLines::word() {
  const std::string_view result = line_.substr(0, word_length(line_));
  line_.remove_prefix(result.size());
  skip_blanks();
  return result;
}

double TextLines::number() {
  const std::string_view text = word();
  double value = 0;
  const std::errc error = parse(text, value);
  if (error == std::errc::result_out_of_range && lower_case(text).find("e-") != std::string::npos) return 0;
  if (error != std::errc()) fail_expecting("a number such as -1.5", text);
  return value;
}

Vec3 TextLines::point() { return {number(), number(), number()}; }  // braces keep the order

std::int64_t TextLines::whole_number(std::string_view word) const {
  std::int64_t value = 0;
  if (parse(word, value) != std::errc()) fail_expecting("a whole number", word);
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

#include "host/scene/syntax_error.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/field_error.h"

namespace scree::scene_file {
namespace {

struct Mistake {
  std::size_t offset;
  std::string advice;
};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// The run of letters, digits and signs around an offset, or just before it.
std::string_view word_at(std::string_view text, std::size_t offset) {
  const auto in_word = [](char c) { return model::is_word_character(c) || c == '.' || c == '+'; };
  std::size_t begin = offset;
  std::size_t end = offset;
  while (begin > 0 && in_word(text[begin - 1])) --begin;
  while (end < text.size() && in_word(text[end])) ++end;
  return text.substr(begin, end - begin);
}

// The parser's own words, without its preamble or its echo of the input.
std::string_view summary(std::string_view report) {
  report = report.substr(0, report.find("; last read"));
  const std::size_t dash = report.find(" - ");
  return dash == std::string_view::npos ? report : report.substr(dash + 3);
}

std::string string_advice(std::string_view problem, char last) {
  if (contains(problem, "UTF-8")) return "this text is not valid UTF-8; save the file as UTF-8";
  if (last == '\n' || last == '\r') return "the text in quotes runs past the end of the line; add the closing quote";
  if (contains(problem, "after backslash")) return R"(this is not an escape; write a backslash as \\)";
  return std::string(problem);
}

std::string token_advice(std::string_view problem, char last) {
  if (last == '\'') return "JSON has no single quotes; use double quotes";
  if (last == '`') return "found a Markdown code fence; remove the lines of backticks";
  if (last == '#' || contains(problem, "invalid comment")) return "a comment is written // like this, or /* this */";
  if (static_cast<unsigned char>(last) >= 0x80) {
    return "found a non-ASCII character outside quotes; replace curly quotes, dashes and spaces with plain ones";
  }
  if (contains(problem, "invalid literal")) return model::in_quotes({&last, 1}) + " has no meaning in JSON; remove it";
  if (contains(problem, "expected end of input")) return "there is more after the end; check the brackets before this";
  if (problem == "unexpected '}'; expected string literal" || problem.starts_with("unexpected ']'; expected '['")) {
    return fmt::format("a value is missing before '{}'; remove the trailing comma", last);
  }
  const bool wants_closer = problem.ends_with("expected '}'") || problem.ends_with("expected ']'");
  if (wants_closer) return fmt::format("{} or ','; check for a missing comma or bracket", problem);
  return fmt::format("this is not valid JSON: {}", problem);
}

bool follows_number(std::string_view text, std::size_t slash) {
  const std::size_t last = text.substr(0, slash).find_last_not_of(" \t");
  return text.substr(slash).starts_with('/') && last != std::string_view::npos && text[last] >= '0' &&
         text[last] <= '9';
}

Mistake diagnose(std::string_view text, std::size_t bytes_read, std::string_view report) {
  const std::string_view problem = summary(report);
  const std::size_t offset = std::clamp<std::size_t>(bytes_read, 1, text.size() + 1) - 1;
  const std::string_view word = word_at(text, offset);
  const auto word_offset = static_cast<std::size_t>(word.data() - text.data());
  if (contains(problem, "number overflow")) {
    return {word_offset, fmt::format("the number {} is too large; it must be finite", model::in_quotes(word))};
  }
  if (contains(problem, "invalid comment") && follows_number(text, offset - 1)) {
    return {offset - 1, "JSON has no fractions; write the number as a decimal, as in 0.0125"};
  }
  if (offset == text.size()) {
    return {offset,
            "the JSON ends too soon; check that it is whole, and that brackets, quotes and comments are closed"};
  }
  if (contains(problem, "invalid string")) return {offset, string_advice(problem, text[offset])};
  const bool bad_word = contains(problem, "invalid literal") || contains(problem, "invalid number") ||
                        (word.size() > 1 && word[0] == '0' && word[1] >= '0' && word[1] <= '9');
  if (!bad_word || word.empty()) return {offset, token_advice(problem, text[offset])};
  return {word_offset, fmt::format("{} is not JSON; write a finite number as in 0.5 or -2e3, true or false in lower "
                                   "case, and keys and text in double quotes",
                                   model::in_quotes(word))};
}

}  // namespace

std::string line_and_column(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  std::size_t column = 1;
  for (std::size_t i = 0; i < offset; ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) {
      ++line;
      column = 1;
    } else if (text[i] != '\r' && !model::continues_character(text[i])) {
      ++column;
    }
  }
  return fmt::format("line {}, column {}", line, column);
}

std::string describe_syntax_error(std::string_view text, std::size_t bytes_read, std::string_view path,
                                  std::string_view report) {
  const Mistake mistake = diagnose(text, bytes_read, report);
  return fmt::format("{}{}{}: {}", line_and_column(text, mistake.offset), path.empty() ? "" : ", at ", path,
                     mistake.advice);
}

}  // namespace scree::scene_file

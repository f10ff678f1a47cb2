#include "tests/cuda_offline/ptx/tokens.h"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "tests/cuda_offline/ptx/syntax.h"

namespace scree::ptx {
namespace {

bool in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
}

}  // namespace

std::string Tokens::next() {
  if (done()) fail("the text ends too soon");
  std::string token(token_);
  advance();
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) fail("expected '" + std::string(token) + "' before '" + std::string(token_) + "'");
}

void Tokens::skip_line() {
  for (const std::size_t line = line_; !done() && line_ == line;) advance();
}

void Tokens::fail(const std::string& why) const { throw Unsupported("PTX line " + std::to_string(line_) + ": " + why); }

void Tokens::advance() {
  skip_blanks();
  token_ = rest_.substr(0, token_length());
  rest_.remove_prefix(token_.size());
}

void Tokens::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      length = std::min(rest_.find("*/"), rest_.size() - 2) + 2;
    } else if (std::isspace(static_cast<unsigned char>(rest_[0])) == 0) {
      return;
    }
    line_ += static_cast<std::size_t>(std::ranges::count(rest_.substr(0, length), '\n'));
    rest_.remove_prefix(length);
  }
}

std::size_t Tokens::token_length() const {
  if (rest_.empty()) return 0;
  if (rest_[0] == '"') return std::min(rest_.find('"', 1), rest_.size() - 1) + 1;
  if (!in_word(rest_[0]) && rest_[0] != '-' && rest_[0] != '!') return 1;
  std::size_t length = 1;
  while (length < rest_.size()) {
    if (rest_.substr(length).starts_with("::")) {
      length += 2;
    } else if (in_word(rest_[length])) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

bool is_literal(std::string_view word) {
  return !word.empty() && (word[0] == '-' || std::isdigit(static_cast<unsigned char>(word[0])) != 0);
}

std::uint64_t literal_bits(std::string_view word) {
  std::string_view digits = word;
  const bool negative = digits.starts_with('-');
  if (negative) digits.remove_prefix(1);
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = digits.starts_with('0') ? 8 : 10;
  const std::string_view hex_marks = negative ? "xX" : "xXfFdD";
  if (base == 8 && digits.size() > 2 && hex_marks.find(digits[1]) != std::string_view::npos) {
    base = 16;
    digits.remove_prefix(2);
  }
  std::uint64_t bits = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bits, base);
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    throw Unsupported("unknown constant " + std::string(word));
  }
  return negative ? 0 - bits : bits;
}

std::vector<std::string> split_opcode(std::string_view opcode) {
  std::vector<std::string> parts(1);
  for (const char c : opcode) {
    if (c == '.') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  if (!text) return name;
  constexpr std::string_view kNamespace = "scree::kernels::";
  std::string plain = text.get();
  for (auto at = plain.find(kNamespace); at != std::string::npos; at = plain.find(kNamespace, at)) {
    plain.erase(at, kNamespace.size());
  }
  const std::size_t parameters = plain.find(">(");
  return parameters == std::string::npos ? plain : plain.substr(0, parameters + 1);
}

}  // namespace scree::ptx

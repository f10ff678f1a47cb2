#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace scree::ptx {

// Cuts PTX into words, strings and single marks, leaving out comments.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  [[nodiscard]] bool done() const { return token_.empty(); }
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  std::string next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skip_line();
  [[noreturn]] void fail(const std::string& why) const;

 private:
  void advance();
  void skip_blanks();
  [[nodiscard]] std::size_t token_length() const;

  std::string_view rest_;
  std::string_view token_;
  std::size_t line_ = 1;
};

}  // namespace scree::ptx

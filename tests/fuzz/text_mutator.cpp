#include "tests/fuzz/text_mutator.h"

#include <algorithm>
#include <array>

namespace scree::fuzz {
namespace {

constexpr std::array kEdgeNumbers{"0",
                                  "1",
                                  "2",
                                  "3",
                                  "7",
                                  "-1",
                                  "0.5",
                                  "1e-3",
                                  "1e-6",
                                  "1e-9",
                                  "1e-30",
                                  "1e-46",
                                  "1e-200",
                                  "5e-324",
                                  "100",
                                  "1e4",
                                  "1e6",
                                  "1e9",
                                  "3e38",
                                  "1e39",
                                  "1e308",
                                  "-1e308",
                                  "65536",
                                  "2147483648",
                                  "4294967295",
                                  "4294967296",
                                  "18446744073709551615",
                                  "-9223372036854775808"};
constexpr std::array kEmptyValues{"null", "true", "false", "[]", "{}", "[[]]", "\"\""};

struct Stretch {
  std::size_t start = 0;
  std::size_t size = 0;
};

// The first at or after a place. At the end of the text it is empty.
Stretch number_from(std::string_view text, std::size_t place) {
  const std::size_t start = std::min(text.find_first_of("-0123456789", place), text.size());
  return {start, std::min(text.find_first_not_of("+-.e0123456789", start), text.size()) - start};
}

// The value of the first key at or after a place.
Stretch value_from(std::string_view text, std::size_t place) {
  const std::size_t colon = text.find(':', place);
  if (colon == std::string_view::npos) return {text.size(), 0};
  std::size_t end = colon + 1;
  for (int depth = 0; end < text.size(); ++end) {
    if (text[end] == '[' || text[end] == '{') ++depth;
    if (text[end] == ']' || text[end] == '}') --depth;
    if (depth < 0 || (depth == 0 && text[end] == ',')) break;
  }
  return {colon + 1, end - colon - 1};
}

// With its key, and the comma after it.
Stretch member_from(std::string_view text, std::size_t place) {
  const Stretch value = value_from(text, place);
  const std::size_t start = text.find_last_of("{,", value.start - 1) + 1;
  return {start, value.start + value.size + 1 - start};
}

}  // namespace

void mutate_text(std::string& text, Mutation& mutation) {
  if (text.empty() || mutation.one_in(3)) return mutation.scramble(text);
  const auto anywhere = [&] { return mutation.below(text.size()); };
  const auto copy_of = [&](Stretch stretch) { return text.substr(stretch.start, stretch.size); };
  const auto put = [&](Stretch stretch, const std::string& with) { text.replace(stretch.start, stretch.size, with); };
  const std::size_t place = anywhere();
  switch (mutation.below(8)) {
    case 0:
      return put(value_from(text, place), kEmptyValues[mutation.below(kEmptyValues.size())]);
    case 1:
      return put(value_from(text, place), copy_of(value_from(text, anywhere())));
    case 2:
      return put(member_from(text, place), "");
    case 3:
      return put({member_from(text, place).start, 0}, copy_of(member_from(text, anywhere())));
    default:
      return put(number_from(text, place), kEdgeNumbers[mutation.below(kEdgeNumbers.size())]);
  }
}

}  // namespace scree::fuzz

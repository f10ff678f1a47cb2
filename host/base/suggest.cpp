#include "host/base/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/base/field_error.h"

namespace scree::scene_file {
namespace {

constexpr std::size_t kLongestCompared = 48;
constexpr std::size_t kMostListed = 32;

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Insertions, deletions, changes and swaps of neighbours, whatever the case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, kLongestCompared);
  b = b.substr(0, kLongestCompared);
  const auto same = [&](std::size_t i, std::size_t j) { return lower(a[i - 1]) == lower(b[j - 1]); };
  std::array<std::array<std::size_t, kLongestCompared + 1>, 3> rows{};
  const auto cost = [&](std::size_t i, std::size_t j) -> std::size_t& { return rows[i % 3][j]; };
  for (std::size_t j = 0; j <= b.size(); ++j) cost(0, j) = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost(i, 0) = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost(i, j) = std::min({cost(i - 1, j) + 1, cost(i, j - 1) + 1, cost(i - 1, j - 1) + (same(i, j) ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j);
      if (swapped) cost(i, j) = std::min(cost(i, j), cost(i - 2, j - 2) + 1);
    }
  }
  return cost(a.size(), b.size());
}

// An abbreviation such as "pos" counts as one slip.
std::size_t distance(std::string_view word, std::string_view known) {
  return word.size() >= 3 && known.starts_with(word) ? 1 : edit_distance(word, known);
}

}  // namespace

bool is_near(std::string_view word, const std::vector<std::string_view>& known) {
  const std::size_t most = std::max<std::size_t>(1, std::min(word.size(), kLongestCompared) / 3);
  return std::ranges::any_of(known, [&](std::string_view other) { return distance(word, other) <= most; });
}

std::string unknown_word(std::string_view kind, std::string_view word, const std::vector<std::string_view>& known) {
  const std::string start = fmt::format("unknown {} {}", kind, model::in_quotes(word));
  if (known.empty()) return fmt::format("{}; the scene names no {}, so define it first", start, kind);
  const std::string_view nearest = *std::min_element(
      known.begin(), known.end(), [&](auto a, auto b) { return distance(word, a) < distance(word, b); });
  if (is_near(word, known)) {
    return fmt::format("{}; did you mean {}?", start, model::in_quotes(nearest));
  }
  std::string list;
  for (std::size_t i = 0; i < std::min(known.size(), kMostListed); ++i) {
    list += (i == 0 ? "" : ", ") + model::in_quotes(known[i]);
  }
  if (known.size() == 1) return fmt::format("{}; the only one is {}", start, list);
  return fmt::format("{}; the nearest is {}, out of {}{}", start, model::in_quotes(nearest), list,
                     known.size() > kMostListed ? " and more" : "");
}

}  // namespace scree::scene_file

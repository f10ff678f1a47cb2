#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

namespace scree::model {

// Sorts records that start with a vertex's number. Bucketing by it leaves only a few records to compare in each.
template <std::size_t N>
void sort_by_vertex(std::vector<std::array<std::uint32_t, N>>& records, std::size_t vertices) {
  std::vector<std::uint32_t> next(vertices + 1);
  for (const auto& record : records) ++next[record[0] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::array<std::uint32_t, N>> sorted(records.size());
  for (const auto& record : records) sorted[next[record[0]]++] = record;
  std::uint32_t start = 0;
  for (const std::uint32_t end : next) {
    std::sort(sorted.begin() + start, sorted.begin() + end);
    start = end;
  }
  records = std::move(sorted);
}

}  // namespace scree::model

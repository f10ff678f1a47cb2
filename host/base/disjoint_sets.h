#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace scree {

// A union-find in which a set's root is its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t members) : parent_(members) { std::iota(parent_.begin(), parent_.end(), 0); }

  std::uint32_t root_of(std::uint32_t member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    const auto [lower, higher] = std::minmax({root_of(a), root_of(b)});
    parent_[higher] = lower;
  }

 private:
  std::vector<std::uint32_t> parent_;
};

}  // namespace scree

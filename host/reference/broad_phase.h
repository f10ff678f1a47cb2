#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <vector>

#include "host/reference/shape.h"

namespace scree::reference {

struct Aabb {
  dvec3 lower{};
  dvec3 upper{};
};

// Touching counts.
inline bool overlap(const Aabb& a, const Aabb& b) {
  return all(lessThanEqual(a.lower, b.upper)) && all(lessThanEqual(b.lower, a.upper));
}

struct Pair {
  std::uint32_t a = 0;  // the lower index
  std::uint32_t b = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the comparison with 0 in here for a pointer.
  friend auto operator<=>(const Pair&, const Pair&) = default;
};

// The tightest box around a shape; all of space for a plane.
Aabb bounds_of(const PosedShape& posed);

// Visits each pair of boxes that overlap or touch once, in no set order, until the visitor returns false.
void sweep(const std::vector<Aabb>& boxes, const std::function<bool(Pair)>& visit);

// All the pairs that sweep visits, sorted.
std::vector<Pair> overlapping_pairs(const std::vector<Aabb>& boxes);

}  // namespace scree::reference

#include "host/generate/z_order.h"

#include <array>
#include <bit>
#include <numeric>

#include "host/base/in_blocks.h"

namespace scree::model {
namespace {

// For each axis, what each slice of the box adds to a place along the curve. Every bit halves the longest side.
using SliceBits = std::array<std::vector<std::uint32_t>, 3>;

SliceBits slice_bits(glm::dvec3 size, std::uint32_t places) {
  SliceBits slices{{{0}, {0}, {0}}};
  for (std::uint32_t bit = places / 2; bit > 0; bit /= 2) {
    int axis = size.y > size.z ? 1 : 2;
    if (size.x > size[axis]) axis = 0;
    size[axis] /= 2;
    std::vector<std::uint32_t> halves;
    for (const std::uint32_t bits : slices[static_cast<std::size_t>(axis)])
      halves.insert(halves.end(), {bits, bits | bit});
    slices[static_cast<std::size_t>(axis)] = std::move(halves);
  }
  return slices;
}

}  // namespace

std::vector<Ball> in_z_order(std::span<const Ball> balls, const Bounds& bounds) {
  const auto places = static_cast<std::uint32_t>(std::bit_ceil(balls.size() / 4 + 1));
  const glm::dvec3 size = bounds.high - bounds.low;
  const SliceBits slices = slice_bits(size, places);
  std::vector<std::uint32_t> place_of(balls.size());
  in_blocks(balls.size(), [&](Block block) {
    for (std::uint32_t i = block.first; i < block.end; ++i) {
      const glm::dvec3 share = (balls[i].centre - bounds.low) / size;
      for (int axis = 0; axis < 3; ++axis) {
        const std::vector<std::uint32_t>& bits = slices[static_cast<std::size_t>(axis)];
        const auto count = static_cast<double>(bits.size());
        place_of[i] |= bits[static_cast<std::size_t>(std::clamp(share[axis] * count, 0.0, count - 1))];
      }
    }
  });
  std::vector<std::uint32_t> next(places + 1);
  for (const std::uint32_t place : place_of) ++next[place + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Ball> sorted(balls.size());
  for (std::size_t i = 0; i < balls.size(); ++i) sorted[next[place_of[i]]++] = balls[i];
  return sorted;
}

}  // namespace scree::model

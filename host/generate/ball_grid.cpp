#include "host/generate/ball_grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "host/base/in_blocks.h"

namespace scree::model {

BallGrid::BallGrid(std::span<const double> radii, double reach, const Bounds& bounds, double room)
    : reach_(reach),
      origin_(bounds.low),
      level_of_ball_(radii.size()),
      slot_of_ball_(radii.size()),
      filed_(radii.size()),
      numbers_(radii.size()) {
  constexpr int kLevels = 64;
  levels_.resize(kLevels);
  const double largest = radii.empty() ? 0 : std::ranges::max(radii);
  for (std::size_t i = 0; i < radii.size(); ++i) {
    level_of_ball_[i] = static_cast<std::uint8_t>(std::clamp(std::ilogb(largest / radii[i]), 0, kLevels - 1));
    Level& level = levels_[level_of_ball_[i]];
    level.largest_radius = std::max(level.largest_radius, radii[i]);
    ++level.balls;
  }
  while (!levels_.empty() && levels_.back().balls == 0) levels_.pop_back();
  std::size_t slots = 0;
  for (Level& level : levels_) {
    if (level.balls > 0) size_cells(level, bounds.high - bounds.low, room);
    level.first_slot = slots;
    slots += level.slots;
  }
  slot_start_.resize(slots + 1);
}

// A cell has room for about one ball, however sparse they are, so that a giant's search crosses few empty ones.
void BallGrid::size_cells(Level& level, const glm::dvec3& size, double room) const {
  constexpr double kMostCells = 1 << 20;  // along an axis
  const auto balls = static_cast<double>(level.balls);
  double width = std::max(2 * reach_ * level.largest_radius, std::max({size.x, size.y, size.z}) / kMostCells);
  while (width * width * width * balls < 0.7 * room) width *= 1.125;
  level.cells_per_metre = 1 / width;
  level.last_cell = glm::floor(size / width);
  const glm::u64vec3 cells = level.last_cell + 1.0;
  // Odd strides spread the rows over all the slots.
  level.y_stride = cells.x | 1U;
  level.z_stride = (level.y_stride * cells.y) | 1U;
  level.slots = std::bit_ceil(std::min<std::uint64_t>(level.z_stride * cells.z, 4 * level.balls));
  level.wraps = level.slots < level.z_stride * cells.z;
}

void BallGrid::file(std::span<const Ball> balls) {
  in_blocks(balls.size(), [&](Block block) {
    for (std::uint32_t i = block.first; i < block.end; ++i) {
      const Level& level = levels_[level_of_ball_[i]];
      slot_of_ball_[i] =
          static_cast<std::uint32_t>(level.first_slot + level.slot_of(level.cell_of(balls[i].centre - origin_)));
    }
  });
  std::ranges::fill(slot_start_, 0);
  for (const std::uint32_t slot : slot_of_ball_) ++slot_start_[slot];
  std::partial_sum(slot_start_.begin(), slot_start_.end(), slot_start_.begin());
  for (auto i = static_cast<std::uint32_t>(balls.size()); i-- > 0;) numbers_[--slot_start_[slot_of_ball_[i]]] = i;
  in_blocks(balls.size(), [&](Block block) {
    for (std::uint32_t place = block.first; place < block.end; ++place) filed_[place] = balls[numbers_[place]];
  });
}

std::span<const std::uint32_t> BallGrid::near(const Ball& ball, std::vector<std::uint32_t>& scratch) const {
  std::size_t found = 0;
  const auto search_slots = [&](std::size_t first_slot, std::size_t end_slot) {
    const std::uint32_t first = slot_start_[first_slot];
    const std::uint32_t end = slot_start_[end_slot];
    if (scratch.size() < found + (end - first)) scratch.resize(2 * (found + (end - first)));
    // With no branch, since each would be a toss of a coin.
    for (std::uint32_t place = first; place < end; ++place) {
      const glm::dvec3 gap = filed_[place].centre - ball.centre;
      const double within = reach_ * (filed_[place].radius + ball.radius);
      scratch[found] = numbers_[place];
      found += glm::dot(gap, gap) <= within * within ? 1 : 0;
    }
  };
  for (const Level& level : levels_) {
    if (level.balls == 0) continue;
    const double within = reach_ * (ball.radius + level.largest_radius);
    const glm::i64vec3 low = level.cell_of(ball.centre - origin_ - within);
    const glm::i64vec3 high = level.cell_of(ball.centre - origin_ + within);
    const std::size_t run = std::min(static_cast<std::size_t>(high.x - low.x + 1), level.slots);
    const std::size_t found_before = found;
    for (std::int64_t z = low.z; z <= high.z; ++z) {
      for (std::int64_t y = low.y; y <= high.y; ++y) {
        const std::size_t slot = level.slot_of({low.x, y, z});
        search_slots(level.first_slot + slot, level.first_slot + std::min(slot + run, level.slots));
        if (slot + run > level.slots) search_slots(level.first_slot, level.first_slot + slot + run - level.slots);
      }
    }
    if (!level.wraps) continue;
    // Two rows may have shared slots.
    const std::span<std::uint32_t> of_level(scratch.data() + found_before, found - found_before);
    std::ranges::sort(of_level);
    found = found_before + static_cast<std::size_t>(std::unique(of_level.begin(), of_level.end()) - of_level.begin());
  }
  return {scratch.data(), found};
}

}  // namespace scree::model

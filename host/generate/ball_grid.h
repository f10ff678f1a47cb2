#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/generate/ball.h"
#include "host/geometry/box_tree.h"

namespace scree::model {

// Finds the balls near a ball, for any mix of sizes: there is a level of cells for each doubling of the radius.
class BallGrid {
 public:
  // Two balls are near if they would meet with their radii multiplied by `reach`. `room` is roughly the volume that
  // they are spread through, within `bounds`; only the speed depends on those two.
  BallGrid(std::span<const double> radii, double reach, const Bounds& bounds, double room);

  // The balls must have the radii above.
  void file(std::span<const Ball> balls);

  // The filed balls that are near this one, each once, in the front of `scratch`. They include the ball itself.
  [[nodiscard]] std::span<const std::uint32_t> near(const Ball& ball, std::vector<std::uint32_t>& scratch) const;

 private:
  // Its cells are numbered along x, then y, then z. Where there are more cells than slots, the numbers wrap around.
  struct Level {
    double largest_radius = 0;
    std::size_t balls = 0;
    double cells_per_metre = 0;
    glm::dvec3 last_cell{};
    std::uint64_t y_stride = 0;
    std::uint64_t z_stride = 0;
    std::size_t first_slot = 0;
    std::size_t slots = 0;  // a power of two
    bool wraps = false;

    [[nodiscard]] glm::i64vec3 cell_of(const glm::dvec3& offset) const {
      return glm::clamp(offset * cells_per_metre, glm::dvec3(0), last_cell);
    }
    [[nodiscard]] std::size_t slot_of(const glm::u64vec3& cell) const {
      return (cell.x + cell.y * y_stride + cell.z * z_stride) & (slots - 1);
    }
  };

  void size_cells(Level& level, const glm::dvec3& size, double room) const;

  double reach_;
  glm::dvec3 origin_;
  std::vector<Level> levels_;
  std::vector<std::uint8_t> level_of_ball_;
  std::vector<std::uint32_t> slot_of_ball_;
  std::vector<std::uint32_t> slot_start_;
  // In the order of the slots.
  std::vector<Ball> filed_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace scree::model

#pragma once

#include <bit>
#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

namespace scree::model {

// A spatial hash of numbered items. A visit may meet an item twice, and items from elsewhere that share its slots.
class CellTable {
 public:
  CellTable(double cell_width, std::size_t expected_items)
      : cells_per_metre_(1 / cell_width), heads_(std::bit_ceil(2 * expected_items + 1), kEnd) {}

  void insert(const glm::dvec3& point, std::uint32_t item) {
    std::uint32_t& head = heads_[slot(cell(point))];
    links_.push_back({item, head});
    head = static_cast<std::uint32_t>(links_.size() - 1);
  }

  // Every item within `reach` of a point along each axis, in an order that depends only on what was inserted.
  template <class Visit>
  void visit(const glm::dvec3& point, double reach, Visit action) const {
    const glm::i64vec3 low = cell(point - reach);
    const glm::i64vec3 high = cell(point + reach);
    for (std::int64_t z = low.z; z <= high.z; ++z) {
      for (std::int64_t y = low.y; y <= high.y; ++y) {
        for (std::int64_t x = low.x; x <= high.x; ++x) {
          for (std::uint32_t i = heads_[slot({x, y, z})]; i != kEnd; i = links_[i].next) action(links_[i].item);
        }
      }
    }
  }

 private:
  static constexpr std::uint32_t kEnd = 0xFFFFFFFF;

  struct Link {
    std::uint32_t item;
    std::uint32_t next;
  };

  // Shifted, so that the planes through the origin, where many points lie, are not borders.
  [[nodiscard]] glm::i64vec3 cell(const glm::dvec3& point) const { return glm::floor(point * cells_per_metre_ + 0.37); }

  // Neighbours along x get neighbouring slots, which spares the cache.
  [[nodiscard]] std::size_t slot(const glm::u64vec3& cell) const {
    const std::uint64_t row = (cell.y * 0x9E3779B97F4A7C15 + cell.z) * 0xBF58476D1CE4E5B9 + (cell.x >> 4U);
    return ((row * 0x94D049BB133111EB >> 32U) + cell.x) & (heads_.size() - 1);
  }

  double cells_per_metre_;
  std::vector<std::uint32_t> heads_;
  std::vector<Link> links_;
};

}  // namespace scree::model

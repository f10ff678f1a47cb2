#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/generate/ball.h"

namespace scree::model {

// Pushes aim this many radii apart, so that overlap ends and does not just dwindle.
inline constexpr double kPushSlack = 1.005;

inline constexpr std::uint32_t kBlocksInAGroup = 8;

// A ball's centre must have dot(normal, centre) >= offset.
struct Limit {
  glm::dvec3 normal;
  double offset;
};

// A list for each ball of a block, made in the order of the balls.
template <class Item>
class BallLists {
 public:
  // No lists yet.
  [[nodiscard]] BallLists with_same_room() const {
    BallLists lists;
    lists.items_.reserve(items_.size());
    lists.starts_.reserve(starts_.size());
    return lists;
  }

  void add(const Item& item) { items_.push_back(item); }
  void add(std::span<const Item> items) {
    for (const Item& item : items) items_.push_back(item);
  }
  void end_list() { starts_.push_back(items_.size()); }

  [[nodiscard]] std::span<const Item> operator[](std::uint32_t place) const {
    return {items_.data() + starts_[place], items_.data() + starts_[place + 1]};
  }

 private:
  std::vector<Item> items_;
  std::vector<std::size_t> starts_{0};
};

// What may push each ball of a block.
struct Surroundings {
  BallLists<std::uint32_t> neighbours;
  BallLists<Limit> limits;
};

struct Crowd {
  enum Flag : std::uint8_t {
    kPressed = 1,   // it may overlap something in its lists
    kMoved = 2,     // since its lists were made
    kOnBorder = 4,  // it has a neighbour in another block
    kOnSeam = 8,    // and in another group of blocks
    kWedged = 16,   // it is to start again elsewhere
  };

  std::vector<Ball> balls;
  std::vector<std::uint8_t> flags;
  std::vector<Surroundings> blocks;
};

// Sweeps over the pressed balls, a fixed number of times or until there are none.
void push_apart(Crowd& crowd);

}  // namespace scree::model

#pragma once

#include <utility>
#include <vector>

#include "host/generate/ball.h"
#include "host/geometry/box_tree.h"

namespace scree::model {

// Grains that started inside a giant would pile up on its surface, and take many rounds to spread from there. So the
// giants are placed first, and the grains start outside them.
class Giants {
 public:
  Giants(double largest_grain, std::vector<Ball> balls) : largest_grain_(largest_grain), balls_(std::move(balls)) {
    std::vector<Bounds> boxes;
    boxes.reserve(balls_.size());
    for (const Ball& ball : balls_) boxes.push_back(Bounds::around(ball.centre, ball.radius));
    tree_ = BoxTree(boxes);
  }

  [[nodiscard]] bool would_be_one(double radius) const { return radius > largest_grain_; }
  [[nodiscard]] const std::vector<Ball>& balls() const { return balls_; }

  [[nodiscard]] bool cover(const glm::dvec3& point) const {
    bool covered = false;
    tree_.visit({point, point}, [&](std::uint32_t i) {
      covered = covered || glm::distance(point, balls_[i].centre) < balls_[i].radius;
    });
    return covered;
  }

 private:
  double largest_grain_;
  std::vector<Ball> balls_;
  BoxTree tree_;
};

}  // namespace scree::model

#include "host/model/pack_balls.h"

#include <algorithm>
#include <limits>

#include "host/model/crowd.h"
#include "host/model/random_stream.h"

// Balls are scattered with no regard for each other, then pushed apart in rounds. A round lists what is near each ball,
// which also measures the overlap exactly, and sweeps over those lists.
namespace scree::model {
namespace {

constexpr double kPairReach = 1.2;  // radii
constexpr double kWallReach = 1.6;  // radii
constexpr double kRounding = 1e-9;  // radii; it lets a ball fit a box of just its width
constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr int kMostRounds = 100;
constexpr int kTriesToScatter = 20000;

class Packer {
 public:
  Packer(const FreeSpace& space, std::span<const double> radii, std::uint64_t seed) : space_(space), seed_(seed) {
    for (const double radius : radii) balls_.push_back({{}, radius});
  }

  bool run() {
    for (std::uint32_t i = 0; i < balls_.size(); ++i) {
      if (!scatter(i)) return false;
    }
    // A few balls are cheap to try for longer, and owe more to luck.
    const int patience = balls_.size() < 2000 ? 40 : 10;
    double least = kNever;
    for (int last_gain = 0; round_ < kMostRounds && round_ - last_gain <= patience;) {
      ++round_;
      // Where pushing has stopped helping, the worst placed balls are in pockets that are too small for them.
      wedged_depth_ = round_ % 4 == 0 && round_ - last_gain >= 4 ? 0.5 * deepest_ : kNever;
      deepest_ = 0;
      const std::optional<double> into_walls = list_limits();
      if (!into_walls) return false;
      const double overlap = *into_walls + list_pairs();
      if (overlap == 0) return true;
      if (overlap < 0.5 * least) {
        least = overlap;
        last_gain = round_;
      }
      push_balls();
    }
    return false;
  }

  [[nodiscard]] std::vector<glm::dvec3> centres() const {
    std::vector<glm::dvec3> result(balls_.size());
    std::transform(balls_.begin(), balls_.end(), result.begin(), [](const Ball& ball) { return ball.centre; });
    return result;
  }

 private:
  // To a random place that is clear of the walls.
  bool scatter(std::uint32_t i) {
    Ball& ball = balls_[i];
    const auto& [low, high] = space_.bounds();
    const glm::dvec3 play = glm::max(0.5 * (high - low) - ball.radius, 0.0);
    RandomStream random(seed_, std::uint64_t{i} * (kMostRounds + 1) + static_cast<std::uint64_t>(round_),
                        kPositionChannel);
    for (int tries = 0; tries < kTriesToScatter; ++tries) {
      ball.centre = 0.5 * (low + high) + play * random.in_cube();
      if (!space_.encloses(ball.centre)) continue;
      space_.find_walls(ball.centre, ball.radius * (1 - kRounding), walls_);
      if (walls_.empty()) return true;
    }
    return false;
  }

  // Both lists return their overlap, in radii. A ball that left the region, or stays wedged, starts again elsewhere.
  std::optional<double> list_limits() {
    crowd_.limits.clear();
    wedged_.resize(balls_.size());
    double overlap = 0;
    for (std::uint32_t i = 0; i < balls_.size(); ++i) {
      const Ball& ball = balls_[i];
      if ((wedged_[i] || !space_.encloses(ball.centre)) && !scatter(i)) return std::nullopt;
      wedged_[i] = false;
      space_.find_walls(ball.centre, kWallReach * ball.radius, walls_);
      for (const FreeSpace::Wall& wall : walls_) {
        const double push = (wall.flat ? 1 : kPushSlack) * ball.radius - wall.distance;
        crowd_.limits.push_back({i, wall.normal, glm::dot(wall.normal, ball.centre) + push});
        overlap += note_depth(i, 1 - kRounding - wall.distance / ball.radius);
      }
    }
    return overlap;
  }

  [[nodiscard]] BoxTree tree_of_balls() const {
    std::vector<Bounds> boxes(balls_.size());
    std::transform(balls_.begin(), balls_.end(), boxes.begin(),
                   [](const Ball& ball) { return Bounds::around(ball.centre, kPairReach * ball.radius); });
    return BoxTree(boxes);
  }

  double list_pairs() {
    const BoxTree tree = tree_of_balls();
    order_ = tree.leaf_order();
    std::vector<Ball>& balls = crowd_.balls;
    balls.resize(balls_.size());
    for (std::size_t place = 0; place < balls.size(); ++place) balls[place] = balls_[order_[place]];
    crowd_.pairs.clear();
    double overlap = 0;
    tree.visit_pairs([&](std::uint32_t a, std::uint32_t b) {
      const double touching = balls[a].radius + balls[b].radius;
      const double distance = glm::distance(balls[a].centre, balls[b].centre);
      if (distance > kPairReach * touching) return;
      crowd_.pairs.push_back({a, b});
      const std::uint32_t smaller = balls[a].radius < balls[b].radius ? a : b;
      overlap += note_depth(order_[smaller], (touching - distance) / balls[smaller].radius);
    });
    return overlap;
  }

  double note_depth(std::uint32_t i, double depth) {
    if (depth > wedged_depth_) wedged_[i] = true;
    deepest_ = std::max(deepest_, depth);
    return std::max(depth, 0.0);
  }

  void push_balls() {
    std::vector<std::uint32_t> place_of(order_.size());
    for (std::uint32_t place = 0; place < order_.size(); ++place) place_of[order_[place]] = place;
    for (Limit& limit : crowd_.limits) limit.ball = place_of[limit.ball];
    push_apart(crowd_);
    for (std::size_t i = 0; i < balls_.size(); ++i) balls_[i] = crowd_.balls[place_of[i]];
  }

  const FreeSpace& space_;
  std::uint64_t seed_;
  int round_ = 0;
  double deepest_ = 0;  // overlap in the last round
  double wedged_depth_ = kNever;
  std::vector<Ball> balls_;
  std::vector<bool> wedged_;
  Crowd crowd_;                       // its balls are in the tree's order, where neighbours in space are near in memory
  std::vector<std::uint32_t> order_;  // the ball at each place in the crowd
  std::vector<FreeSpace::Wall> walls_;
};

}  // namespace

std::optional<std::vector<glm::dvec3>> pack_balls(const FreeSpace& space, std::span<const double> radii,
                                                  std::uint64_t seed) {
  Packer packer(space, radii, seed);
  if (!packer.run()) return std::nullopt;
  return packer.centres();
}

}  // namespace scree::model

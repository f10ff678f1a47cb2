#include "host/generate/pack_balls.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <limits>
#include <tuple>
#include <utility>

#include "host/base/in_blocks.h"
#include "host/base/random_stream.h"
#include "host/generate/ball_grid.h"
#include "host/generate/crowd.h"
#include "host/generate/giants.h"
#include "host/generate/z_order.h"

// Balls are scattered with no regard for each other, then pushed apart in rounds. A round lists what is near each ball
// that has moved, which also measures the overlap exactly, and sweeps over those lists.
namespace scree::model {
namespace {

constexpr double kPairReach = 1.25;  // radii
constexpr double kWallReach = 1.6;   // radii
constexpr double kRounding = 1e-9;   // radii; it lets a ball fit a box of just its width
constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kGiant = 4;  // median radii
constexpr int kMostRounds = 100;
constexpr int kTriesToScatter = 20000;
// A few balls owe more to luck, and are cheap to try for longer and more often.
constexpr std::size_t kFewBalls = 2000;
constexpr std::uint64_t kAttemptsForFew = 4;

using Walls = std::vector<FreeSpace::Wall>;

// In radii.
struct Overlap {
  double total = 0;
  double deepest = 0;

  void add(const Overlap& other) {
    total += other.total;
    deepest = std::max(deepest, other.deepest);
  }
};

class Packer {
 public:
  Packer(const FreeSpace& space, double room, std::span<const double> radii, std::uint64_t seed, std::uint64_t attempt)
      : space_(space), radii_(radii), seed_(seed), attempt_(attempt), grid_(radii, kPairReach, space.bounds(), room) {
    crowd_.balls.resize(radii.size());
    crowd_.flags.assign(radii.size(), Crowd::kMoved);
    crowd_.blocks.resize(block_count(radii.size()));
  }

  bool run(const Giants& giants) {
    if (!scatter_all(giants)) return false;
    const int patience = radii_.size() < kFewBalls ? 40 : 20;
    double least = kNever;
    Overlap overlap;
    for (int last_gain = 0; round_ < kMostRounds && round_ - last_gain <= patience;) {
      ++round_;
      // Where pushing has stopped helping, the worst placed balls are in pockets that are too small for them.
      wedged_depth_ = round_ % 4 == 0 && round_ - last_gain >= 4 ? 0.5 * overlap.deepest : kNever;
      if (!scatter_strays()) return false;
      overlap = list_surroundings();
      if (overlap.total == 0) return true;
      if (overlap.total < 0.5 * least) {
        least = overlap.total;
        last_gain = round_;
      }
      push_apart(crowd_);
    }
    return false;
  }

  std::vector<Ball> take_balls() { return std::move(crowd_.balls); }

 private:
  // Whether test(i, scratch) holds for every ball. It stops soon after one fails.
  template <class Test>
  [[nodiscard]] bool for_all_balls(Test test) const {
    std::atomic<bool> holds = true;
    in_blocks(radii_.size(), [&](Block block) {
      Walls walls;
      for (std::uint32_t i = block.first; i < block.end && holds; ++i) {
        if (!test(i, walls)) holds = false;
      }
    });
    return holds;
  }

  [[nodiscard]] bool is_clear(const Ball& ball, Walls& walls) const {
    if (!space_.encloses(ball.centre)) return false;
    space_.find_walls(ball.centre, ball.radius * (1 - kRounding), walls);
    return walls.empty();
  }

  // To a random place that is clear of the walls, with its centre outside any giants to be avoided.
  bool scatter(std::uint32_t i, Walls& walls, const Giants* avoided = nullptr) {
    Ball& ball = crowd_.balls[i];
    const auto& [low, high] = space_.bounds();
    const glm::dvec3 play = glm::max(0.5 * (high - low) - ball.radius, 0.0);
    const std::uint64_t draw = (attempt_ << 32U | i) * (kMostRounds + 1) + static_cast<std::uint64_t>(round_);
    RandomStream random(seed_, draw, kPositionChannel);
    for (int tries = 0; tries < kTriesToScatter; ++tries) {
      ball.centre = 0.5 * (low + high) + play * random.in_cube();
      if (is_clear(ball, walls) && (avoided == nullptr || !avoided->cover(ball.centre))) return true;
    }
    return false;
  }

  // The places are dealt out again in Z order, so that neighbours in space are near in memory, here and in the solver.
  // A ball that is too large for its new place is marked to start again.
  bool scatter_all(const Giants& giants) {
    const auto scatter_grain = [&](std::uint32_t i, Walls& walls) {
      crowd_.balls[i].radius = radii_[i];
      return giants.would_be_one(radii_[i]) || scatter(i, walls, &giants);
    };
    if (!for_all_balls(scatter_grain)) return false;
    std::erase_if(crowd_.balls, [&](const Ball& ball) { return giants.would_be_one(ball.radius); });
    const std::vector<Ball> places = in_z_order(crowd_.balls, space_.bounds());
    auto place = places.begin();
    auto giant = giants.balls().begin();
    crowd_.balls.clear();
    for (const double radius : radii_) crowd_.balls.push_back(giants.would_be_one(radius) ? *giant++ : *place++);
    return for_all_balls([&](std::uint32_t i, Walls& walls) {
      Ball& ball = crowd_.balls[i];
      const double known_clear = std::exchange(ball.radius, radii_[i]);
      if (ball.radius > known_clear && !is_clear(ball, walls)) crowd_.flags[i] |= Crowd::kWedged;
      return true;
    });
  }

  // A ball that left the region, or stays wedged, starts again elsewhere.
  bool scatter_strays() {
    return for_all_balls([&](std::uint32_t i, Walls& walls) {
      std::uint8_t& flags = crowd_.flags[i];
      if ((flags & Crowd::kMoved) == 0) return true;
      return ((flags & Crowd::kWedged) == 0 && space_.encloses(crowd_.balls[i].centre)) || scatter(i, walls);
    });
  }

  // Of two balls that overlap, at least one has moved since it was last listed. So none is missed.
  Overlap list_surroundings() {
    grid_.file(crowd_.balls);
    std::vector<Overlap> overlaps(crowd_.blocks.size());
    in_blocks(radii_.size(), [&](Block block) { overlaps[block.number] = list_block(block); });
    Overlap overlap;
    for (const Overlap& of_block : overlaps) overlap.add(of_block);
    return overlap;
  }

  Overlap list_block(Block block) {
    Surroundings& listed = crowd_.blocks[block.number];
    const auto flags = std::span(crowd_.flags).subspan(block.first, block.end - block.first);
    if (std::ranges::none_of(flags, [](std::uint8_t own) { return (own & Crowd::kMoved) != 0; })) return {};
    Surroundings fresh{listed.neighbours.with_same_room(), listed.limits.with_same_room()};
    Walls walls;
    std::vector<std::uint32_t> scratch;
    Overlap overlap;
    for (std::uint32_t i = block.first; i < block.end; ++i) {
      if ((crowd_.flags[i] & Crowd::kMoved) != 0) {
        crowd_.flags[i] = 0;
        list_limits(i, walls, fresh.limits, overlap);
        list_neighbours(i, block, scratch, fresh.neighbours, overlap);
      } else {
        fresh.limits.add(listed.limits[i - block.first]);
        fresh.neighbours.add(listed.neighbours[i - block.first]);
      }
      fresh.limits.end_list();
      fresh.neighbours.end_list();
    }
    listed = std::move(fresh);
    return overlap;
  }

  void list_limits(std::uint32_t i, Walls& walls, BallLists<Limit>& limits, Overlap& overlap) {
    const Ball& ball = crowd_.balls[i];
    space_.find_walls(ball.centre, kWallReach * ball.radius, walls);
    for (const FreeSpace::Wall& wall : walls) {
      const double push = (wall.flat ? 1 : kPushSlack) * ball.radius - wall.distance;
      limits.add({wall.normal, glm::dot(wall.normal, ball.centre) + push});
      note_depth(i, 1 - kRounding - wall.distance / ball.radius, true, overlap);
    }
  }

  void list_neighbours(std::uint32_t i, Block block, std::vector<std::uint32_t>& scratch,
                       BallLists<std::uint32_t>& neighbours, Overlap& overlap) {
    const Ball& ball = crowd_.balls[i];
    for (const std::uint32_t k : grid_.near(ball, scratch)) {
      if (k == i) continue;
      neighbours.add(k);
      if (!block.holds(k)) crowd_.flags[i] |= Crowd::kOnBorder;
      if (k / kBlockSize / kBlocksInAGroup != block.number / kBlocksInAGroup) crowd_.flags[i] |= Crowd::kOnSeam;
      const Ball& other = crowd_.balls[k];
      const double touching = ball.radius + other.radius;
      const glm::dvec3 gap = other.centre - ball.centre;
      if (glm::dot(gap, gap) >= touching * touching) continue;
      const bool gives_way = std::tie(ball.radius, i) < std::tie(other.radius, k);
      note_depth(i, (touching - glm::length(gap)) / std::min(ball.radius, other.radius), gives_way, overlap);
    }
  }

  void note_depth(std::uint32_t i, double depth, bool gives_way, Overlap& overlap) {
    if (depth <= 0) return;
    crowd_.flags[i] |= Crowd::kPressed | Crowd::kMoved;
    if (gives_way && depth > wedged_depth_) crowd_.flags[i] |= Crowd::kWedged;
    overlap.add({depth, depth});
  }

  const FreeSpace& space_;
  std::span<const double> radii_;
  std::uint64_t seed_;
  std::uint64_t attempt_;
  int round_ = 0;
  double wedged_depth_ = kNever;
  Crowd crowd_;
  BallGrid grid_;
};

// All the balls, or the giants among those of the tier before.
struct Tier {
  std::vector<double> radii;
  double largest_grain;
};

std::vector<Tier> tiers_of(std::vector<double> radii) {
  std::vector<Tier> tiers;
  while (!radii.empty()) {
    Tier& tier = tiers.emplace_back(Tier{radii, 0});
    const auto median = radii.begin() + std::ssize(radii) / 2;
    std::nth_element(radii.begin(), median, radii.end());
    tier.largest_grain = kGiant * *median;
    radii.clear();
    std::ranges::copy_if(tier.radii, std::back_inserter(radii),
                         [&](double radius) { return radius > tier.largest_grain; });
  }
  return tiers;
}

std::optional<std::vector<Ball>> pack_around(const Giants& giants, const FreeSpace& space, double room,
                                             std::span<const double> radii, std::uint64_t seed) {
  for (std::uint64_t attempt = 0; attempt < (radii.size() < kFewBalls ? kAttemptsForFew : 1); ++attempt) {
    Packer packer(space, room, radii, seed, attempt);
    if (packer.run(giants)) return packer.take_balls();
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<Ball>> pack_balls(const FreeSpace& space, double room, std::span<const double> radii,
                                            std::uint64_t seed) {
  std::optional<std::vector<Ball>> balls = std::vector<Ball>();
  for (std::vector<Tier> tiers = tiers_of({radii.begin(), radii.end()}); balls && !tiers.empty(); tiers.pop_back()) {
    const Giants giants(tiers.back().largest_grain, std::move(*balls));
    balls = pack_around(giants, space, room, tiers.back().radii, seed + (tiers.size() - 1) * kernels::kGoldenGamma);
  }
  return balls;
}

}  // namespace scree::model

#include "host/generate/crowd.h"

#include <algorithm>
#include <cmath>

#include "host/base/in_blocks.h"

namespace scree::model {
namespace {

constexpr double kOvershoot = 1.5;  // of a push between balls, which spreads it through a crowd sooner
constexpr int kSweeps = 50;
constexpr std::uint8_t kPushed = Crowd::kPressed | Crowd::kMoved;

// The smaller ball gives way more. Returns whether they moved.
bool push_pair(Ball& a, Ball& b) {
  const glm::dvec3 gap = b.centre - a.centre;
  const double squared = glm::dot(gap, gap);
  const double touching = a.radius + b.radius;
  if (squared >= touching * touching) return false;
  const double distance = std::sqrt(squared);
  const double share = kOvershoot * (kPushSlack * touching - distance);
  const double weight = a.radius * a.radius + b.radius * b.radius;
  const glm::dvec3 push =
      distance > 0 ? share / (weight * distance) * gap : share / weight * glm::dvec3(0.48, 0.6, 0.64);
  a.centre -= b.radius * b.radius * push;
  b.centre += a.radius * a.radius * push;
  return true;
}

bool keep_within(std::span<const Limit> limits, Ball& ball) {
  bool moved = false;
  for (const Limit& limit : limits) {
    const double push = std::max(limit.offset - glm::dot(limit.normal, ball.centre), 0.0);
    ball.centre += push * limit.normal;
    moved = moved || push > 0;
  }
  return moved;
}

void relieve(Crowd& crowd, std::uint32_t i) {
  const Surroundings& around = crowd.blocks[i / kBlockSize];
  Ball* const balls = crowd.balls.data();
  std::uint8_t* const flags = crowd.flags.data();
  Ball ball = balls[i];
  bool moved = false;
  for (const std::uint32_t other : around.neighbours[i % kBlockSize]) {
    if (!push_pair(ball, balls[other])) continue;
    flags[other] |= kPushed;
    moved = true;
  }
  moved = keep_within(around.limits[i % kBlockSize], ball) || moved;
  balls[i] = ball;
  flags[i] = moved ? flags[i] | kPushed : flags[i] & ~Crowd::kPressed;
}

// Those that are not on a border push only balls of their own block, so the blocks can be swept at once.
void sweep_inside(Crowd& crowd, Block block) {
  const std::uint8_t* const flags = crowd.flags.data();
  for (std::uint32_t i = block.first; i < block.end; ++i) {
    if ((flags[i] & (Crowd::kPressed | Crowd::kOnBorder)) == Crowd::kPressed) relieve(crowd, i);
  }
}

}  // namespace

void push_apart(Crowd& crowd) {
  const auto count = static_cast<std::uint32_t>(crowd.balls.size());
  // Groups of blocks can sweep their borders at once too. The seams between groups are listed last.
  const auto groups = static_cast<std::uint32_t>((crowd.blocks.size() + kBlocksInAGroup - 1) / kBlocksInAGroup);
  std::vector<std::vector<std::uint32_t>> borders(groups + 1);
  for (std::uint32_t i = 0; i < count; ++i) {
    if ((crowd.flags[i] & Crowd::kOnBorder) == 0) continue;
    borders[(crowd.flags[i] & Crowd::kOnSeam) != 0 ? groups : i / kBlockSize / kBlocksInAGroup].push_back(i);
  }
  const auto is_pressed = [](std::uint8_t flags) { return (flags & Crowd::kPressed) != 0; };
  const auto sweep_border = [&](std::uint32_t /*share*/, std::uint32_t group) {
    for (const std::uint32_t i : borders[group]) {
      if (is_pressed(crowd.flags[i])) relieve(crowd, i);
    }
  };
  for (int done = 0; done < kSweeps && std::ranges::any_of(crowd.flags, is_pressed); ++done) {
    in_blocks(count, [&](Block block) { sweep_inside(crowd, block); });
    kernels::share_tasks(block_threads, groups, sweep_border);
    sweep_border(0, groups);
  }
  // Walls have the last word.
  for (std::uint32_t i = 0; i < count; ++i) {
    if (is_pressed(crowd.flags[i])) keep_within(crowd.blocks[i / kBlockSize].limits[i % kBlockSize], crowd.balls[i]);
  }
}

}  // namespace scree::model

#include "host/generate/ball_grid.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "host/base/random_stream.h"

namespace scree::test {
namespace {

TEST(BallGrid, FindsJustTheNearBallsOfAnySizeEachOnce) {
  constexpr double kReach = 1.25;
  std::vector<model::Ball> balls;
  std::vector<double> radii;
  for (std::uint32_t i = 0; i < 900; ++i) {
    model::RandomStream random(1, i, model::kPositionChannel);
    radii.push_back((i % 100 == 0 ? 8 : 0.3) * (0.3 + random.unit()));
    balls.push_back({10.0 * random.in_cube(), radii.back()});
  }
  // The balls stick out of the first bounds. In the last, the cells far outnumber the slots.
  for (const double half_width : {6.0, 10.0, 1e4}) {
    model::BallGrid grid(radii, kReach, model::Bounds::around({}, half_width), 1000);
    grid.file(balls);
    std::vector<std::uint32_t> scratch;
    for (const model::Ball& ball : balls) {
      std::vector<std::uint32_t> expected;
      for (std::uint32_t i = 0; i < balls.size(); ++i) {
        if (glm::distance(ball.centre, balls[i].centre) <= kReach * (ball.radius + radii[i])) expected.push_back(i);
      }
      const auto near = grid.near(ball, scratch);
      std::vector<std::uint32_t> found(near.begin(), near.end());
      std::ranges::sort(found);
      ASSERT_EQ(found, expected) << half_width;
    }
  }
}

}  // namespace
}  // namespace scree::test

#include "host/model/crowd.h"

#include <algorithm>
#include <cmath>

namespace scree::model {
namespace {

constexpr double kOvershoot = 1.25;  // of a push between balls, which spreads it through a crowd sooner
constexpr std::uint8_t kSweeps = 50;

// The smaller ball gives way more. Returns whether they moved.
bool push_pair(Ball& a, Ball& b) {
  const glm::dvec3 gap = b.centre - a.centre;
  const double squared = glm::dot(gap, gap);
  const double wanted = kPushSlack * (a.radius + b.radius);
  if (squared >= wanted * wanted) return false;
  const double distance = std::sqrt(squared);
  const glm::dvec3 way = distance > 0 ? gap / distance : glm::dvec3(0.48, 0.6, 0.64);
  const glm::dvec3 push = kOvershoot * (wanted - distance) / (a.radius * a.radius + b.radius * b.radius) * way;
  a.centre -= b.radius * b.radius * push;
  b.centre += a.radius * a.radius * push;
  return true;
}

}  // namespace

void push_apart(Crowd& crowd) {
  // The last sweep in which each ball moved. A pair that lay still through the sweep before needs no second look.
  std::vector<std::uint8_t> moved(crowd.balls.size());
  for (std::uint8_t sweep = 1; sweep <= kSweeps; ++sweep) {
    for (const auto& [a, b] : crowd.pairs) {
      if (std::max(moved[a], moved[b]) + 1 >= sweep && push_pair(crowd.balls[a], crowd.balls[b]))
        moved[a] = moved[b] = sweep;
    }
    // Walls come last, and so have the last word.
    for (const Limit& limit : crowd.limits) {
      glm::dvec3& centre = crowd.balls[limit.ball].centre;
      const double push = std::max(limit.offset - glm::dot(limit.normal, centre), 0.0);
      centre += push * limit.normal;
      if (push > 0) moved[limit.ball] = sweep;
    }
    if (std::ranges::find(moved, sweep) == moved.end()) return;
  }
}

}  // namespace scree::model

#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

namespace scree::model {

inline constexpr double kPushSlack =
    1.005;  // pushes aim this far apart, so that overlap ends and does not just dwindle

struct Ball {
  glm::dvec3 centre;
  double radius;
};

// A ball's centre must have dot(normal, centre) >= offset.
struct Limit {
  std::uint32_t ball;
  glm::dvec3 normal;
  double offset;
};

// Balls, and what may push each of them.
struct Crowd {
  std::vector<Ball> balls;
  std::vector<std::array<std::uint32_t, 2>> pairs;
  std::vector<Limit> limits;
};

// Sweeps over the pairs, then the limits, a fixed number of times or until nothing moves.
void push_apart(Crowd& crowd);

}  // namespace scree::model

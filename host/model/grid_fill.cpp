#include "host/model/grid_fill.h"

#include <cmath>

#include "host/model/random_stream.h"
#include "host/model/vectors.h"

namespace scree::model {
namespace {

// A stream for each, so that turning one on leaves the others as they were.
constexpr std::uint64_t kShapeChannel = 0;
constexpr std::uint64_t kJitterChannel = 1;
constexpr std::uint64_t kRotationChannel = 2;

struct DiscPoint {
  double x;
  double y;
  double radius_squared;
};

DiscPoint in_unit_disc(RandomStream& random) {
  for (;;) {
    const double x = random.signed_unit();
    const double y = random.signed_unit();
    const double radius_squared = x * x + y * y;
    if (radius_squared > 0 && radius_squared < 1) return {x, y, radius_squared};
  }
}

// Marsaglia's uniform point on the 3-sphere, which needs no trigonometry.
glm::dquat random_rotation(RandomStream random) {
  const DiscPoint a = in_unit_disc(random);
  const DiscPoint b = in_unit_disc(random);
  const double scale = std::sqrt((1 - a.radius_squared) / b.radius_squared);
  return {b.y * scale, a.x, a.y, b.x * scale};
}

glm::dvec3 random_offset(RandomStream random) {
  const double x = random.signed_unit();
  const double y = random.signed_unit();
  const double z = random.signed_unit();
  return {x, y, z};
}

}  // namespace

std::uint32_t body_count(const Fill& fill) { return fill.count[0] * fill.count[1] * fill.count[2]; }

Placement place_in_grid(const Fill& fill, std::uint32_t index) {
  const std::uint32_t row = index / fill.count[0];
  const glm::uvec3 cell(index % fill.count[0], row % fill.count[1], row / fill.count[1]);
  const glm::dvec3 offset = random_offset({fill.seed, index, kJitterChannel}) * to_glm(fill.jitter);
  const auto choices = static_cast<std::uint32_t>(fill.shapes.size());
  return {
      .shape = fill.shapes[RandomStream(fill.seed, index, kShapeChannel).below(choices)],
      .position = to_glm(fill.body.position) + glm::dvec3(cell) * to_glm(fill.spacing) + offset,
      .orientation =
          fill.random_rotation ? random_rotation({fill.seed, index, kRotationChannel}) : unit(fill.body.orientation),
  };
}

}  // namespace scree::model

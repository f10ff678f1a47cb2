#include "host/generate/volume_fill.h"

#include <fmt/format.h>

#include <numbers>

#include "host/base/field_error.h"
#include "host/generate/pack_balls.h"

namespace scree::model {
namespace {

// By sampling, and erring on the large side.
double free_volume(const FreeSpace& space) {
  constexpr int kSamples = 20000;
  const auto& [low, high] = space.bounds();
  const glm::dvec3 size = high - low;
  RandomStream random(0, 0, kPositionChannel);
  std::vector<FreeSpace::Wall> walls;
  double hits = 1;
  for (int i = 0; i < kSamples; ++i) {
    const glm::dvec3 point = low + size * (0.5 + 0.5 * random.in_cube());
    space.find_walls(point, 0, walls);
    if (walls.empty() && space.encloses(point)) ++hits;
  }
  return size.x * size.y * size.z * (hits + 3 * std::sqrt(hits)) / kSamples;
}

double ball_volume(double radius) { return 4 * std::numbers::pi / 3 * radius * radius * radius; }

// A smaller fill has the first bodies of a larger one, so the count that this finds is one that works.
std::size_t count_that_fits(const FreeSpace& space, std::span<const double> radii, std::uint64_t seed, double room) {
  constexpr double kLikelyShare = 0.55;
  std::size_t count = 0;
  for (double volume = 0; count + 1 < radii.size() && volume < kLikelyShare * room; ++count)
    volume += ball_volume(radii[count]);
  while (count > 0 && !pack_balls(space, room, radii.first(count), seed)) count = count * 9 / 10;
  return count;
}

}  // namespace

void add_volume(const Scene& scene, std::size_t fill_index, const BodyMix& mix, Model& model) {
  const Fill& fill = scene.fills[fill_index];
  const ModelRegion region = make_region(fill.region);
  const FreeSpace space(model, region);
  const double room = free_volume(space);

  // Drawing stops once the room is exceeded, so that an absurd count costs little.
  const std::size_t first = model.bodies.size();
  std::vector<double> radii;
  double volume = 0;
  for (std::uint32_t i = 0; i < fill.bodies && volume <= room; ++i) {
    const ModelBody& body = model.bodies.emplace_back(mix.centred(i));
    radii.push_back(body.scale * model.shapes[body.shape].bounding_radius);
    volume += ball_volume(radii.back());
  }
  const auto balls = volume <= room ? pack_balls(space, room, radii, fill.seed) : std::nullopt;
  if (!balls) {
    throw FieldError(scene, {Part::kFill, fill_index}, "count",
                     fmt::format("{} bodies do not fit in the region without overlap, but {} do; lower the count, or "
                                 "give them more room",
                                 fill.bodies, count_that_fits(space, radii, fill.seed, room)));
  }
  for (std::uint32_t i = 0; i < fill.bodies; ++i)
    model.bodies[first + i].centre = region.position + region.orientation * (*balls)[i].centre;
}

}  // namespace scree::model

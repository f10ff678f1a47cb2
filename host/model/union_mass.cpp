#include <algorithm>

#include "host/model/solid.h"
#include "host/model/solid_mass.h"

// Each part owns 1/k of a point that k parts cover, so the union's integrals are the sum of the parts' shares.
namespace scree::model {
namespace {

struct PlacedPart {
  const ModelShape* shape;
  glm::dvec3 centre;
  glm::dmat3 axes;
  std::vector<std::size_t> neighbours{};  // the parts that it may overlap

  [[nodiscard]] bool covers(const glm::dvec3& point) const {
    const glm::dvec3 offset = point - centre;
    return glm::dot(offset, offset) < shape->bounding_radius * shape->bounding_radius &&
           surface_distance(*shape, offset * axes).distance < 0;
  }

  [[nodiscard]] glm::dmat3 principal_axes() const { return axes * glm::mat3_cast(shape->principal_axes); }
};

void add(Integrals& sum, double weight, const Integrals& term) {
  sum.volume += weight * term.volume;
  sum.first += weight * term.first;
  sum.second += weight * term.second;
}

Integrals unit_at(const glm::dvec3& point) { return {1, point, glm::outerProduct(point, point)}; }

// For a volume of 1.
Integrals exact_means(const PlacedPart& part) {
  const glm::dvec3 moments = part.shape->unit_inertia;
  const glm::dvec3 spread = (moments.x + moments.y + moments.z) / 2 - moments;
  const glm::dmat3 axes = part.principal_axes();
  Integrals means = unit_at(part.centre);
  for (int k = 0; k < 3; ++k) means.second += spread[k] * glm::outerProduct(axes[k], axes[k]);
  return means;
}

// Evenly spread over the cube [-1, 1]³: an additive recurrence with its mirror images, so that symmetry survives.
glm::dvec3 sample_point(std::size_t n) {
  const glm::dvec3 step(0.8191725133961645, 0.6710436067037893, 0.5497004779019703);
  const std::size_t round = n / 8;
  const auto sign = [n](std::size_t bit) { return (n & bit) != 0 ? -1.0 : 1.0; };
  return glm::fract(0.5 + static_cast<double>(round) * step) * glm::dvec3(sign(1), sign(2), sign(4));
}

// The part's mean share multiplies its exact integrals. Only how the share varies about that is taken from samples.
Integrals shared_means(const PlacedPart& part, const std::vector<PlacedPart>& parts, std::size_t samples) {
  if (part.neighbours.empty()) return exact_means(part);
  const glm::dvec3 extents = principal_extents(*part.shape);
  const glm::dmat3 axes = part.principal_axes();
  Integrals whole;
  Integrals owned;
  for (std::size_t n = 0; n < samples; ++n) {
    const glm::dvec3 point = part.centre + axes * (extents * sample_point(n));
    if (!part.covers(point)) continue;
    const auto covers = [&](std::size_t other) { return parts[other].covers(point); };
    const auto others = std::count_if(part.neighbours.begin(), part.neighbours.end(), covers);
    add(whole, 1, unit_at(point));
    add(owned, 1.0 / static_cast<double>(1 + others), unit_at(point));
  }
  if (owned.volume == whole.volume) return exact_means(part);
  const double share = owned.volume / whole.volume;
  Integrals means;
  add(means, share, exact_means(part));
  add(means, 1 / whole.volume, owned);
  add(means, -share / whole.volume, whole);
  return means;
}

}  // namespace

SolidMass union_mass(const std::vector<ModelPart>& parts, const std::vector<ModelShape>& shapes) {
  const glm::dvec3 origin = parts[0].centre;
  std::vector<PlacedPart> placed;
  std::size_t pairs = 0;
  for (const ModelPart& part : parts) {
    PlacedPart next{&shapes[part.shape], part.centre - origin, glm::mat3_cast(part.orientation)};
    for (std::size_t i = 0; i < placed.size(); ++i) {
      if (glm::distance(next.centre, placed[i].centre) >=
          next.shape->bounding_radius + placed[i].shape->bounding_radius)
        continue;
      next.neighbours.push_back(i);
      placed[i].neighbours.push_back(placed.size());
      ++pairs;
    }
    placed.push_back(std::move(next));
  }
  // Many parts need fewer samples each, as their errors average out.
  const std::size_t samples = 8 * std::clamp<std::size_t>((1U << 16U) / (pairs + 1), 32, 1U << 13U);
  Integrals sum;
  for (const PlacedPart& part : placed) add(sum, part.shape->volume, shared_means(part, placed, samples));
  return solid_mass(sum, origin);
}

}  // namespace scree::model

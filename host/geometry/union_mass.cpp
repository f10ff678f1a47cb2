#include <algorithm>

#include "host/base/random_stream.h"
#include "host/geometry/box_tree.h"
#include "host/geometry/solid.h"
#include "host/geometry/solid_mass.h"

// Each part owns 1/k of a point that k parts cover, so the union's integrals are the sum of the parts' shares.
namespace scree::model {
namespace {

struct PlacedPart {
  const ModelShape* shape;
  glm::dvec3 centre;
  glm::dmat3 axes;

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

// The share of a point that a part owns, from tests of its neighbours.
class Shares {
 public:
  // With more neighbours than this, a part estimates its shares.
  static constexpr std::size_t kFew = 128;

  Shares(std::vector<const PlacedPart*> neighbours, std::size_t part) : neighbours_(std::move(neighbours)) {
    RandomStream random(0, part, 0);
    for (auto left = static_cast<std::uint32_t>(neighbours_.size()); are_estimates() && left > 1; --left)
      std::swap(neighbours_[left - 1], neighbours_[random.below(left)]);
  }

  [[nodiscard]] bool are_estimates() const { return neighbours_.size() > kFew; }
  [[nodiscard]] std::size_t tests() const { return tests_; }

  // If c of n neighbours cover it, in random order, the m-th of them comes on average at m (n + 1) / (c + 1).
  double at(const glm::dvec3& point) {
    constexpr std::size_t kEnough = 16;
    const std::size_t count = neighbours_.size();
    std::size_t covering = 0;
    for (std::size_t tested = 1; tested <= count; ++tested) {
      ++tests_;
      next_ = next_ + 1 < count ? next_ + 1 : 0;
      if (neighbours_[next_]->covers(point) && ++covering == kEnough && are_estimates())
        return static_cast<double>(tested) / static_cast<double>(kEnough * (count + 1));
    }
    return 1.0 / static_cast<double>(1 + covering);
  }

 private:
  std::vector<const PlacedPart*> neighbours_;
  std::size_t next_ = 0;
  std::size_t tests_ = 0;
};

// The part's mean share multiplies its exact integrals. Only how the share varies about that is taken from samples.
// It makes no more tests than with few neighbours. So it may get through few samples, and takes a run of its own.
Integrals shared_means(const PlacedPart& part, std::size_t index, Shares shares, std::size_t samples) {
  const glm::dvec3 extents = principal_extents(*part.shape);
  const glm::dmat3 axes = part.principal_axes();
  const std::size_t first = shares.are_estimates() ? index * samples : 0;
  Integrals whole;
  Integrals owned;
  for (std::size_t n = 0; n < samples && (n % 8 != 0 || shares.tests() < Shares::kFew * samples); ++n) {
    const glm::dvec3 point = part.centre + axes * (extents * sample_point(first + n));
    if (!part.covers(point)) continue;
    add(whole, 1, unit_at(point));
    add(owned, shares.at(point), unit_at(point));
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
  std::vector<Bounds> boxes;
  for (const ModelPart& part : parts) {
    placed.push_back({&shapes[part.shape], part.centre - origin, glm::mat3_cast(part.orientation)});
    boxes.push_back(Bounds::around(placed.back().centre, placed.back().shape->bounding_radius));
  }
  const BoxTree tree(boxes);
  // The parts that it may overlap.
  const auto neighbours_of = [&](std::size_t own) {
    std::vector<const PlacedPart*> found;
    tree.visit(boxes[own], [&](std::size_t other) {
      const double reach = placed[own].shape->bounding_radius + placed[other].shape->bounding_radius;
      if (other != own && glm::distance(placed[own].centre, placed[other].centre) < reach)
        found.push_back(&placed[other]);
    });
    return found;
  };
  constexpr std::size_t kManyPairs = 1U << 11U;
  std::size_t sides = 0;
  for (std::size_t i = 0; i < placed.size() && sides < 2 * kManyPairs; ++i) sides += neighbours_of(i).size();
  // Many parts need fewer samples each, as their errors average out.
  const std::size_t samples = 8 * std::clamp<std::size_t>(32 * kManyPairs / (sides / 2 + 1), 32, 1U << 13U);
  Integrals sum;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const std::vector<const PlacedPart*> neighbours = neighbours_of(i);
    add(sum, placed[i].shape->volume,
        neighbours.empty() ? exact_means(placed[i]) : shared_means(placed[i], i, {neighbours, i}, samples));
  }
  return solid_mass(sum, origin);
}

}  // namespace scree::model

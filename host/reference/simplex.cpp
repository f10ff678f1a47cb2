#include "host/reference/simplex.h"

#include <optional>

namespace scree::reference {
namespace {

using Weights = std::array<double, 4>;

// The barycentric weights, up to a common factor, of the origin's projection onto the simplex's line, plane or space.
Weights projection_weights(const Simplex& simplex) {
  const dvec3& a = simplex.vertices[0].point;
  const dvec3& b = simplex.vertices[1].point;
  const dvec3& c = simplex.vertices[2].point;
  const dvec3& d = simplex.vertices[3].point;
  const auto volume = [](const dvec3& apex, const dvec3& p, const dvec3& q, const dvec3& r) {
    return dot(apex, cross(q - p, r - p));
  };
  switch (simplex.size) {
    case 1:
      return {1, 0, 0, 0};
    case 2:
      return {dot(b, b - a), dot(a, a - b), 0, 0};
    case 3: {
      const dvec3 n = cross(b - a, c - a);
      return {dot(n, cross(b, c - b)), dot(n, cross(c, a - c)), dot(n, cross(a, b - a)), 0};
    }
    default:
      return {volume(b, b, c, d), volume(a, a, d, c), volume(a, a, b, d), volume(a, a, c, b)};
  }
}

// The origin's projection, if it falls inside the simplex.
std::optional<Vertex> interior_projection(const Simplex& simplex) {
  const Weights weights = projection_weights(simplex);
  const double total = weights[0] + weights[1] + weights[2] + weights[3];
  if (total == 0) return std::nullopt;
  Vertex blend;
  for (std::size_t i = 0; i < simplex.size; ++i) {
    const double weight = weights.at(i) / total;
    if (weight <= 0) return std::nullopt;
    blend.point += weight * simplex.vertices.at(i).point;
    blend.from_a += weight * simplex.vertices.at(i).from_a;
  }
  return blend;
}

}  // namespace

// Tries every face. Each candidate is a point of the simplex, so rounding can only make one lose.
Nearest nearest_to_origin(const Simplex& simplex) {
  Nearest nearest;
  double least = kInfinity;
  for (unsigned members = 1; members < 1U << simplex.size; ++members) {
    Simplex face;
    for (std::size_t i = 0; i < simplex.size; ++i) {
      if ((members >> i & 1U) != 0) face.add(simplex.vertices.at(i));
    }
    const std::optional<Vertex> candidate = interior_projection(face);
    if (candidate && dot(candidate->point, candidate->point) < least) {
      least = dot(candidate->point, candidate->point);
      nearest = {.vertex = *candidate, .face = face};
    }
  }
  return nearest;
}

}  // namespace scree::reference

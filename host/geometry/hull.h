#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

#include "host/model/model.h"

namespace scree::model {

using Polygon = std::vector<std::uint32_t>;

// Vertices are sorted by x, y and z. Each face starts at its lowest corner, and faces are sorted by their corners. So
// neither the order of the input nor repeats in it affect the result.
struct Hull {
  std::vector<glm::dvec3> vertices;
  std::vector<HullFace> faces;
};

// A hull with too many vertices is simplified. Throws InputError, with a message that names no field.
Hull make_hull(const std::vector<Vec3>& points);

// Qhull's facets as rings of indices into `points`, anticlockwise from outside, or nothing if Qhull fails. Facets
// within `tolerance` of coplanar are merged. Qhull stops early, with part of the hull, once it has added `additions`
// vertices to its first four. `farthest_first` makes that part a close fit.
std::vector<Polygon> qhull_faces(const std::vector<glm::dvec3>& points, double tolerance, std::size_t additions,
                                 bool farthest_first = false);

}  // namespace scree::model

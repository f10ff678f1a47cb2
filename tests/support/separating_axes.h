#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "host/reference/shape.h"

// Oracles for collision tests, by closed forms and exhaustion. They borrow only the type PosedShape from the engine.
namespace scree::test {

using reference::PosedShape;

// The largest dot(x, direction) over a shape that is not a plane.
inline double reach_along(const PosedShape& posed, const glm::dvec3& direction) {
  const ModelShape& shape = *posed.shape;
  const glm::dvec3 local = conjugate(posed.orientation) * direction;
  double reach = 0;
  if (posed.is(ShapeType::kBox)) {
    reach = dot(abs(local), shape.half_extents);
  } else if (posed.is(ShapeType::kHull)) {
    for (const glm::dvec3& vertex : shape.vertices) reach = std::max(reach, dot(vertex, local));
  } else if (posed.is(ShapeType::kSphere)) {
    reach = shape.radius * length(local);
  } else {
    const double round = posed.is(ShapeType::kCapsule) ? length(local) : std::hypot(local.x, local.y);
    reach = shape.half_height * std::abs(local.z) + shape.radius * round;
  }
  return dot(posed.centre, direction) + reach;
}

// The gap between two shapes along a unit axis from a towards b. The signed distance is the largest over all axes.
inline double gap_along(const PosedShape& a, const PosedShape& b, const glm::dvec3& axis) {
  return -reach_along(b, -axis) - reach_along(a, axis);
}

// Positive outside a shape, zero on its surface, and minus the depth inside it.
inline double height_above(const PosedShape& posed, const glm::dvec3& point) {
  const ModelShape& shape = *posed.shape;
  const glm::dvec3 p = conjugate(posed.orientation) * (point - posed.centre);
  const glm::dvec3 past_box = abs(p) - shape.half_extents;
  const double past_end = std::abs(p.z) - shape.half_height;
  switch (shape.type) {
    case ShapeType::kSphere:
      return length(p) - shape.radius;
    case ShapeType::kCapsule:
      return std::hypot(p.x, p.y, std::max(past_end, 0.0)) - shape.radius;
    case ShapeType::kCylinder:
      return std::max(std::hypot(p.x, p.y) - shape.radius, past_end);
    case ShapeType::kBox:
      return std::max({past_box.x, past_box.y, past_box.z});
    case ShapeType::kPlane:
      return dot(p, shape.normal);
    default: {
      double height = -std::numeric_limits<double>::infinity();
      for (const HullFace& face : shape.faces) {
        height = std::max(height, dot(p - shape.vertices[face.corners[0]], face.normal));
      }
      return height;
    }
  }
}

struct Axis {
  double gap = -std::numeric_limits<double>::infinity();
  glm::dvec3 normal{};  // from a towards b

  // Keeps the direction, or its opposite, if the gap along it is the largest so far.
  void consider(const PosedShape& a, const PosedShape& b, const glm::dvec3& direction) {
    if (length(direction) < 1e-9) return;
    for (const glm::dvec3& axis : {normalize(direction), -normalize(direction)}) {
      const double along = gap_along(a, b, axis);
      if (along > gap) *this = {along, axis};
    }
  }
};

// The face normals and edge directions of a box or a hull, in world space.
struct PolytopeAxes {
  std::vector<glm::dvec3> faces;
  std::vector<glm::dvec3> edges;

  explicit PolytopeAxes(const PosedShape& posed) {
    if (posed.is(ShapeType::kBox)) {
      const glm::dmat3 axes = mat3_cast(posed.orientation);
      faces = edges = {axes[0], axes[1], axes[2]};
      return;
    }
    const std::vector<glm::dvec3>& vertices = posed.shape->vertices;
    for (const HullFace& face : posed.shape->faces) {
      faces.push_back(posed.orientation * face.normal);
      std::uint32_t from = face.corners.back();
      for (const std::uint32_t to : face.corners) {
        if (from < to) edges.push_back(posed.orientation * normalize(vertices[to] - vertices[from]));
        from = to;
      }
    }
  }
};

// For boxes and hulls. In overlap its gap is the signed distance; apart, it is positive and no more than the distance.
inline Axis best_separating_axis(const PosedShape& a, const PosedShape& b) {
  const PolytopeAxes of_a(a);
  const PolytopeAxes of_b(b);
  Axis best;
  for (const glm::dvec3& normal : of_a.faces) best.consider(a, b, normal);
  for (const glm::dvec3& normal : of_b.faces) best.consider(a, b, normal);
  for (const glm::dvec3& edge_a : of_a.edges) {
    for (const glm::dvec3& edge_b : of_b.edges) best.consider(a, b, cross(edge_a, edge_b));
  }
  return best;
}

// For any convex shapes: a lower bound on the signed distance, from a grid of axes that narrows around its best.
inline Axis best_sampled_axis(const PosedShape& a, const PosedShape& b) {
  Axis best;
  for (int level = 0; level < 20; ++level) {
    const int steps = level == 0 ? 4 : 1;
    const glm::dvec3 middle = best.normal;
    for (int x = -steps; x <= steps; ++x) {
      for (int y = -steps; y <= steps; ++y) {
        for (int z = -steps; z <= steps; ++z)
          best.consider(a, b, middle + std::ldexp(0.5, -level) * glm::dvec3(x, y, z));
      }
    }
  }
  return best;
}

}  // namespace scree::test

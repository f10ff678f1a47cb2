#pragma once

#include <limits>
#include <vector>

#include "host/model/model.h"

namespace scree::reference {

using glm::dmat3;
using glm::dquat;
using glm::dvec3;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct PosedShape {
  const ModelShape* shape = nullptr;
  dvec3 centre{};  // of mass; for a plane, a point on it
  dquat orientation{1, 0, 0, 0};

  [[nodiscard]] bool is(ShapeType type) const { return shape->type == type; }
  [[nodiscard]] dvec3 to_world(const dvec3& point) const { return centre + orientation * point; }
  [[nodiscard]] dvec3 plane_normal() const { return orientation * shape->normal; }
};

// Scales the geometry. Masses come from the model's bodies.
ModelShape scaled(ModelShape shape, double scale);

// A sphere is a point and a capsule a segment, the core, thickened by this much. Other shapes are their own cores.
double rounding(const ModelShape& shape);

// The width of the thinner shape. Planes and meshes, which have none, do not count.
double smaller_width(const ModelShape& a, const ModelShape& b);

// The point of the core that lies furthest along a direction, as an offset from the centre. Not for planes.
dvec3 core_support(const PosedShape& posed, const dvec3& direction);

// The point of the surface that lies furthest along a unit direction. Not for planes.
dvec3 support(const PosedShape& posed, const dvec3& direction);

// A point, a segment or a polygon on a shape's surface.
struct Feature {
  std::vector<dvec3> corners;  // a polygon's run anticlockwise about its normal
  dvec3 normal{};              // zero unless it is a polygon
};

// The feature that a shape turns towards a unit direction. Not for planes.
Feature facing_feature(const PosedShape& posed, const dvec3& direction);

// Some unit vector at right angles to one that is not zero.
dvec3 perpendicular(const dvec3& vector);

}  // namespace scree::reference

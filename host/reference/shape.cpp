#include "host/reference/shape.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace scree::reference {
namespace {

constexpr int kCapCorners = 16;

double side(double value) { return value < 0 ? -1 : 1; }

// The part of a direction that lies across the z axis, with length 1.
dvec3 radial(const dvec3& direction) {
  const double length = std::hypot(direction.x, direction.y);
  return length > 0 ? dvec3(direction.x / length, direction.y / length, 0) : dvec3(1, 0, 0);
}

std::uint32_t furthest_vertex(const ModelShape& hull, const dvec3& direction) {
  const auto furthest = std::ranges::max_element(hull.vertices, {}, [&](const dvec3& v) { return dot(v, direction); });
  return static_cast<std::uint32_t>(furthest - hull.vertices.begin());
}

dvec3 local_core_support(const ModelShape& shape, const dvec3& direction) {
  const dvec3 end(0, 0, side(direction.z) * shape.half_height);
  switch (shape.type) {
    case ShapeType::kCapsule:
      return end;
    case ShapeType::kCylinder:
      return end + shape.radius * radial(direction);
    case ShapeType::kBox:
      return shape.half_extents * dvec3(side(direction.x), side(direction.y), side(direction.z));
    case ShapeType::kHull:
    case ShapeType::kMesh:
      return shape.vertices[furthest_vertex(shape, direction)];
    default:
      return {0, 0, 0};
  }
}

Feature side_line(const ModelShape& shape, const dvec3& outward) {
  const dvec3 end(0, 0, shape.half_height);
  return {.corners = {shape.radius * outward - end, shape.radius * outward + end}};
}

Feature cylinder_cap(const ModelShape& cylinder, double sign) {
  Feature cap{.corners = {}, .normal = {0, 0, sign}};
  for (int i = 0; i < kCapCorners; ++i) {
    const double angle = sign * 2 * std::numbers::pi * i / kCapCorners;
    cap.corners.emplace_back(cylinder.radius * std::cos(angle), cylinder.radius * std::sin(angle),
                             sign * cylinder.half_height);
  }
  return cap;
}

Feature box_face(const ModelShape& box, const dvec3& direction) {
  int axis = 0;
  for (int i = 1; i < 3; ++i) {
    if (std::abs(direction[i]) > std::abs(direction[axis])) axis = i;
  }
  const dmat3 axes(1);
  const dvec3 normal = side(direction[axis]) * axes[axis];
  const dvec3 middle = box.half_extents * normal;
  const dvec3 u = box.half_extents * axes[(axis + 1) % 3];
  const dvec3 v = box.half_extents * cross(normal, axes[(axis + 1) % 3]);
  return {.corners = {middle + u + v, middle - u + v, middle - u - v, middle + u - v}, .normal = normal};
}

// Only faces around the furthest vertex compete: a face elsewhere may be better aligned, but it cannot touch first.
Feature hull_face(const ModelShape& hull, const dvec3& direction) {
  const std::uint32_t tip = furthest_vertex(hull, direction);
  const HullFace& best = *std::ranges::max_element(hull.faces, {}, [&](const HullFace& face) {
    return std::ranges::count(face.corners, tip) > 0 ? dot(face.normal, direction) : -2;
  });
  Feature face{.corners = {}, .normal = best.normal};
  for (const std::uint32_t corner : best.corners) face.corners.push_back(hull.vertices[corner]);
  return face;
}

Feature local_feature(const ModelShape& shape, const dvec3& direction) {
  switch (shape.type) {
    case ShapeType::kCapsule:
      return side_line(shape, direction);
    case ShapeType::kCylinder:
      return direction.z * direction.z > 0.5 ? cylinder_cap(shape, side(direction.z))
                                             : side_line(shape, radial(direction));
    case ShapeType::kBox:
      return box_face(shape, direction);
    case ShapeType::kHull:
      return hull_face(shape, direction);
    default:
      return {.corners = {shape.radius * direction}};
  }
}

}  // namespace

ModelShape scaled(ModelShape shape, double scale) {
  for (double* size : {&shape.radius, &shape.half_height, &shape.bounding_radius, &shape.width}) *size *= scale;
  shape.half_extents *= scale;
  shape.centre *= scale;
  for (dvec3& vertex : shape.vertices) vertex *= scale;
  return shape;
}

double rounding(const ModelShape& shape) {
  return shape.type == ShapeType::kSphere || shape.type == ShapeType::kCapsule ? shape.radius : 0;
}

double smaller_width(const ModelShape& a, const ModelShape& b) {
  if (a.width == 0) return b.width;
  if (b.width == 0) return a.width;
  return std::min(a.width, b.width);
}

dvec3 core_support(const PosedShape& posed, const dvec3& direction) {
  if (posed.is(ShapeType::kSphere)) return {0, 0, 0};
  return posed.orientation * local_core_support(*posed.shape, conjugate(posed.orientation) * direction);
}

dvec3 support(const PosedShape& posed, const dvec3& direction) {
  return posed.centre + core_support(posed, direction) + rounding(*posed.shape) * direction;
}

Feature facing_feature(const PosedShape& posed, const dvec3& direction) {
  Feature feature = local_feature(*posed.shape, conjugate(posed.orientation) * direction);
  for (dvec3& corner : feature.corners) corner = posed.to_world(corner);
  feature.normal = posed.orientation * feature.normal;
  return feature;
}

dvec3 perpendicular(const dvec3& vector) {
  const dvec3 other = std::abs(vector.x) < std::abs(vector.y) ? dvec3(1, 0, 0) : dvec3(0, 1, 0);
  return normalize(cross(vector, other));
}

}  // namespace scree::reference

#include "host/io/export/surface.h"

#include <cmath>
#include <numbers>

#include "host/geometry/mesh.h"
#include "host/model/vectors.h"
#include "scree/geometry.h"

namespace scree::exports {
namespace {

// A circle about the z axis, with its normal as (outward, upward). One of no radius is a single vertex.
struct Ring {
  double radius = 0;
  double z = 0;
  glm::dvec2 normal{};
};

// Adds the smooth band through rings that run from the bottom of the shape to its top.
void revolve(Surface& surface, const std::vector<Ring>& rings, std::uint32_t segments) {
  std::vector<std::uint32_t> starts;
  for (const Ring& ring : rings) {
    starts.push_back(static_cast<std::uint32_t>(surface.vertices.size()));
    for (std::uint32_t i = 0; i < (ring.radius > 0 ? segments : 1); ++i) {
      const double angle = 2 * std::numbers::pi * i / segments;
      const glm::dvec2 outward(std::cos(angle), std::sin(angle));
      surface.vertices.push_back(narrowed({ring.radius * outward, ring.z}));
      surface.normals.push_back(narrowed({ring.normal.x * outward, ring.normal.y}));
    }
  }
  const auto at = [&](std::size_t ring, std::uint32_t i) {
    return starts[ring] + (rings[ring].radius > 0 ? i % segments : 0);
  };
  for (std::size_t upper = 1; upper < rings.size(); ++upper) {
    const std::size_t lower = upper - 1;
    for (std::uint32_t i = 0; i < segments; ++i) {
      if (rings[lower].radius > 0) surface.triangles.push_back({at(lower, i), at(lower, i + 1), at(upper, i + 1)});
      if (rings[upper].radius > 0) surface.triangles.push_back({at(lower, i), at(upper, i + 1), at(upper, i)});
    }
  }
}

Surface capsule_surface(double radius, double half_height, std::uint32_t segments) {
  const std::uint32_t quarter = segments / 4;
  const auto ring = [&](std::uint32_t from_pole, double side) {
    const double angle = std::numbers::pi / 2 * from_pole / quarter;
    const glm::dvec2 normal(std::sin(angle), side * std::cos(angle));
    return Ring{radius * normal.x, side * half_height + radius * normal.y, normal};
  };
  std::vector<Ring> rings;
  for (std::uint32_t i = 0; i <= quarter; ++i) rings.push_back(ring(i, -1));
  // A sphere has its equator once.
  for (std::uint32_t i = half_height > 0 ? 0 : 1; i <= quarter; ++i) rings.push_back(ring(quarter - i, 1));
  Surface surface;
  revolve(surface, rings, segments);
  return surface;
}

Surface cylinder_surface(double radius, double half_height, std::uint32_t segments) {
  Surface surface;
  revolve(surface, {{0, -half_height, {0, -1}}, {radius, -half_height, {0, -1}}}, segments);
  revolve(surface, {{radius, -half_height, {1, 0}}, {radius, half_height, {1, 0}}}, segments);
  revolve(surface, {{radius, half_height, {0, 1}}, {0, half_height, {0, 1}}}, segments);
  return surface;
}

Surface box_surface(const Vec3& half_extents) {
  Surface surface;
  for (const glm::dvec3& corner : Box::around({0, 0, 0}, model::to_glm(half_extents)).corners()) {
    surface.vertices.push_back(narrowed(corner));
  }
  const std::vector<std::vector<std::uint32_t>> faces{{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                                      {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  for (const auto& face : faces) add_fan(surface, face);
  return surface;
}

Surface flat_surface(const std::vector<Vec3>& points, std::vector<Triangle> triangles) {
  // A triangle with a corner twice has no area, and is not valid in Blender.
  std::erase_if(triangles, [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  Surface surface{.triangles = std::move(triangles)};
  surface.vertices.reserve(points.size());
  for (const Vec3& point : points) surface.vertices.push_back(narrowed(model::to_glm(point)));
  return surface;
}

Surface simple_surface(const Shape& shape, std::uint32_t segments) {
  switch (shape.type) {
    case ShapeType::kSphere:
      return capsule_surface(shape.radius, 0, segments);
    case ShapeType::kCapsule:
      return capsule_surface(shape.radius, shape.half_height, segments);
    case ShapeType::kCylinder:
      return cylinder_surface(shape.radius, shape.half_height, segments);
    case ShapeType::kBox:
      return box_surface(shape.half_extents);
    case ShapeType::kHull: {
      const Polyhedron hull = convex_hull(shape.points);
      Surface surface = flat_surface(hull.vertices, {});
      for (const auto& face : hull.faces) add_fan(surface, face);
      return surface;
    }
    case ShapeType::kHeightfield: {
      Shape mesh = model::heightfield_mesh(shape);
      return flat_surface(mesh.points, std::move(mesh.triangles));
    }
    default:
      return flat_surface(shape.points, shape.triangles);
  }
}

// Gives each triangle its own corners, so that flat faces can share a surface with smooth ones.
Surface with_face_normals(const Surface& flat) {
  Surface surface;
  for (const Triangle& triangle : flat.triangles) {
    const auto corner = [&](std::size_t i) { return widened(flat.vertices[triangle[i]]); };
    const glm::dvec3 area = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    if (area == glm::dvec3(0)) continue;
    const auto first = static_cast<std::uint32_t>(surface.vertices.size());
    for (const std::uint32_t vertex : triangle) surface.vertices.push_back(flat.vertices[vertex]);
    surface.normals.insert(surface.normals.end(), 3, narrowed(model::unit(area)));
    surface.triangles.push_back({first, first + 1, first + 2});
  }
  return surface;
}

void add_part(Surface& whole, const Surface& part, const Pose& pose) {
  const auto first = static_cast<std::uint32_t>(whole.vertices.size());
  for (const Float3& vertex : part.vertices) whole.vertices.push_back(narrowed(pose.to_world(widened(vertex))));
  for (const Float3& normal : part.normals) whole.normals.push_back(narrowed(pose.orientation * widened(normal)));
  for (const Triangle& t : part.triangles) whole.triangles.push_back({first + t[0], first + t[1], first + t[2]});
}

Box simple_bounds(const Shape& shape) {
  Box box;
  // Four segments touch all six sides of the true bounds.
  for (const Float3& vertex : simple_surface(shape, 4).vertices) box.add(widened(vertex));
  return box;
}

}  // namespace

void add_fan(Surface& surface, const std::vector<std::uint32_t>& polygon) {
  for (std::size_t i = 2; i < polygon.size(); ++i)
    surface.triangles.push_back({polygon[0], polygon[i - 1], polygon[i]});
}

Pose pose_of(const ShapePart& part) { return {model::to_glm(part.position), model::unit(part.orientation)}; }

Surface tessellate(const std::vector<Shape>& shapes, std::uint32_t shape, std::uint32_t segments) {
  if (shapes[shape].type != ShapeType::kCompound) return simple_surface(shapes[shape], segments);
  Surface whole;
  for (const ShapePart& part : shapes[shape].parts) {
    const Surface surface = simple_surface(shapes[part.shape], segments);
    add_part(whole, surface.normals.empty() ? with_face_normals(surface) : surface, pose_of(part));
  }
  return whole;
}

Box bounds_of(const std::vector<Shape>& shapes, std::uint32_t shape) {
  if (shapes[shape].type != ShapeType::kCompound) return simple_bounds(shapes[shape]);
  Box box;
  if (shapes[shape].parts.empty()) box.add(Box{glm::dvec3(0), glm::dvec3(0)});
  for (const ShapePart& part : shapes[shape].parts) box.add(placed(simple_bounds(shapes[part.shape]), pose_of(part)));
  return box;
}

}  // namespace scree::exports

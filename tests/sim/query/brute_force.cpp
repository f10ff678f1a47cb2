#include "tests/sim/query/brute_force.h"

#include <algorithm>

#include "host/geometry/mesh.h"
#include "host/model/vectors.h"
#include "scree/geometry.h"
#include "tests/support/random_shapes.h"

namespace scree::test {
namespace {

using model::to_glm;
using Faces = std::vector<std::array<glm::dvec3, 3>>;

Faces triangles_of(const Shape& shape) {
  Faces triangles;
  if (shape.type == ShapeType::kBox || shape.type == ShapeType::kHull) {
    const Polyhedron solid =
        convex_hull(shape.type == ShapeType::kBox ? box_hull(shape.half_extents).points : shape.points);
    for (const auto& face : solid.faces) {
      const auto corner = [&](std::size_t i) { return to_glm(solid.vertices[face[i]]); };
      for (std::size_t i = 2; i < face.size(); ++i) triangles.push_back({corner(0), corner(i - 1), corner(i)});
    }
  }
  const Shape mesh = shape.type == ShapeType::kHeightfield ? model::heightfield_mesh(shape) : shape;
  for (const auto& [a, b, c] : mesh.triangles) {
    triangles.push_back({to_glm(mesh.points[a]), to_glm(mesh.points[b]), to_glm(mesh.points[c])});
  }
  return triangles;
}

// Collects the nearest crossing of a ray with pieces of surface.
struct Crossings {
  glm::dvec3 origin;
  glm::dvec3 direction;
  TrueHit nearest{};

  void offer(double distance, const glm::dvec3& normal) {
    if (distance >= 0 && distance < nearest.distance) nearest = {distance, glm::normalize(normal)};
  }

  template <class Holds>
  void plane(const glm::dvec3& point, const glm::dvec3& normal, Holds holds) {
    const double distance = dot(point - origin, normal) / dot(direction, normal);
    if (std::isfinite(distance) && holds(origin + direction * distance)) offer(distance, normal);
  }

  // A sphere, or a tube if `axes` leaves out z.
  void round(const glm::dvec3& centre, const glm::dvec3& axes, double radius, double half_height) {
    const glm::dvec3 o = (origin - centre) * axes;
    const glm::dvec3 d = direction * axes;
    const double discriminant = dot(o, d) * dot(o, d) - dot(d, d) * (dot(o, o) - radius * radius);
    if (discriminant < 0 || dot(d, d) == 0) return;
    const double distance = (-dot(o, d) - std::sqrt(discriminant)) / dot(d, d);
    if (std::abs(origin.z + direction.z * distance) <= half_height) offer(distance, o + d * distance);
  }

  void triangle(const std::array<glm::dvec3, 3>& t, bool two_sided) {
    const glm::dvec3 normal = cross(t[1] - t[0], t[2] - t[0]);
    plane(t[0], two_sided && dot(normal, direction) > 0 ? -normal : normal, [&](const glm::dvec3& p) {
      const auto within = [&](int i, int j) { return dot(cross(t[j] - t[i], p - t[i]), normal) >= 0; };
      return within(0, 1) && within(1, 2) && within(2, 0);
    });
  }
};

bool holds_point(const Shape& shape, const Faces& faces, const glm::dvec3& p) {
  const double beyond_end = std::max(std::abs(p.z) - shape.half_height, 0.0);
  switch (shape.type) {
    case ShapeType::kSphere:
    case ShapeType::kCapsule:
      return std::hypot(p.x, p.y, beyond_end) < shape.radius;
    case ShapeType::kCylinder:
      return beyond_end == 0 && std::hypot(p.x, p.y) < shape.radius;
    case ShapeType::kPlane:
      return dot(p, to_glm(shape.normal)) < 0;
    case ShapeType::kBox:
    case ShapeType::kHull:
      return std::ranges::all_of(faces,
                                 [&](const auto& t) { return dot(cross(t[1] - t[0], t[2] - t[0]), p - t[0]) < 0; });
    default:
      return false;
  }
}

TrueHit cast_at_simple(const Shape& shape, const Faces& faces, const glm::dvec3& origin, const glm::dvec3& direction) {
  if (holds_point(shape, faces, origin)) return {0, -direction};
  Crossings crossings{origin, direction};
  const bool is_sheet = shape.type == ShapeType::kMesh || shape.type == ShapeType::kHeightfield;
  for (const auto& face : faces) crossings.triangle(face, is_sheet);
  if (shape.type == ShapeType::kPlane) crossings.plane(glm::dvec3(0), to_glm(shape.normal), [](auto) { return true; });
  if (shape.radius == 0) return crossings.nearest;
  crossings.round(glm::dvec3(0), {1, 1, 0}, shape.radius, shape.half_height);
  for (const double side : {-1, 1}) {
    const glm::dvec3 end(0, 0, side * shape.half_height);
    if (shape.type == ShapeType::kCylinder) {
      crossings.plane(end, {0, 0, side}, [&](const glm::dvec3& p) { return std::hypot(p.x, p.y) <= shape.radius; });
    } else {
      crossings.round(end, glm::dvec3(1), shape.radius, INFINITY);
    }
  }
  return crossings.nearest;
}

}  // namespace

BruteForce::BruteForce(Scene scene) : scene_(std::move(scene)) {
  for (const Shape& shape : scene_.shapes) triangles_.push_back(triangles_of(shape));
}

TrueHit BruteForce::cast(const kernels::Ray& ray) const {
  TrueHit nearest;
  for (std::uint32_t id = 0; id < scene_.bodies.size(); ++id) {
    const Body& body = scene_.bodies[id];
    if ((body.group & ray.mask) == 0 || id == ray.ignored) continue;
    const TrueHit hit = cast_at(body.shape, body.position, body.orientation, body.scale, ray.origin, ray.direction);
    if (hit.distance < nearest.distance && hit.distance <= ray.reach)
      nearest = {hit.distance, hit.normal, id, hit.part};
  }
  return nearest;
}

// NOLINTNEXTLINE(misc-no-recursion)
TrueHit BruteForce::cast_at(std::uint32_t index, const Vec3& position, const Quat& orientation, double scale,
                            glm::dvec3 origin, glm::dvec3 direction) const {
  const Shape& shape = scene_.shapes[index];
  const glm::dmat3 turn = glm::mat3_cast(model::unit(orientation));
  origin = (origin - to_glm(position)) * turn / scale;
  direction = direction * turn;
  TrueHit nearest = cast_at_simple(shape, triangles_[index], origin, direction);
  for (std::uint32_t i = 0; i < shape.parts.size(); ++i) {
    const ShapePart& part = shape.parts[i];
    const TrueHit hit = cast_at(part.shape, part.position, part.orientation, 1, origin, direction);
    if (hit.distance < nearest.distance) nearest = {hit.distance, hit.normal, 0, i};
  }
  return {nearest.distance * scale, turn * nearest.normal, 0, nearest.part};
}

}  // namespace scree::test

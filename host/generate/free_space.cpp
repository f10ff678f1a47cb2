#include "host/generate/free_space.h"

#include <algorithm>

#include "host/model/vectors.h"

namespace scree::model {
namespace {

using Corners = std::array<glm::dvec3, 3>;

Bounds bounds_of(const ModelShape& shape) {
  if (shape.type == ShapeType::kMesh) return Bounds::of(shape.vertices);
  return {-principal_extents(shape), principal_extents(shape)};
}

// Two triangles get the same answer for the edge that they share, so a ray through it meets just one of them.
bool lies_above(const Corners& t, const glm::dvec3& point) {
  bool covers = false;
  for (std::size_t k = 0; k < 3; ++k) {
    glm::dvec3 a = t[k];
    glm::dvec3 b = t[(k + 1) % 3];
    if (a.y > b.y) std::swap(a, b);
    if (a.y <= point.y && point.y < b.y && (point.x - a.x) * (b.y - a.y) < (b.x - a.x) * (point.y - a.y))
      covers = !covers;
  }
  const glm::dvec3 normal = glm::cross(t[1] - t[0], t[2] - t[0]);
  return covers && glm::dot(normal, t[0] - point) * normal.z > 0;
}

}  // namespace

SurfaceDistance FreeSpace::Solid::distance_to(const glm::dvec3& point) const {
  const SurfaceDistance local = surface_distance(*shape, glm::conjugate(orientation) * (point - centre) / scale);
  return {local.distance * scale, orientation * local.normal};
}

FreeSpace::FreeSpace(const Model& model, const ModelRegion& region, std::span<const ModelBody> bodies)
    : region_(&model.shapes[region.shape]), frame_(region), bounds_(bounds_of(*region_)) {
  if (region_->type == ShapeType::kMesh) add({region_, {}, {1, 0, 0, 0}, 1});
  const glm::dquat to_region = glm::conjugate(region.orientation);
  for (const ModelBody& body : bodies) {
    const Solid whole{&model.shapes[body.shape], to_region * (body.centre - region.position),
                      to_region * body.orientation, body.scale};
    if (whole.shape->type != ShapeType::kCompound) add(whole);
    for (const ModelPart& part : whole.shape->parts) {
      add({&model.shapes[part.shape], whole.centre + whole.orientation * (body.scale * part.centre),
           whole.orientation * part.orientation, body.scale});
    }
  }
  std::vector<Bounds> boxes;
  boxes.reserve(solids_.size());
  for (const Solid& solid : solids_)
    boxes.push_back(Bounds::around(solid.centre, solid.scale * solid.shape->bounding_radius));
  solid_tree_ = BoxTree(boxes);
  boxes.clear();
  for (const Corners& triangle : triangles_) boxes.push_back(Bounds::of(triangle));
  triangle_tree_ = BoxTree(boxes);
}

void FreeSpace::add(const Solid& solid) {
  const ModelShape& shape = *solid.shape;
  if (shape.type == ShapeType::kPlane) {
    planes_.push_back(solid);
    return;
  }
  if (!bounds_.meets(Bounds::around(solid.centre, solid.scale * shape.bounding_radius))) return;
  if (shape.type != ShapeType::kMesh) solids_.push_back(solid);
  const auto placed = [&](std::uint32_t i) {
    return solid.centre + solid.orientation * (solid.scale * shape.vertices[i]);
  };
  for (const MeshTriangle& triangle : shape.triangles) {
    const Corners corners{placed(triangle.corners[0]), placed(triangle.corners[1]), placed(triangle.corners[2])};
    if (bounds_.meets(Bounds::of(corners))) triangles_.push_back(corners);
  }
}

bool FreeSpace::encloses(const glm::dvec3& point) const {
  if (region_->type != ShapeType::kMesh) return surface_distance(*region_, point).distance < 0;
  bool inside = false;
  triangle_tree_.visit({point, {point.x, point.y, bounds_.high.z}}, [&](std::uint32_t i) {
    if (i < region_->triangles.size() && lies_above(triangles_[i], point)) inside = !inside;
  });
  return inside;
}

void FreeSpace::add_region_walls(const glm::dvec3& point, double reach, std::vector<Wall>& walls) const {
  const ShapeType type = region_->type;
  if (type == ShapeType::kMesh) return;
  glm::dvec3 round = point;  // its part along the axes that have no flat ends
  for (int axis = 0; axis < 3; ++axis) {
    if (type == ShapeType::kSphere || (type == ShapeType::kCylinder && axis < 2)) continue;
    glm::dvec3 normal{};
    normal[axis] = 1;
    if (const double above = point[axis] - bounds_.low[axis]; above < reach) walls.push_back({{above, normal}, true});
    if (const double below = bounds_.high[axis] - point[axis]; below < reach) walls.push_back({{below, -normal}, true});
    round[axis] = 0;
  }
  if (type == ShapeType::kBox) return;
  walls.push_back(
      {{region_->radius - glm::length(round), round == glm::dvec3(0) ? glm::dvec3(1, 0, 0) : -unit(round)}});
}

void FreeSpace::find_walls(const glm::dvec3& point, double reach, std::vector<Wall>& walls) const {
  walls.clear();
  add_region_walls(point, reach, walls);
  for (const Solid& plane : planes_) walls.push_back({plane.distance_to(point)});
  const Bounds box = Bounds::around(point, reach);
  solid_tree_.visit(box, [&](std::uint32_t i) { walls.push_back({solids_[i].distance_to(point)}); });
  triangle_tree_.visit(box, [&](std::uint32_t i) { walls.push_back({from_triangle(triangles_[i], point)}); });
  if (!deformables_.all().empty()) {
    const SurfaceDistance soft = deformables_.nearest(frame_.position + frame_.orientation * point, reach);
    walls.push_back({{soft.distance, glm::conjugate(frame_.orientation) * soft.normal}});
  }
  std::erase_if(walls, [reach](const Wall& wall) { return wall.distance >= reach; });
}

}  // namespace scree::model

#include "host/geometry/mesh.h"
#include "host/geometry/solid.h"
#include "host/geometry/solid_mass.h"
#include "host/model/names.h"
#include "host/scene/validation/checker.h"
#include "host/scene/validation/validate.h"

namespace scree::model {
namespace {

ModelShape cook_at(const Checker& at, std::string_view field, const Shape& shape) {
  try {
    return cook_shape(shape);
  } catch (const InputError& error) {
    at.fail(field, error.what());
  }
}

ModelShape checked_hull(const Checker& at, const Shape& shape) {
  ModelShape hull = cook_at(at, "points", shape);
  const double width = hull.volume > 0 ? hull.width : 0;  // a volume that underflows leaves no centre
  if (width < kSize.least) {
    at.fail("points", fmt::format("the hull is {:.3g} m thick; it must be at least {:g} m", width, kSize.least));
  }
  return hull;
}

ModelShape mesh_outline(const std::vector<Vec3>& vertices) {
  ModelShape outline;
  outline.type = ShapeType::kMesh;
  for (const Vec3& v : vertices) outline.bounding_radius = std::max(outline.bounding_radius, glm::length(to_glm(v)));
  return outline;
}

ModelShape checked_mesh(const Checker& at, const Shape& mesh) {
  if (mesh.triangles.size() > kMaxTriangles || mesh.points.size() > kMaxMeshVertices) {
    at.fail("", fmt::format("the limits are {} triangles and {} vertices; simplify the mesh", kMaxTriangles,
                            kMaxMeshVertices));
  }
  bool has_area = false;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto [a, b, c] = mesh.triangles[i];
    if (const std::uint32_t last = std::max({a, b, c}); last >= mesh.points.size()) {
      at.fail(fmt::format("triangles[{}]", i),
              fmt::format("there is no vertex {}; the mesh has {}, counted from 0", last, mesh.points.size()));
    }
    has_area = has_area || !is_sliver(to_glm(mesh.points[a]), to_glm(mesh.points[b]), to_glm(mesh.points[c]), 0);
  }
  if (!has_area) at.fail("triangles", kNoTriangle);
  return mesh_outline(mesh.points);
}

ModelShape checked_heightfield(const Checker& at, const Shape& field) {
  const std::size_t rows = field.heights.size();
  const std::size_t columns = rows > 0 ? field.heights[0].size() : 0;
  if (rows < 2 || columns < 2) at.fail("heights", "a heightfield needs at least 2 rows of 2 heights");
  if (2 * (rows - 1) * (columns - 1) > kMaxTriangles) {
    at.fail("heights", fmt::format("{} rows of {} make more than the limit of {} triangles; use fewer", rows, columns,
                                   kMaxTriangles));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    if (field.heights[row].size() == columns) continue;
    at.fail(fmt::format("heights[{}]", row),
            fmt::format("this row has {} heights and the first has {}; make them equal", field.heights[row].size(),
                        columns));
  }
  const std::vector<Vec3> vertices = heightfield_mesh(field).points;
  if (!holds(kShapeCoordinate, vertices[0])) {
    at.fail("spacing", fmt::format("the heightfield reaches outside {}; lower it", describe(kShapeCoordinate)));
  }
  return mesh_outline(vertices);
}

void check_parts(const Checker& at, const Shape& compound) {
  const std::vector<ShapePart>& parts = compound.parts;
  if (compound.inertial && !holds({1e-300, 1e300, ""}, given_mass(*compound.inertial).unit_inertia))
    at.fail("inertial.products", "they are too large for the moments: a principal moment is not positive");
  if ((parts.empty() && !compound.inertial) || parts.size() > kMaxParts) {
    at.fail("parts", fmt::format("a compound must have from 1 to {} parts, and this has {}", kMaxParts, parts.size()));
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string field = fmt::format("parts[{}].shape", i);
    at.check_index(field, parts[i].shape, at.scene.shapes.size(), "shapes");
    if (const ShapeType type = at.scene.shapes[parts[i].shape].type; !is_convex(type)) {
      at.fail(field, fmt::format("a {} cannot be a part; use spheres, capsules, boxes, cylinders and hulls",
                                 name_in(kShapeTypes, type)));
    }
  }
}

ModelShape checked_shape(const Checker& at, const Shape& shape) {
  check_fields(at, shape);
  if (shape.type == ShapeType::kHull) return checked_hull(at, shape);
  if (shape.type == ShapeType::kMesh) return checked_mesh(at, shape);
  if (shape.type == ShapeType::kHeightfield) return checked_heightfield(at, shape);
  if (shape.type != ShapeType::kCompound) return cook_shape(shape);
  check_parts(at, shape);
  return {};  // cooked once its parts are
}

}  // namespace

std::vector<ModelShape> check_shapes(const Scene& scene) {
  std::vector<ModelShape> shapes;
  shapes.reserve(scene.shapes.size());
  for (std::size_t i = 0; i < scene.shapes.size(); ++i) {
    shapes.push_back(checked_shape({scene, {Part::kShape, i}}, scene.shapes[i]));
  }
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (scene.shapes[i].type == ShapeType::kCompound) shapes[i] = cook_shape(scene.shapes[i], shapes);
  }
  return shapes;
}

void cook_meshes(const Scene& scene, std::vector<ModelShape>& shapes) {
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i].type == ShapeType::kMesh) shapes[i] = cook_at({scene, {Part::kShape, i}}, "", scene.shapes[i]);
  }
}

}  // namespace scree::model

#include "host/model/validate.h"

#include <fmt/format.h>

#include <unordered_map>

#include "host/model/body_mass.h"
#include "host/model/field_error.h"
#include "host/model/ranges.h"
#include "host/model/vectors.h"

namespace scree::model {
namespace {

std::string describe(const Range& range) { return fmt::format("{:g} to {:g}{}", range.least, range.most, range.unit); }

bool holds(const Range& range, const glm::dvec3& v) { return range.holds(v.x) && range.holds(v.y) && range.holds(v.z); }

// Checks the fields of one entry of a scene.
struct Checker {
  const Scene& scene;
  Place place;

  [[noreturn]] void fail(std::string_view field, std::string_view problem) const {
    throw FieldError(scene, place, field, problem);
  }

  void check(std::string_view field, double value, const Range& range) const {
    if (!range.holds(value)) fail(field, fmt::format("{} is out of range; it must be from {}", value, describe(range)));
  }

  void check(std::string_view field, const Vec3& value, const Range& range) const {
    const glm::dvec3 v = to_glm(value);
    if (holds(range, v)) return;
    for (int axis = 0; axis < 3; ++axis) check(fmt::format("{}[{}]", field, axis), v[axis], range);
  }

  template <class T>
  void check(std::string_view field, const std::optional<T>& value, const Range& range) const {
    if (value) check(field, *value, range);
  }

  void check_count(std::string_view field, std::optional<std::uint32_t> count, std::uint32_t most) const {
    if (count && (*count < 1 || *count > most)) {
      fail(field, fmt::format("{} is out of range; it must be from 1 to {}", *count, most));
    }
  }

  void check_index(std::string_view field, std::uint32_t index, std::size_t size, std::string_view table) const {
    if (index >= size) fail(field, fmt::format("index {} is out of range; the scene has {} {}", index, size, table));
  }
};

void check_settings(const Checker& at, const Settings& settings) {
  at.check("dt", settings.dt, kTimeStep);
  at.check("gravity", settings.gravity, kGravity);
  at.check_count("substeps", settings.substeps, kMaxSubsteps);
  at.check("bounce_threshold", settings.bounce_threshold, kSpeed);
  at.check("linear_damping", settings.linear_damping, kDamping);
  at.check("angular_damping", settings.angular_damping, kDamping);
  at.check_count("max_pairs", settings.max_pairs, kMaxPairs);
}

void check_material(const Checker& at, const Material& material) {
  at.check("density", material.density, kDensity);
  at.check("friction", material.friction, kFriction);
  at.check("restitution", material.restitution, kRestitution);
}

ModelShape checked_hull(const Checker& at, const Shape& shape) {
  for (std::size_t i = 0; i < shape.points.size(); ++i) {
    if (holds(kHullCoordinate, to_glm(shape.points[i]))) continue;
    at.check(fmt::format("points[{}]", i), shape.points[i], kHullCoordinate);
  }
  ModelShape hull;
  try {
    hull = cook_shape(shape);
  } catch (const InputError& error) {
    at.fail("points", error.what());
  }
  const double width = hull.volume > 0 ? hull.width : 0;  // a volume that underflows leaves no centre
  if (width < kSize.least) {
    at.fail("points", fmt::format("the hull is {:.3g} m thick; it must be at least {:g} m", width, kSize.least));
  }
  return hull;
}

ModelShape checked_shape(const Checker& at, const Shape& shape) {
  switch (shape.type) {
    case ShapeType::kSphere:
      at.check("radius", shape.radius, kSize);
      return cook_shape(shape);
    case ShapeType::kCapsule:
    case ShapeType::kCylinder:
      at.check("radius", shape.radius, kSize);
      at.check("half_height", shape.half_height, shape.type == ShapeType::kCapsule ? kSizeOrZero : kSize);
      return cook_shape(shape);
    case ShapeType::kBox:
      at.check("half_extents", shape.half_extents, kSize);
      return cook_shape(shape);
    case ShapeType::kHull:
      return checked_hull(at, shape);
    case ShapeType::kPlane:
      at.check("normal", shape.normal, kDirection);
      if (shape.normal == Vec3{}) at.fail("normal", "it must not be zero; a floor has [0, 0, 1]");
      return cook_shape(shape);
  }
  at.fail("type", "it is not a value of ShapeType");
}

void check_orientation(const Checker& at, const Quat& q) {
  at.check("orientation", Vec3{q.x, q.y, q.z}, kDirection);
  at.check("orientation[3]", q.w, kDirection);
  if (q == Quat{0, 0, 0, 0}) {
    at.fail("orientation", "a quaternion [x, y, z, w] must not be zero; no rotation is [0, 0, 0, 1]");
  }
}

// All of a body but its name and shape, which a fill does not read.
void check_body(const Checker& at, const Body& body) {
  if (body.type > BodyType::kKinematic) at.fail("type", "it is not a value of BodyType");
  if (body.material) at.check_index("material", *body.material, at.scene.materials.size(), "materials");
  at.check("position", body.position, kPosition);
  check_orientation(at, body.orientation);
  at.check("velocity", body.velocity, kVelocity);
  at.check("angular_velocity", body.angular_velocity, kAngularVelocity);
  at.check("mass", body.mass, kMass);
  at.check("inertia", body.inertia, kInertia);
  at.check("linear_damping", body.linear_damping, kDamping);
  at.check("angular_damping", body.angular_damping, kDamping);
  if (body.type != BodyType::kStatic) return;
  constexpr std::string_view kCannotMove = R"(a static body cannot move; remove this, or make the body "kinematic")";
  if (body.velocity != Vec3{}) at.fail("velocity", kCannotMove);
  if (body.angular_velocity != Vec3{}) at.fail("angular_velocity", kCannotMove);
}

void check_body_with_shape(const Checker& at, const Body& body, std::uint32_t index,
                           const std::vector<ModelShape>& shapes) {
  const bool in_fill = at.place.part == Part::kFill;
  at.check_index(in_fill ? "shapes" : "shape", index, shapes.size(), "shapes");
  if (body.type != BodyType::kDynamic) return;
  if (shapes[index].type == ShapeType::kPlane) {
    const std::string_view key = in_fill ? "body_type" : "type";
    at.fail(key, R"(a plane cannot be dynamic, which is the default; set this to "static" or "kinematic")");
  }
  const auto [mass, inertia] = body_mass(at.scene, body, shapes[index]);
  if (!kMass.holds(mass)) {
    at.fail("mass", fmt::format("the shape and density give {:.3g} kg, outside {}; change them, or give a mass", mass,
                                describe(kMass)));
  }
  if (!holds(kInertia, inertia)) {
    at.fail("inertia", fmt::format("the shape and mass give [{:.3g}, {:.3g}, {:.3g}], outside {}; change them, or give "
                                   "an inertia",
                                   inertia.x, inertia.y, inertia.z, describe(kInertia)));
  }
}

void check_body_count(const Scene& scene) {
  if (scene.bodies.size() > kMaxBodies) {
    throw FieldError(scene, {Part::kBody, kMaxBodies}, "", fmt::format("the limit is {} bodies", kMaxBodies));
  }
  // In doubles, because the product of three counts can overflow 64 bits.
  auto total = static_cast<double>(scene.bodies.size());
  for (std::size_t i = 0; i < scene.fills.size(); ++i) {
    const auto& count = scene.fills[i].count;
    total += static_cast<double>(count[0]) * count[1] * count[2];
    if (total <= static_cast<double>(kMaxBodies)) continue;
    throw FieldError(scene, {Part::kFill, i}, "count",
                     fmt::format("this brings the scene to {} bodies; the limit is {}", total, kMaxBodies));
  }
}

void check_fill(const Checker& at, const Fill& fill, const std::vector<ModelShape>& shapes) {
  check_body(at, fill.body);
  if (fill.shapes.empty()) at.fail("shapes", "a fill needs at least one shape");
  for (const std::uint32_t shape : fill.shapes) check_body_with_shape(at, fill.body, shape, shapes);
  at.check("spacing", fill.spacing, kDistance);
  at.check("jitter", fill.jitter, kDistance);
  const glm::dvec3 cells = glm::max(glm::dvec3(fill.count[0], fill.count[1], fill.count[2]) - 1.0, 0.0);
  const glm::dvec3 first = to_glm(fill.body.position);
  const glm::dvec3 last = first + cells * to_glm(fill.spacing);
  if (!holds(kPosition, first - to_glm(fill.jitter)) || !holds(kPosition, last + to_glm(fill.jitter))) {
    at.fail("", fmt::format("the grid reaches outside {}; lower its count, spacing or jitter", describe(kPosition)));
  }
}

void check_names_differ(const Scene& scene) {
  std::unordered_map<std::string_view, std::size_t> ids;
  for (std::size_t id = 0; id < scene.bodies.size(); ++id) {
    const std::string& name = scene.bodies[id].name;
    if (name.empty()) continue;
    const auto [first, is_new] = ids.emplace(name, id);
    if (is_new) continue;
    throw FieldError(scene, {Part::kBody, id}, "name",
                     fmt::format("{} is already the name of bodies[{}]; rename one", in_quotes(name), first->second));
  }
}

}  // namespace

std::vector<ModelShape> validate(const Scene& scene) {
  check_body_count(scene);
  check_settings({scene, {Part::kSettings}}, scene.settings);
  for (std::size_t i = 0; i < scene.materials.size(); ++i) {
    check_material({scene, {Part::kMaterial, i}}, scene.materials[i]);
  }
  std::vector<ModelShape> shapes;
  shapes.reserve(scene.shapes.size());
  for (std::size_t i = 0; i < scene.shapes.size(); ++i) {
    shapes.push_back(checked_shape({scene, {Part::kShape, i}}, scene.shapes[i]));
  }
  for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
    const Checker at{scene, {Part::kBody, i}};
    check_body(at, scene.bodies[i]);
    check_body_with_shape(at, scene.bodies[i], scene.bodies[i].shape, shapes);
  }
  check_names_differ(scene);
  for (std::size_t i = 0; i < scene.fills.size(); ++i) {
    check_fill({scene, {Part::kFill, i}}, scene.fills[i], shapes);
  }
  return shapes;
}

}  // namespace scree::model

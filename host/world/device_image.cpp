#include "host/world/device_image.h"

#include <algorithm>
#include <bit>

#include "kernels/solver/tuning.h"

namespace scree {
namespace {

using kernels::Float4;
using kernels::Index;

Float4 to_float4(const glm::dvec3& v, double w = 0) { return kernels::pack(glm::vec3(v), static_cast<float>(w)); }
Float4 to_float4(const glm::dquat& q) { return kernels::pack(glm::quat(q)); }
Vec3 to_api(const glm::dvec3& v) { return {v.x, v.y, v.z}; }
std::array<float, 3> to_array(const glm::vec3& v) { return {v.x, v.y, v.z}; }

template <class T>
Index size_of(const std::vector<T>& items) {
  return static_cast<Index>(items.size());
}

kernels::Shape core_of(const ModelShape& shape) {
  using kernels::ShapeKind;
  const auto make = [&](ShapeKind kind, const glm::dvec3& size, double rounding) {
    kernels::Shape made{};
    made.size = size;
    made.kind = kind;
    made.rounding = static_cast<float>(rounding);
    made.bounding_radius = static_cast<float>(shape.bounding_radius);
    made.width = static_cast<float>(shape.width);
    return made;
  };
  switch (shape.type) {
    case ShapeType::kSphere:
      return make(ShapeKind::kSphere, {0, 0, 0}, shape.radius);
    case ShapeType::kCapsule:
      return make(shape.half_height > 0 ? ShapeKind::kCapsule : ShapeKind::kSphere, {0, 0, shape.half_height},
                  shape.radius);
    case ShapeType::kBox:
      return make(ShapeKind::kBox, shape.half_extents, 0);
    case ShapeType::kCylinder:
      return make(ShapeKind::kCylinder, {shape.radius, shape.radius, shape.half_height}, 0);
    case ShapeType::kHull:
      return make(ShapeKind::kHull, {0, 0, 0}, 0);
    case ShapeType::kPlane:
      break;
  }
  return make(ShapeKind::kPlane, shape.normal, 0);
}

kernels::StepParams make_params(const Model& model) {
  const ModelSettings& settings = model.settings;
  // The smallest moving body, with its skin and some travel, just fits the grid's first level.
  double smallest_radius = 1e6;
  for (const ModelBody& body : model.bodies) {
    if (body.type == BodyType::kDynamic)
      smallest_radius = std::min(smallest_radius, model.shapes[body.shape].bounding_radius);
  }
  const double substep = settings.dt / settings.substeps;
  const double recovery_rate = kernels::kRecovery / settings.dt;
  return {.gravity = settings.gravity,
          .dt = static_cast<float>(settings.dt),
          .substep = static_cast<float>(substep),
          .substep_rate = static_cast<float>(1 / substep),
          .recovery_rate = static_cast<float>(recovery_rate),
          .softness = static_cast<float>(recovery_rate * substep / kernels::kStiffness),
          .fall = static_cast<float>(0.5 * glm::length(settings.gravity) * settings.dt * settings.dt),
          .bounce_threshold = static_cast<float>(settings.bounce_threshold),
          .finest_cell = static_cast<float>(3 * smallest_radius),
          .max_pairs = settings.max_pairs};
}

void add_body(const Model& model, const ModelBody& body, DeviceImage& image) {
  const bool dynamic = body.type == BodyType::kDynamic;
  Index flags = kernels::kFreshBody;
  if (dynamic) flags |= kernels::kDynamicBody;
  if (body.type != BodyType::kStatic) flags |= kernels::kMovingBody;
  if (model.shapes[body.shape].type == ShapeType::kPlane) image.planes.push_back(size_of(image.traits));
  image.layout.any_restitution |= model.materials[body.material].restitution > 0;
  image.position.push_back(to_float4(body.centre));
  image.orientation.push_back(to_float4(body.orientation));
  image.velocity.push_back({to_float4(body.velocity), to_float4(body.angular_velocity)});
  image.traits.push_back({body.shape, body.material, 0, flags});
  image.inverse_mass.push_back(dynamic ? to_float4(1.0 / body.inertia, 1 / body.mass) : Float4{});
  image.principal_axes.push_back(to_float4(principal_axes(model, body)));
  image.damping.push_back(
      dynamic ? kernels::Damping{static_cast<float>(body.linear_damping), static_cast<float>(body.angular_damping)}
              : kernels::Damping{});
}

}  // namespace

ShapeImage make_shape_image(const std::vector<ModelShape>& shapes) {
  ShapeImage image;
  for (const ModelShape& shape : shapes) {
    kernels::Shape& made = image.table.emplace_back(core_of(shape));
    if (shape.type != ShapeType::kHull) continue;
    made.first_vertex = size_of(image.vertices);
    made.vertex_count = size_of(shape.vertices);
    made.first_face = size_of(image.face_planes);
    made.face_count = size_of(shape.faces);
    for (const glm::dvec3& vertex : shape.vertices) image.vertices.push_back(to_float4(vertex));
    for (const HullFace& face : shape.faces) {
      image.face_corners.push_back({size_of(image.corners), size_of(face.corners)});
      double offset = 0;
      for (const std::uint32_t corner : face.corners) {
        image.corners.push_back(to_float4(shape.vertices[corner]));
        offset = std::max(offset, glm::dot(face.normal, shape.vertices[corner]));
      }
      image.face_planes.push_back(to_float4(face.normal, offset));
    }
  }
  return image;
}

DeviceImage make_device_image(const Model& model) {
  DeviceImage image;
  image.params = make_params(model);
  image.shapes = make_shape_image(model.shapes);
  for (const Material& material : model.materials) {
    image.surfaces.push_back({static_cast<float>(material.friction), static_cast<float>(material.restitution)});
  }
  const Index bodies = size_of(model.bodies);
  const auto reserve = [bodies](auto&... arrays) { (arrays.reserve(bodies), ...); };
  reserve(image.position, image.orientation, image.velocity, image.traits, image.inverse_mass, image.principal_axes,
          image.damping);
  for (const ModelBody& body : model.bodies) add_body(model, body, image);

  image.layout.bodies = bodies;
  image.layout.planes = size_of(image.planes);
  image.layout.substeps = model.settings.substeps;
  image.layout.id_bits = static_cast<Index>(std::bit_width(std::max(bodies, 2U) - 1));
  image.layout.hash_bits = std::max(image.layout.id_bits + 2, 4U);
  return image;
}

Readout::Readout(const Model& model) : substep_(model.settings.dt / model.settings.substeps) {
  for (const ModelShape& shape : model.shapes) centres_.push_back(shape.centre);
}

void Readout::fill_motion(const std::vector<Float4>& position, const std::vector<Float4>& orientation,
                          const std::vector<kernels::Twist>& velocity, State& state) const {
  for (std::size_t i = 0; i < state.size(); ++i) {
    const Float4 turn = orientation[i];
    const glm::dvec3& centre = centres_[state.shape[i]];
    const bool centred = centre == glm::dvec3(0);
    state.position[i] = to_array(centred ? position[i].xyz()
                                         : glm::vec3(glm::dvec3(position[i].xyz()) - glm::dquat(turn.quat()) * centre));
    state.orientation[i] = {turn.x, turn.y, turn.z, turn.w};
    state.velocity[i] = to_array(velocity[i].linear.xyz());
    state.angular_velocity[i] = to_array(velocity[i].angular.xyz());
  }
}

std::vector<ContactPoint> Readout::contact_points(const std::vector<kernels::CachedContact>& contacts,
                                                  const std::vector<kernels::CachedPoint>& points,
                                                  const std::vector<Float4>& origins) const {
  std::vector<ContactPoint> result;
  result.reserve(points.size());
  for (const kernels::CachedContact& contact : contacts) {
    const glm::dvec3 normal(contact.normal);
    const double way = contact.a < contact.b ? 1 : -1;
    for (Index j = 0; j < contact.points; ++j) {
      const kernels::CachedPoint& point = points[contact.first_point + j];
      const glm::dvec3 on_a = glm::dvec3(origins[contact.a].xyz()) + glm::dvec3(point.arm);
      result.push_back({.a = std::min(contact.a, contact.b),
                        .b = std::max(contact.a, contact.b),
                        .position = to_api(on_a + normal * (0.5 * point.separation)),
                        .normal = to_api(normal * way),
                        .separation = point.separation,
                        .force = to_api(glm::dvec3(point.impulse) * (way / substep_))});
    }
  }
  return result;
}

}  // namespace scree

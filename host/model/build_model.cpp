#include <algorithm>
#include <cmath>
#include <limits>

#include "host/model/body_mass.h"
#include "host/model/grid_fill.h"
#include "host/model/model.h"
#include "host/model/ranges.h"
#include "host/model/validate.h"
#include "host/model/vectors.h"

namespace scree {
namespace model {
namespace {

ModelBody make_body(const Scene& scene, const Body& body, const Placement& placement, const ModelShape& shape) {
  const bool dynamic = body.type == BodyType::kDynamic;
  const BodyMass mass = dynamic ? body_mass(scene, body, shape) : BodyMass{};
  return {
      .type = body.type,
      .inertia_given = dynamic && body.inertia.has_value(),
      .shape = placement.shape,
      .material = body.material.value_or(static_cast<std::uint32_t>(scene.materials.size())),
      .centre = placement.position + placement.orientation * shape.centre,
      .orientation = placement.orientation,
      .velocity = to_glm(body.velocity),
      .angular_velocity = to_glm(body.angular_velocity),
      .mass = mass.mass,
      .inertia = mass.inertia,
      .linear_damping = dynamic ? body.linear_damping.value_or(scene.settings.linear_damping) : 0,
      .angular_damping = dynamic ? body.angular_damping.value_or(scene.settings.angular_damping) : 0,
  };
}

std::vector<ModelBody> make_bodies(const Scene& scene, const std::vector<ModelShape>& shapes) {
  std::size_t total = scene.bodies.size();
  for (const Fill& fill : scene.fills) total += body_count(fill);
  std::vector<ModelBody> bodies;
  bodies.reserve(total);
  const auto add = [&](const Body& body, const Placement& placement) {
    bodies.push_back(make_body(scene, body, placement, shapes[placement.shape]));
  };
  for (const Body& body : scene.bodies) add(body, {body.shape, to_glm(body.position), unit(body.orientation)});
  for (const Fill& fill : scene.fills) {
    for (std::uint32_t i = 0; i < body_count(fill); ++i) add(fill.body, place_in_grid(fill, i));
  }
  return bodies;
}

// Overlap under a load grows with the square of the substep, so this holds it to a share of the smallest body.
std::uint32_t default_substeps(const Model& model, double fall_per_step) {
  double width = std::numeric_limits<double>::infinity();
  for (const ModelBody& body : model.bodies) {
    if (body.type == BodyType::kDynamic) width = std::min(width, model.shapes[body.shape].width);
  }
  return static_cast<std::uint32_t>(std::clamp(std::ceil(60 * std::sqrt(fall_per_step / width)), 8.0, 64.0));
}

std::uint32_t default_max_pairs(std::uint64_t bodies) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>((1U << 20U) + 128 * bodies, kMaxPairs));
}

ModelSettings make_settings(const Settings& settings, const Model& model) {
  const double g = glm::length(to_glm(settings.gravity));
  return {
      .dt = settings.dt,
      .gravity = to_glm(settings.gravity),
      .substeps = settings.substeps ? *settings.substeps : default_substeps(model, g * settings.dt * settings.dt),
      .bounce_threshold = settings.bounce_threshold.value_or(2 * g * settings.dt),
      .max_pairs = settings.max_pairs.value_or(default_max_pairs(model.bodies.size())),
      .sleep = settings.sleep,
      .sleep_speed = settings.sleep_speed,
      .continuous = settings.continuous,
      .contact_model = settings.contact_model,
      .integrator = settings.integrator,
      .wind = to_glm(settings.wind),
      .drag = settings.drag,
      .quadratic_drag = settings.quadratic_drag,
  };
}

}  // namespace
}  // namespace model

Model build_model(const Scene& scene) {
  Model result;
  result.shapes = model::validate(scene);
  result.materials = scene.materials;
  result.materials.emplace_back();
  result.bodies = model::make_bodies(scene, result.shapes);
  result.settings = model::make_settings(scene.settings, result);
  result.names.reserve(scene.bodies.size());
  for (const Body& body : scene.bodies) result.names.push_back(body.name);
  return result;
}

}  // namespace scree

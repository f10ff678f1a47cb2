#include "host/world/device_image.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/broad_phase/stirring.h"
#include "kernels/solver/tuning.h"

namespace scree {
namespace {

using kernels::Index;

// The least of some length over all bodies with mass, those that emitters will add too.
double least(const Model& model, double ModelShape::*length) {
  double least = 1e6;
  const auto consider = [&](const ModelBody& body) {
    if (body.has_mass()) least = std::min(least, model.shapes[body.shape].*length * body.scale);
  };
  std::ranges::for_each(model.bodies, consider);
  for (const ModelEmitter& emitter : model.emitters) std::ranges::for_each(emitter.smallest, consider);
  return least;
}

kernels::StepParams make_params(const Model& model, const std::vector<kernels::Surface>& surfaces) {
  const ModelSettings& settings = model.settings;
  const double substep = settings.dt / settings.substeps;
  const double recovery_rate = kernels::kRecovery / settings.dt;
  const double fall = 0.5 * glm::length(settings.gravity) * settings.dt * settings.dt;
  const double least_width = least(model, &ModelShape::width);
  const bool filtered = std::ranges::any_of(
      surfaces, [](const kernels::Surface& surface) { return (surface.group & surface.mask & 1U) == 0; });
  return {.gravity = settings.gravity,
          .dt = static_cast<float>(settings.dt),
          .substep = static_cast<float>(substep),
          .substep_rate = static_cast<float>(1 / substep),
          .recovery_rate = static_cast<float>(recovery_rate),
          .softness = static_cast<float>(recovery_rate * substep / kernels::kStiffness),
          .fall = static_cast<float>(fall),
          .bounce_threshold = static_cast<float>(settings.bounce_threshold),
          // The smallest moving body, with its skin and some travel, just fits the grid's first level.
          .finest_cell = static_cast<float>(3 * least(model, &ModelShape::bounding_radius)),
          .least_width = static_cast<float>(least_width),
          // A penalty model's skins change from step to step.
          .calm_travel = static_cast<float>(
              settings.contact_model == ContactModel::kImpulse ? kernels::kCalmTravel * least_width : 0),
          .sleep_speed = static_cast<float>(settings.sleep_speed.value_or(-1)),
          .max_pairs = settings.max_pairs,
          .continuous = settings.continuous ? 1U : 0U,
          .filtered = filtered ? 1U : 0U,
          .wind = settings.wind,
          .drag = static_cast<float>(settings.drag),
          .quadratic_drag = static_cast<float>(settings.quadratic_drag)};
}

kernels::Layout make_layout(const Model& model, const DeviceImage& image) {
  kernels::Layout layout{.planes = size_of(image.planes),
                         .substeps = model.settings.substeps,
                         .sleep = model.settings.sleep,
                         .continuous = model.settings.continuous};
  set_body_count(layout, size_of(model.bodies));
  for (const kernels::Surface& surface : image.surfaces) {
    layout.any_restitution |= surface.restitution > 0;
    layout.any_surface_effects |= surface.rolling_resistance > 0 || surface.spinning_resistance > 0 ||
                                  surface.cohesion > 0 || surface.belt != glm::vec3(0);
  }
  for (const kernels::Shape& shape : image.shapes.table) {
    layout.any_spheres |= shape.kind == kernels::ShapeKind::kSphere;
    layout.any_polytopes |= shape.kind == kernels::ShapeKind::kBox || shape.kind == kernels::ShapeKind::kHull;
  }
  // An emitted body's moments are its shape's times a factor, which may round them apart.
  layout.any_uneven = std::ranges::any_of(model.bodies, is_uneven) || !model.emitters.empty();
  layout.any_parts = std::ranges::any_of(image.shapes.table, kernels::has_parts, &kernels::Shape::kind);
  return layout;
}

kernels::Region make_region(const ModelRegion& region, const ShapeImage& shapes) {
  const kernels::Shape& shape = shapes.table[region.shape];
  return {shape.size + shape.rounding, shape.kind, to_float4(region.position), to_float4(region.orientation)};
}

// Room on trial for twice the rate lets an emitter make up for the places that it found taken.
kernels::EmitterGate make_gate(const ModelEmitter& emitter, double dt, const ShapeImage& shapes) {
  const double window = std::min(std::ceil(2 * emitter.rate * dt) + 1, static_cast<double>(emitter.count));
  return {make_region(emitter.region, shapes), emitter.seed, emitter.first_id, emitter.count, 0,
          static_cast<Index>(window)};
}

}  // namespace

void set_body_count(kernels::Layout& layout, Index bodies) {
  layout.bodies = bodies;
  layout.id_bits = static_cast<Index>(std::bit_width(std::max(bodies, 2U) - 1));
  layout.hash_bits = std::max(layout.id_bits + 1, 4U);
}

std::uint64_t step_ending_at(double time, double dt) {
  constexpr double kRounding = 1e-6;  // of a step
  return static_cast<std::uint64_t>(std::clamp(std::ceil(time / dt - kRounding), 1.0, 1e18));
}

DeviceImage make_device_image(const Model& model, BodyPacker& packer) {
  DeviceImage image;
  image.shapes = make_shape_image(model.shapes);
  kernels::each_body_array([&](auto& array) { array.reserve(model.bodies.size()); }, image.bodies);
  for (Index id = 0; id < model.bodies.size(); ++id) {
    packer.add(model.bodies[id], id, image.bodies);
    if (model.shapes[model.bodies[id].shape].type == ShapeType::kPlane) image.planes.push_back(id);
  }
  image.surfaces = packer.surfaces();
  image.params = make_params(model, image.surfaces);
  image.layout = make_layout(model, image);
  image.forces = make_force_image(model, image.layout);
  for (const ModelEmitter& emitter : model.emitters) {
    image.emitters.push_back(make_gate(emitter, model.settings.dt, image.shapes));
  }
  for (const ModelSink& sink : model.sinks) {
    image.sinks.push_back({make_region(sink.region, image.shapes), step_ending_at(sink.start, model.settings.dt)});
  }
  return image;
}

}  // namespace scree

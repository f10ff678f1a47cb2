#include "host/sim/staging/device_image.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/sim/staging/sink_tree.h"

namespace scree {
namespace {

using kernels::Index;

kernels::Layout make_layout(const Model& model, const DeviceImage& image) {
  kernels::Layout layout{.planes = size_of(image.planes),
                         .worlds = size_of(image.terms),
                         .sleep = model.settings.sleep,
                         .continuous = model.settings.continuous};
  layout.make_room_for(size_of(model.bodies));
  for (const kernels::Shape& shape : image.shapes.table) layout.shape_kinds |= 1U << static_cast<Index>(shape.kind);
  return layout;
}

std::vector<kernels::WorldTerms> terms_of_worlds(const Model& model, const DeviceImage& image) {
  if (model.worlds.empty()) {
    kernels::WorldTerms terms = make_terms(model.settings, image.fit);
    terms.planes = {0, size_of(image.planes)};
    return {terms};
  }
  const auto planes_before = [&](Index id) {
    return static_cast<Index>(std::ranges::lower_bound(image.planes, id) - image.planes.begin());
  };
  std::vector<kernels::WorldTerms> all;
  for (const ModelWorld& world : model.worlds) {
    kernels::WorldTerms& terms =
        all.emplace_back(make_terms(model.settings, {.least_radius = world.least_radius, .pile = {world.pile_width}}));
    terms.max_pairs = world.max_pairs;
    terms.planes = {planes_before(world.bodies.first), planes_before(world.bodies.end())};
    terms.sinks = {world.sinks.first, world.sinks.end()};
    terms.attractors = {world.attractors.first, world.attractors.end()};
  }
  return all;
}

kernels::Region make_region(const ModelRegion& region, const ShapeImage& shapes) {
  const kernels::Shape& shape = shapes.table[region.shape];
  return {shape.size + shape.rounding, shape.kind, to_float4(region.position), to_float4(region.orientation)};
}

// Room on trial for twice the rate lets an emitter make up for the places that it found taken.
kernels::EmitterGate make_gate(const ModelEmitter& emitter, double dt, const ShapeImage& shapes) {
  const double window = std::min(std::ceil(2 * emitter.rate * dt) + 1, static_cast<double>(emitter.count));
  return {make_region(emitter.region, shapes), emitter.seed, emitter.first_id, emitter.count,
          static_cast<Index>(window)};
}

}  // namespace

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
  image.count = size_of(model.bodies);
  if (model.bodies.empty()) image.bodies = packer.blank();
  image.surfaces = packer.surfaces();
  image.fit = Fit::of(model);
  image.params = make_params(model.settings, image.fit, image.surfaces);
  image.terms = terms_of_worlds(model, image);
  image.layout = make_layout(model, image);
  image.forces = make_force_image(model, image.layout);
  fit_layout(image.layout, image.fit, image.surfaces);
  for (const ModelEmitter& emitter : model.emitters) {
    image.emitters.push_back(make_gate(emitter, model.settings.dt, image.shapes));
  }
  for (const ModelSink& sink : model.sinks) {
    image.sinks.push_back({make_region(sink.region, image.shapes), step_ending_at(sink.start, model.settings.dt)});
  }
  image.sink_tree = make_sink_tree(image.sinks, image.terms);
  return image;
}

}  // namespace scree

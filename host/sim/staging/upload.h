#pragma once

#include "host/sim/staging/device_image.h"

namespace scree {

// Replaces the whole table with rows that lie in the order of their ids.
template <class Device>
void upload_bodies(Device& device, const BodyImage& rows, kernels::WorldBuffers<Device>& world) {
  const std::size_t count = rows.id.size();
  auto& bodies = world.bodies = {};
  kernels::each_body_array([&](auto& buffer, const auto& values) { buffer.assign(device, values); }, bodies, rows);
  bodies.first_contact.assign(device, std::vector<kernels::Index>(count));
  bodies.detour.assign(device, std::vector<kernels::Float4>(count));
  reset_all(device, count, bodies.held_back, bodies.notes);
  world.layout.make_room_for(size_of(rows.id));
}

template <class Device>
kernels::WorldBuffers<Device> upload(Device& device, const DeviceImage& image) {
  std::vector<kernels::Index> counters(kernels::kCounterCount);
  const kernels::Layout& layout = image.layout;
  kernels::count_bodies(image.count, Device::kTile, counters);
  counters[kernels::kPlanes] = layout.planes;
  counters[kernels::kWorlds] = layout.worlds;
  counters[kernels::kKnots] = layout.knots;
  counters[kernels::kKnotChunks] = kernels::round_up(layout.knots, layout.knot_chunk) / layout.knot_chunk;

  kernels::WorldBuffers<Device> world;
  world.layout = image.layout;
  world.params.assign(device, {image.params});
  world.counters.assign(device, counters);
  world.terms.assign(device, image.terms);
  world.world_counts.reset(device, image.terms.size() * kernels::kWorldCounts);
  world.surfaces.assign(device, image.surfaces);
  const auto assign = [&](auto& buffer, const auto& values) { buffer.assign(device, values); };
  kernels::each_shape_array(assign, world.shapes, image.shapes);
  kernels::each_force_array(assign, world.forces, image.forces);
  upload_bodies(device, image.bodies, world);
  world.planes.assign(device, image.planes);
  world.emitters.assign(device, image.emitters);
  world.sinks.assign(device, image.sinks);
  world.sink_tree.assign(device, image.sink_tree);
  world.flow_counts.assign(device, std::vector<kernels::Index>(image.emitters.size() + image.sinks.size()));
  device.watch(world.counters.data() + kernels::kHalt);
  return world;
}

}  // namespace scree

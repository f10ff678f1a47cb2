#pragma once

#include "host/sim/staging/device_image.h"

namespace scree {

inline void count_bodies(const kernels::Layout& layout, kernels::Index tile, std::vector<kernels::Index>& counters) {
  counters[kernels::kBodies] = layout.bodies;
  counters[kernels::kPaddedBodies] = kernels::round_up(layout.bodies, tile);
  counters[kernels::kPlanes] = layout.planes;
  counters[kernels::kWorlds] = layout.worlds;
  counters[kernels::kEmitters] = layout.emitters;
  counters[kernels::kKnots] = layout.knots;
  counters[kernels::kKnotChunks] = kernels::round_up(layout.knots, layout.knot_chunk) / layout.knot_chunk;
}

// `cache` holds the last step's contacts.
template <class Device>
typename kernels::WorldBuffers<Device>::Roster upload_roster(Device& device, const BodyImage& bodies,
                                                             const std::vector<kernels::Index>& planes,
                                                             const std::vector<kernels::CachedContact>& cache) {
  const std::size_t count = bodies.id.size();
  std::vector<kernels::Index> first_contact(count + 1);
  for (const kernels::CachedContact& contact : cache) ++first_contact[std::min(contact.key.a, contact.key.b) + 1];
  for (std::size_t i = 0; i < count; ++i) first_contact[i + 1] += first_contact[i];

  typename kernels::WorldBuffers<Device>::Roster roster;
  kernels::each_body_array([&](auto& buffer, const auto& values) { buffer.assign(device, values); }, roster, bodies);
  roster.planes.assign(device, planes);
  roster.first_contact.assign(device, first_contact);
  roster.detour.assign(device, std::vector<kernels::Float4>(count));
  roster.held_back.reset(device, count);
  roster.notes.reset(device, count);
  return roster;
}

template <class Device>
kernels::WorldBuffers<Device> upload(Device& device, const DeviceImage& image) {
  std::vector<kernels::Index> counters(kernels::kCounterCount);
  count_bodies(image.layout, Device::kTile, counters);
  counters[kernels::kStaleRoster] = image.emitters.empty() ? 0 : 1;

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
  world.bodies = upload_roster(device, image.bodies, image.planes, {});
  world.emitters.assign(device, image.emitters);
  world.sinks.assign(device, image.sinks);
  world.sink_tree.assign(device, image.sink_tree);
  world.flow_counts.assign(device, std::vector<kernels::Index>(image.emitters.size() + image.sinks.size()));
  device.watch(world.counters.data() + kernels::kHalt);
  return world;
}

}  // namespace scree

#pragma once

#include "host/world/device_image.h"

namespace scree {

// The counters with which a world begins.
inline std::vector<kernels::Index> first_counters(const kernels::Layout& layout, kernels::Index tile) {
  std::vector<kernels::Index> counters(kernels::kCounterCount);
  counters[kernels::kBodies] = layout.bodies;
  counters[kernels::kPaddedBodies] = kernels::round_up(layout.bodies, tile);
  counters[kernels::kPlanes] = layout.planes;
  counters[kernels::kHashSlots] = 1U << layout.hash_bits;
  return counters;
}

template <class Device>
kernels::WorldBuffers<Device> upload(Device& device, const DeviceImage& image) {
  kernels::WorldBuffers<Device> world;
  world.layout = image.layout;
  world.params.assign(device, {image.params});
  world.counters.assign(device, first_counters(image.layout, Device::kTile));
  world.surfaces.assign(device, image.surfaces);
  world.planes.assign(device, image.planes);

  world.shapes.table.assign(device, image.shapes.table);
  world.shapes.vertices.assign(device, image.shapes.vertices);
  world.shapes.face_planes.assign(device, image.shapes.face_planes);
  world.shapes.face_corners.assign(device, image.shapes.face_corners);
  world.shapes.corners.assign(device, image.shapes.corners);

  world.bodies.position.assign(device, image.position);
  world.bodies.orientation.assign(device, image.orientation);
  world.bodies.velocity.assign(device, image.velocity);
  world.bodies.traits.assign(device, image.traits);
  world.bodies.inverse_mass.assign(device, image.inverse_mass);
  world.bodies.principal_axes.assign(device, image.principal_axes);
  world.bodies.damping.assign(device, image.damping);

  world.cache.first_contact.assign(device, std::vector<kernels::Index>(image.layout.bodies + 1));
  world.cache.origin.assign(device, image.position);
  device.watch(world.counters.data() + kernels::kHalt);
  return world;
}

}  // namespace scree

#pragma once

#include "kernels/state/counters.h"
#include "scree/error.h"

// How buffers grow.
namespace scree {

inline kernels::Capacity first_capacity(kernels::Index initial_capacity, kernels::Index bodies) {
  const kernels::Index items = initial_capacity > 0 ? initial_capacity : std::max(bodies, 64U);
  // Even spheres need a few manifolds, at walls, and a few slots, between strands. Each lack costs a redone step.
  const kernels::Index few = items / 32;
  const kernels::Index some = std::max(std::min(items, 64U), few);
  return {.pairs = items,
          .manifolds = some,
          .contacts = items,
          .points = items,
          .row_lines = items,
          .slots = few,
          .sensor_pairs = some,
          .sightings = some,
          .relations = some,
          .events = some};
}

// Those that are nearly full grow too, since any growth lays out all the scratch again.
inline void raise_capacity(kernels::Index& capacity, std::uint64_t needed) {
  constexpr kernels::Index kLarge = 1U << 15U;  // from this many elements on, slack costs more than growing often
  if (needed == kernels::kNoIndex) throw RunError("too many contacts for 32-bit indices; use fewer bodies");
  const std::uint64_t slack = needed / (needed < kLarge ? 4 : 16);
  if (needed + slack / 2 > capacity) {
    capacity = static_cast<kernels::Index>(std::min<std::uint64_t>(needed + slack, kernels::kNoIndex - 1));
  }
}

inline void raise_for_step(kernels::Capacity& capacity, const std::vector<kernels::Index>& counters) {
  raise_capacity(capacity.pairs, counters[kernels::kPairs]);
  raise_capacity(capacity.manifolds, counters[kernels::kManifolds]);
  raise_capacity(capacity.contacts, counters[kernels::kContacts]);
  raise_capacity(capacity.points, counters[kernels::kPoints]);
  raise_capacity(capacity.row_lines, counters[kernels::kRowLines]);
  raise_capacity(capacity.slots, counters[kernels::kSlots]);
  raise_capacity(capacity.chunks, counters[kernels::kChunks]);
  raise_capacity(capacity.nudges, counters[kernels::kAnyDebt]);
}

// Writes values to the start of a buffer, which grows by doubling. If memory runs out, it is as it was.
template <class T, class Device>
void write_growing(Device& device, kernels::Buffer<T, Device>& buffer, const std::vector<T>& values) {
  if (values.size() > buffer.size()) {
    device.forget_recording();
    buffer.grow(device, std::max(values.size(), 2 * buffer.size()));
  }
  buffer.write(device, values.data(), values.size());
}

}  // namespace scree

#pragma once

#include "host/model/model.h"
#include "kernels/core/state/counters.h"
#include "scree/error.h"

// How buffers grow.
namespace scree {

inline kernels::Capacity first_capacity(kernels::Index initial_capacity, kernels::Index bodies) {
  const kernels::Index items = initial_capacity > 0 ? initial_capacity : std::max(bodies, 64U);
  // Even spheres need a few manifolds, at walls, and a few slots, between thread partitions. Each lack costs a redone
  // step.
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
          .overlap_pairs = some,
          .events = some};
}

// Those that are nearly full grow too, since any growth lays out all the scratch again, and records the step again.
inline void raise_capacity(kernels::Index& capacity, std::uint64_t needed) {
  if (needed == kernels::kNoIndex) throw RunError("too many contacts for 32-bit indices; use fewer bodies");
  if (needed + needed / 10 > capacity)
    capacity = static_cast<kernels::Index>(std::min<std::uint64_t>(needed + needed / 4, kernels::kNoIndex - 1));
}

// What a step needs for each body.
struct Needs {
  double pairs = 0;
  double manifolds = 0;
  double contacts = 0;
  double points = 0;
  double row_lines = 0;
};

// A pile's needs rise steadily from nothing, so small steps would take dozens of reallocations. Buffers that overflow
// go together to two fifths of what these bodies would need in a pile, then to all of it, and only from there in small
// steps.
class Growth {
 public:
  // `thread_partitions` is 0 on a device that has none. Without `expects_a_pile`, all steps are small.
  Growth(const Model& model, kernels::Index tile, kernels::Index thread_partitions, bool expects_a_pile);

  // After a step has halted for room.
  void raise(kernels::Capacity& capacity, const std::vector<kernels::Index>& counters) const;

 private:
  Needs in_a_pile_;
  kernels::Index thread_partitions_;
};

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

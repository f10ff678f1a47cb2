#pragma once

#include "host/sim/staging/upload.h"

// Between steps, the host drops the bodies that are gone, and adds those that emitters will soon need and spare places
// for the caller's. Bodies stay in the order of their ids, on which alone results depend.
namespace scree {

// All that refers to bodies by their indices.
struct RosterImage {
  BodyImage bodies{};
  std::vector<kernels::Index> planes;
  std::vector<kernels::Index> knots;
  std::vector<kernels::CachedContact> cache;
  std::vector<kernels::CachedContact> dormant;
  std::vector<kernels::EmitterGate> emitters;
};

template <class Device>
RosterImage download_roster(const Device& device, const kernels::WorldBuffers<Device>& world,
                            const std::vector<kernels::Index>& counters) {
  RosterImage image{.planes = world.bodies.planes.read(device, world.layout.planes),
                    .knots = world.forces.body_of_knot.read(device, world.layout.knots),
                    .cache = world.cache.contacts.read(device, counters[kernels::kCachedContacts]),
                    .dormant = world.dormant.contacts.read(device, counters[kernels::kDormantContacts]),
                    .emitters = world.emitters.read(device, world.emitters.size())};
  kernels::each_body_array([&](auto& values, const auto& buffer) { values = buffer.read(device, buffer.size()); },
                           image.bodies, world.bodies);
  return image;
}

// The lists of contacts must have room. If memory runs out, nothing has changed.
template <class Device>
void install_roster(Device& device, kernels::WorldBuffers<Device>& world, std::vector<kernels::Index>& counters,
                    const RosterImage& image) {
  world.bodies = upload_roster(device, image.bodies, image.planes, image.cache);
  world.forces.body_of_knot.write(device, image.knots.data(), image.knots.size());
  world.cache.contacts.write(device, image.cache.data(), image.cache.size());
  world.dormant.contacts.write(device, image.dormant.data(), image.dormant.size());
  world.emitters.write(device, image.emitters.data(), image.emitters.size());
  world.layout.planes = size_of(image.planes);
  set_body_count(world.layout, size_of(image.bodies.id));
  count_bodies(world.layout, Device::kTile, counters);
  counters[kernels::kCachedContacts] = size_of(image.cache);
  counters[kernels::kDormantContacts] = size_of(image.dormant);
}

class RosterKeeper {
 public:
  explicit RosterKeeper(const Model& model)
      : packer_(model),
        emitters_(model.emitters),
        dt_(model.settings.dt),
        kept_ids_(model.worlds.empty() ? 0 : size_of(model.bodies)),
        next_id_(model.id_count()) {}

  [[nodiscard]] BodyPacker& packer() { return packer_; }
  [[nodiscard]] const BodyPacker& packer() const { return packer_; }
  // Of the next body that the caller adds. The spares have the ids from there on, and lie last.
  [[nodiscard]] kernels::Index next_id() const { return next_id_; }
  [[nodiscard]] kernels::Index spares() const { return spares_; }
  void set_spares(kernels::Index next_id, kernels::Index spares) {
    next_id_ = next_id;
    spares_ = spares;
  }

  // Throws RunError if there would be too many bodies.
  RosterImage renewed(RosterImage old, const std::vector<kernels::Index>& emitted, kernels::Index spares);

  // `counters` is the host's copy. If memory runs out, nothing has changed.
  template <class Device>
  void renew(Device& device, kernels::WorldBuffers<Device>& world, std::vector<kernels::Index>& counters,
             kernels::Index least_spares) {
    const kernels::Index spares = std::max(spares_, least_spares);
    install_roster(
        device, world, counters,
        renewed(download_roster(device, world, counters), world.flow_counts.read(device, emitters_.size()), spares));
    spares_ = spares;
    counters[kernels::kGoneBodies] = 0;
    counters[kernels::kStaleRoster] = 0;
  }

 private:
  BodyPacker packer_;
  std::vector<ModelEmitter> emitters_;
  double dt_;
  kernels::Index kept_ids_;  // the bodies below it are never dropped, as a reset brings them back
  kernels::Index next_id_;
  kernels::Index spares_ = 0;
};

}  // namespace scree

#pragma once

#include "host/sim/engine/readout.h"
#include "kernels/narrow_phase/collisions.h"

namespace scree {

// Reads a world off its device. `counters` is the host's copy.
template <class Device>
struct WorldReader {
  using Index = kernels::Index;

  const Device& device;
  const kernels::WorldBuffers<Device>& world;
  const std::vector<Index>& counters;

  template <class T>
  [[nodiscard]] std::vector<T> all(const kernels::Buffer<T, Device>& buffer) const {
    return buffer.read(device, buffer.size());
  }

  [[nodiscard]] std::uint32_t id_of(Index body) const { return world.bodies.id.read_one(device, body); }

  [[nodiscard]] BodyImage identities() const {
    BodyImage bodies;
    bodies.id = all(world.bodies.id);
    bodies.traits = all(world.bodies.traits);
    return bodies;
  }

  [[nodiscard]] BodyImage motion() const {
    BodyImage bodies = identities();
    bodies.position = all(world.bodies.position);
    bodies.orientation = all(world.bodies.orientation);
    bodies.velocity = all(world.bodies.velocity);
    return bodies;
  }

  [[nodiscard]] Motion motion_on_device() const {
    const auto whole = [](const auto& buffer) { return std::span(buffer.data(), buffer.size()); };
    const auto& bodies = world.bodies;
    return {whole(bodies.id), whole(bodies.traits), whole(bodies.position), whole(bodies.orientation),
            whole(bodies.velocity)};
  }

  // What unpack_body() needs. It is empty if no such body exists now.
  [[nodiscard]] BodyImage one_body(std::uint32_t id) const {
    // No body lies past its id, and until one is dropped each lies at it.
    const auto end = static_cast<Index>(std::min<std::uint64_t>(std::uint64_t{id} + 1, world.layout.bodies));
    if (end == 0) return {};
    const Index body =
        id_of(end - 1) == id ? end - 1 : kernels::partition_point(0, end - 1, [&](Index i) { return id_of(i) < id; });
    BodyImage image;
    image.traits = {world.bodies.traits.read_one(device, body)};
    if (id_of(body) != id || !image.traits.front().exists()) return {};
    image.position = {world.bodies.position.read_one(device, body)};
    image.orientation = {world.bodies.orientation.read_one(device, body)};
    image.velocity = {world.bodies.velocity.read_one(device, body)};
    image.inverse_mass = {world.bodies.inverse_mass.read_one(device, body)};
    return image;
  }

  [[nodiscard]] ContactImage last_contacts() const {
    return {world.cache.contacts.read(device, counters[kernels::kCachedContacts]),
            world.cache.points.read(device, counters[kernels::kCachedPoints])};
  }

  [[nodiscard]] ContactImage dormant_contacts() const {
    return {world.dormant.contacts.read(device, counters[kernels::kDormantContacts]),
            world.dormant.points.read(device, counters[kernels::kDormantPoints])};
  }

  // After the narrow phase.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_in(const kernels::Collisions& found) const {
    std::vector<kernels::Sides> sides(counters[kernels::kPairs]);
    std::vector<Index> points(sides.size());
    if (sides.empty()) return {};
    device.download(sides.data(), found.sides.data(), sides.size() * sizeof(kernels::Sides));
    device.download(points.data(), found.point_count.data(), points.size() * sizeof(Index));
    const std::vector<Index> ids = all(world.bodies.id);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (std::size_t i = 0; i < sides.size(); ++i) {
      if (points[i] > 0) pairs.emplace_back(std::minmax(ids[sides[i].a], ids[sides[i].b]));
    }
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    return pairs;
  }
};

}  // namespace scree

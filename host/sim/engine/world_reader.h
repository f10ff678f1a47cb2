#pragma once

#include "host/sim/engine/readout.h"
#include "kernels/collide/collisions.h"

namespace scree {

// Reads a world off its device, as if each body lay at its rank. `counters` is the host's copy.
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

  [[nodiscard]] Index count() const { return counters[kernels::kBodies]; }
  [[nodiscard]] std::vector<Index> in_use(const kernels::Buffer<Index, Device>& column) const {
    return column.read(device, std::min<std::size_t>(column.size(), count()));
  }

  // Returns a function that reads a column.
  [[nodiscard]] auto by_rank() const {
    return [this, slots = in_use(world.bodies.by_rank)](const auto& column) {
      auto rows = column.read(device, column.size() > 0 ? count() : 0);
      if (slots.empty() || rows.empty()) return rows;
      decltype(rows) sorted;
      sorted.reserve(rows.size());
      for (const Index slot : slots) sorted.push_back(rows[slot]);
      return sorted;
    };
  }

  [[nodiscard]] SlotIndex slots() const { return {by_rank()(world.bodies.id), in_use(world.bodies.by_rank)}; }

  [[nodiscard]] StagedBodies identities() const {
    const auto read = by_rank();
    StagedBodies bodies;
    bodies.id = read(world.bodies.id);
    bodies.traits = read(world.bodies.traits);
    return bodies;
  }

  [[nodiscard]] StagedBodies whole_table() const {
    const auto read = by_rank();
    StagedBodies bodies;
    kernels::each_body_array([&](auto& rows, const auto& column) { rows = read(column); }, bodies, world.bodies);
    const std::vector<Index> ranks = in_use(world.bodies.ranks);
    for (std::size_t i = 0; i < bodies.island.size() && !ranks.empty(); ++i) {
      if (bodies.traits[i].has(kernels::kAsleep)) bodies.island[i] = ranks[bodies.island[i]];
    }
    return bodies;
  }

  [[nodiscard]] Motion motion_on_device() const {
    const auto used = [this](const auto& column) { return std::span(column.data(), column.size() > 0 ? count() : 0); };
    const auto& bodies = world.bodies;
    return {used(bodies.id),          used(bodies.traits),   used(bodies.position),
            used(bodies.orientation), used(bodies.velocity), used(bodies.by_rank)};
  }

  // What unpack_body() needs. It is empty if no such body exists now.
  [[nodiscard]] StagedBodies one_body(std::uint32_t id) const {
    const auto& bodies = world.bodies;
    const auto at_rank = [&](Index rank) {
      return bodies.by_rank.size() > 0 ? bodies.by_rank.read_one(device, rank) : rank;
    };
    const auto id_at = [&](Index rank) { return bodies.id.read_one(device, at_rank(rank)); };
    // No rank is above its id, and until a body is dropped they are equal.
    const auto end = static_cast<Index>(std::min<std::uint64_t>(std::uint64_t{id} + 1, count()));
    if (end == 0) return {};
    const Index rank =
        id_at(end - 1) == id ? end - 1 : kernels::partition_point(0, end - 1, [&](Index i) { return id_at(i) < id; });
    const Index body = at_rank(rank);
    StagedBodies staged;
    staged.traits = {bodies.traits.read_one(device, body)};
    if (id_at(rank) != id || !staged.traits.front().exists()) return {};
    staged.position = {world.bodies.position.read_one(device, body)};
    staged.orientation = {world.bodies.orientation.read_one(device, body)};
    staged.velocity = {world.bodies.velocity.read_one(device, body)};
    staged.inverse_mass = {world.bodies.inverse_mass.read_one(device, body)};
    return staged;
  }

  // These two are by slot.
  [[nodiscard]] StagedContacts last_contacts() const {
    return {world.cache.contacts.read(device, counters[kernels::kCachedContacts]),
            world.cache.points.read(device, counters[kernels::kCachedPoints])};
  }

  [[nodiscard]] StagedContacts dormant_contacts() const {
    return {world.dormant.contacts.read(device, counters[kernels::kDormantContacts]),
            world.dormant.points.read(device, counters[kernels::kDormantPoints])};
  }

  [[nodiscard]] StagedContacts ranked(StagedContacts staged) const {
    const std::vector<Index> ranks = in_use(world.bodies.ranks);
    if (ranks.empty()) return staged;
    for (kernels::CachedContact& contact : staged.contacts)
      contact.key = {ranks[contact.key.a], ranks[contact.key.b], contact.key.parts};
    sort_contacts(staged.contacts);
    return staged;
  }

  // After the narrow phase.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_in(const kernels::Collisions& found) const {
    std::vector<kernels::Sides> sides(counters[kernels::kPairs]);
    std::vector<Index> points(sides.size());
    if (sides.empty()) return {};
    device.download(sides.data(), found.sides.data(), sides.size() * sizeof(kernels::Sides));
    device.download(points.data(), found.point_count.data(), points.size() * sizeof(Index));
    const std::vector<Index> ids = in_use(world.bodies.id);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (std::size_t i = 0; i < sides.size(); ++i) {
      if (points[i] > 0) pairs.emplace_back(std::minmax(ids[sides[i].a], ids[sides[i].b]));
    }
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    return pairs;
  }
};

}  // namespace scree

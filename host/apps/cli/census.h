#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "scree/scene.h"

namespace scree::cli {

// What a scene holds. It needs no world, so a scene too large for this machine is counted too.
struct Census {
  std::array<std::uint64_t, 4> by_type{};  // at the start
  std::uint64_t to_emit = 0;
  std::uint64_t triangles = 0;  // of all meshes and heightfields, as given

  [[nodiscard]] std::uint64_t of(BodyType type) const { return by_type.at(static_cast<std::size_t>(type)); }
  [[nodiscard]] std::uint64_t bodies() const;
};

Census take_census(const Scene& scene);

// The mean number of bodies over a run, if every emitter keeps its rate and no sink takes any.
double mean_bodies(const Scene& scene);

// Whole lines of a report, for those of triangles, emitters and sinks that the scene has.
std::string describe_extras(const Scene& scene);

}  // namespace scree::cli

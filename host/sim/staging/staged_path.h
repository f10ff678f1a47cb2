#pragma once

#include "host/model/model.h"
#include "kernels/lifecycle/paths/path.h"

// From a Path to the kernels' records.
namespace scree {

// One body's path. Where its parts lie on the device is no part of it.
struct StagedPath {
  kernels::Track track{};
  std::vector<kernels::PathSegment> segments{};
  std::vector<kernels::Wave> waves{};
  std::optional<kernels::PathSpring> spring{};

  [[nodiscard]] kernels::ShapePose pose_at(kernels::Ticks now, double dt) const;
  // Whether kernels may follow it, for one from a file.
  [[nodiscard]] bool is_sound() const;
};

// A body as its path starts.
struct Departure {
  std::uint32_t id = 0;
  std::uint64_t step = 0;
  glm::dvec3 shape_centre{};  // of mass, unscaled
  glm::dvec3 position{};      // of the shape's origin
  glm::dquat orientation{1, 0, 0, 0};
  glm::dvec3 velocity{};  // of that origin
  glm::dvec3 angular_velocity{};

  static Departure of(const ModelBody& body, std::uint32_t id, std::uint64_t step, const ModelShape& shape);
};

kernels::Ticks ticks_in(double seconds, double dt);

// Of a valid path.
StagedPath stage_path(const Path& path, const Departure& from, const ModelSettings& settings);

// For a path that has a spring.
void move_target(StagedPath& path, const SpringTarget& target, std::uint64_t step, double dt);

}  // namespace scree

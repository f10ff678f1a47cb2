#pragma once

#include "host/model/model.h"
#include "kernels/lifecycle/paths/path.h"

// From a Path to the kernels' records.
namespace scree {

// One body's path. Where its parts lie on the device is no part of it.
struct Script {
  kernels::Track track{};
  std::vector<kernels::Leg> legs{};
  std::vector<kernels::Wave> waves{};
  std::optional<kernels::Chase> chase{};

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
Script make_script(const Path& path, const Departure& from, const ModelSettings& settings);

// For a script that has a chase.
void move_target(Script& script, const SpringTarget& target, std::uint64_t step, double dt);

}  // namespace scree

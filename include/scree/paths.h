#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "scree/math.h"

// Scripts for kinematic bodies. docs/driving.md describes them. Times are seconds from the start of the path. A place
// or an orientation that is not given stays as it was.
namespace scree {

/// The most keyframes and sines in one path.
inline constexpr std::uint32_t kMaxKeyframes = 1U << 20U;
inline constexpr std::uint32_t kMaxSines = 64;

struct Keyframe {
  double time = 0;  ///< A keyframe at time 0 puts the body there at once.
  std::optional<Vec3> position{};
  std::optional<Quat> orientation{};
};

/// An offset of sin(2π·frequency·time + phase) times these, along and about the world's axes. Where it would not start
/// or end at zero, it is eased there over half a period.
struct Sine {
  Vec3 shift{};                      ///< m
  Vec3 turn{};                       ///< rad, as a rotation vector
  double frequency = 0;              ///< Hz
  double phase = 0;                  ///< rad
  std::optional<double> duration{};  ///< It ends with its path, if that comes sooner.
};

/// Where a spring pulls to, and how that moves on from there.
struct SpringTarget {
  std::optional<Vec3> position{};
  std::optional<Quat> orientation{};
  Vec3 velocity{};
  Vec3 angular_velocity{};
};

enum class PathType : std::uint8_t {
  kStill,  ///< Stays where it is, but for its sines.
  kKeyframes,
  kParabola,  ///< Reaches `arrival` under a constant acceleration, turning evenly.
  kSpring,    ///< Critically damped.
};

/// Only the fields of its type are read. A body stays where its path ends.
struct Path {
  PathType type = PathType::kStill;
  std::vector<Keyframe> keyframes{};   ///< by rising time
  bool smooth = false;                 ///< keyframes: cubic curves that never overshoot, instead of straight lines
  bool loop = false;                   ///< keyframes: the first must be at time 0, and the last must repeat it
  Keyframe arrival{};                  ///< parabola
  std::optional<Vec3> acceleration{};  ///< parabola. By default gravity.
  SpringTarget target{};               ///< spring
  double frequency = 1;                ///< spring, Hz. From rest, 1/frequency seconds leave 1.4% of the way.
  std::vector<Sine> sines{};
};

struct BodyPath {
  std::uint32_t body = 0;  ///< The id of a kinematic body.
  Path path{};
};

/// Where a kinematic body is to be at the end of the next step.
struct BodyTarget {
  std::uint32_t body = 0;
  Pose pose{};
};

}  // namespace scree

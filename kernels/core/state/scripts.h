#pragma once

#include "kernels/core/device/device.h"
#include "kernels/core/math/vector.h"

// The paths of kinematic bodies. A Twist here is a shift and a rotation vector.
namespace scree::kernels {

// Time is counted in whole ticks, so that a path is as exact after a year as at its start.
using Ticks = std::uint64_t;
inline constexpr Index kTickBits = 20;  // of the ticks in a step
inline constexpr Ticks kNever = Ticks{1} << 63U;

struct alignas(16) ShapePose {
  Float4 position;  // of the shape's own origin
  Float4 orientation;
};

// A stretch of a path: its start, moved by a cubic in the share of its length that has passed.
struct alignas(32) Leg {
  ShapePose from;
  Twist first;
  Twist second;
  Twist third;
  Ticks start;  // from that of the path
  Ticks length;
  std::uint64_t spare = 0;
  std::uint64_t second_spare = 0;
};

struct alignas(32) Wave {
  Twist amplitude;
  std::uint64_t rate;  // a tick's share of a period, times 2^64
  std::uint64_t phase;
  Ticks length;
  Ticks easing;  // at either end
};

// A critically damped spring, in closed form since its target was last moved.
struct alignas(32) Chase {
  Twist target_rate;
  Twist lag;  // from the target to the body
  Twist lag_rate;
  Ticks since;  // from the start of the path
  float rate;   // rad/s
  float spare = 0;
  std::uint64_t second_spare = 0;
  std::uint64_t third_spare = 0;
};

struct alignas(16) Track {
  ShapePose end;  // after the last leg; or a chase's target, as it was when last moved
  Vec3 centre;    // of mass, in the unscaled shape
  Index id;       // of the body
  Ticks start;
  Ticks period;  // 0 unless it loops
  Index first_leg = 0;
  Index legs = 0;
  Index first_wave = 0;
  Index waves = 0;
  Index chase = kNoIndex;
  Index spare = 0;
  std::uint64_t second_spare = 0;
};

// What a track's body is about in a step that has not been committed.
struct alignas(32) Aim {
  ShapePose goal;    // of the centre of mass
  Twist velocity;    // that it had before. The first spare number is 1 while all this holds.
  Float4 remainder;  // of the goal's position
  Float4 spare;
};

template <template <class> class Array>
struct ScriptArrays {
  Array<Track> tracks;
  Array<Leg> legs;
  Array<Wave> waves;
  Array<Chase> chases;
  Array<Aim> aims;    // by track
  Array<Index> live;  // the number of tracks
};

// Calls visit() with the same array of each set.
template <class Visit, class... Sets>
void each_script_array(Visit visit, Sets&... sets) {
  visit(sets.tracks...);
  visit(sets.legs...);
  visit(sets.waves...);
  visit(sets.chases...);
  visit(sets.aims...);
  visit(sets.live...);
}

using Scripts = ScriptArrays<Span>;

}  // namespace scree::kernels

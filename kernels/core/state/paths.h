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
struct alignas(32) PathSegment {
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
struct alignas(32) PathSpring {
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
  ShapePose end;  // after the last segment; or a spring's target, as it was when last moved
  Vec3 centre;    // of mass, in the unscaled shape
  Index id;       // of the body
  Ticks start;
  Ticks period;  // 0 unless it loops
  Index first_segment = 0;
  Index segments = 0;
  Index first_wave = 0;
  Index waves = 0;
  Index spring = kNoIndex;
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
struct PathArrays {
  Array<Track> tracks;
  Array<PathSegment> segments;
  Array<Wave> waves;
  Array<PathSpring> springs;
  Array<Aim> aims;    // by track
  Array<Index> live;  // the number of tracks
};

// Calls visit() with the same array of each set.
template <class Visit, class... Sets>
void each_path_array(Visit visit, Sets&... sets) {
  visit(sets.tracks...);
  visit(sets.segments...);
  visit(sets.waves...);
  visit(sets.springs...);
  visit(sets.aims...);
  visit(sets.live...);
}

using Paths = PathArrays<Span>;

}  // namespace scree::kernels

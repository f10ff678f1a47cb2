#pragma once

#include "kernels/core/math/turning.h"
#include "kernels/core/state/paths.h"

// A path is a function of time alone, so the host can work out any moment of it with the kernels' bits.
namespace scree::kernels {

struct PathParts {
  Span<const PathSegment> segments;
  Span<const Wave> waves;
  Span<const PathSpring> springs;
};

struct Offset3 {
  Vec3 shift{0};
  Vec3 turn{0};

  static SCREE_INLINE Offset3 of(const Twist& twist) { return {twist.linear.xyz(), twist.angular.xyz()}; }
  [[nodiscard]] SCREE_INLINE Twist twist() const { return {pack(shift), pack(turn)}; }
  [[nodiscard]] SCREE_INLINE ShapePose from(const ShapePose& start) const {
    return {pack(start.position.xyz() + shift), pack(turned_by(turn, start.orientation.quat()))};
  }

  // The same, and `remainder` takes what rounding drops of the position.
  [[nodiscard]] SCREE_INLINE ShapePose from(const ShapePose& start, Vec3& remainder) const {
    remainder += FinePoint{start.position.xyz()}.moved(shift).remainder;
    return from(start);
  }

  friend SCREE_INLINE Offset3 operator+(const Offset3& a, const Offset3& b) {
    return {a.shift + b.shift, a.turn + b.turn};
  }
  friend SCREE_INLINE Offset3 operator*(const Offset3& a, float s) { return {a.shift * s, a.turn * s}; }
};

SCREE_INLINE Offset3 offset_between(const ShapePose& from, const ShapePose& to) {
  return {to.position.xyz() - from.position.xyz(), rotation_between(from.orientation.quat(), to.orientation.quat())};
}

SCREE_INLINE float share_of(Ticks part, Ticks whole) { return static_cast<float>(part) / static_cast<float>(whole); }
SCREE_INLINE float seconds_of(Ticks ticks, float dt) { return static_cast<float>(ticks) * (dt / (1U << kTickBits)); }

// A spring's target and lag, some seconds after the target was last moved.
struct SpringState {
  ShapePose target;
  Offset3 lag;
  Offset3 lag_rate;

  SCREE_INLINE SpringState(const PathSpring& spring, const ShapePose& first_target, float time)
      : target((Offset3::of(spring.target_rate) * time).from(first_target)) {
    const float left = decay(spring.rate * time);
    const Offset3 closing = Offset3::of(spring.lag_rate) + Offset3::of(spring.lag) * spring.rate;
    lag = (Offset3::of(spring.lag) + closing * time) * left;
    lag_rate = (Offset3::of(spring.lag_rate) + closing * (-spring.rate * time)) * left;
  }
};

SCREE_INLINE float wave_height(const Wave& wave, Ticks time) {
  if (time >= wave.length) return 0;
  const auto sine_at = [&](Ticks at) {
    const auto phase = static_cast<std::int32_t>((wave.phase + wave.rate * at) >> 32U);
    return sine_of_turns(static_cast<float>(phase) * 0x1p-32F);
  };
  // From 1 at an end to 0, with no slope at either.
  const auto nearness = [&](Ticks from_end) {
    const float u = from_end < wave.easing ? share_of(from_end, wave.easing) : 1.0F;
    return 1 - u * u * (3 - 2 * u);
  };
  return sine_at(time) - sine_at(0) * nearness(time) - sine_at(wave.length) * nearness(wave.length - time);
}

SCREE_INLINE ShapePose along_segments(const PathParts& parts, const Track& track, Ticks time, Vec3& remainder) {
  if (track.period > 0) time %= track.period;
  const Index end = track.first_segment + track.segments;
  const Index next = partition_point(track.first_segment, end, [&](Index i) {
    const PathSegment* segment = parts.segments.readable(i, 1);
    return segment->start + segment->length <= time;
  });
  if (next == end) return track.end;
  const PathSegment& segment = *parts.segments.readable(next, 1);
  const float u = share_of(time - segment.start, segment.length);
  return ((Offset3::of(segment.first) + (Offset3::of(segment.second) + Offset3::of(segment.third) * u) * u) * u)
      .from(segment.from, remainder);
}

// `now` counts from the start of the world.
SCREE_INLINE ShapePose pose_at(const PathParts& parts, const Track& track, Ticks now, float dt, Vec3& remainder) {
  const Ticks time = now > track.start ? now - track.start : 0;
  ShapePose base{};
  if (track.spring == kNoIndex) {
    base = along_segments(parts, track, time, remainder);
  } else {
    const PathSpring& spring = *parts.springs.readable(track.spring, 1);
    const SpringState spring_at(spring, track.end, seconds_of(time > spring.since ? time - spring.since : 0, dt));
    base = spring_at.lag.from(spring_at.target, remainder);
  }
  Offset3 swayed;
  for (Index i = track.first_wave; i < track.first_wave + track.waves; ++i) {
    const Wave& wave = *parts.waves.readable(i, 1);
    swayed = swayed + Offset3::of(wave.amplitude) * wave_height(wave, time);
  }
  return swayed.from(base, remainder);
}

}  // namespace scree::kernels

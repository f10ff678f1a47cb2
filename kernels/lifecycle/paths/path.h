#pragma once

#include "kernels/core/math/turning.h"
#include "kernels/core/state/scripts.h"

// A path is a function of time alone, so the host can work out any moment of it with the kernels' bits.
namespace scree::kernels {

struct PathParts {
  Span<const Leg> legs;
  Span<const Wave> waves;
  Span<const Chase> chases;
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

// A chase's target and lag, some seconds after the target was last moved.
struct Chased {
  ShapePose target;
  Offset3 lag;
  Offset3 lag_rate;

  SCREE_INLINE Chased(const Chase& chase, const ShapePose& first_target, float time)
      : target((Offset3::of(chase.target_rate) * time).from(first_target)) {
    const float left = decay(chase.rate * time);
    const Offset3 closing = Offset3::of(chase.lag_rate) + Offset3::of(chase.lag) * chase.rate;
    lag = (Offset3::of(chase.lag) + closing * time) * left;
    lag_rate = (Offset3::of(chase.lag_rate) + closing * (-chase.rate * time)) * left;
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

SCREE_INLINE ShapePose along_legs(const PathParts& parts, const Track& track, Ticks time, Vec3& remainder) {
  if (track.period > 0) time %= track.period;
  const Index end = track.first_leg + track.legs;
  const Index next = partition_point(track.first_leg, end, [&](Index i) {
    const Leg* leg = parts.legs.readable(i, 1);
    return leg->start + leg->length <= time;
  });
  if (next == end) return track.end;
  const Leg& leg = *parts.legs.readable(next, 1);
  const float u = share_of(time - leg.start, leg.length);
  return ((Offset3::of(leg.first) + (Offset3::of(leg.second) + Offset3::of(leg.third) * u) * u) * u)
      .from(leg.from, remainder);
}

// `now` counts from the start of the world.
SCREE_INLINE ShapePose pose_at(const PathParts& parts, const Track& track, Ticks now, float dt, Vec3& remainder) {
  const Ticks time = now > track.start ? now - track.start : 0;
  ShapePose base{};
  if (track.chase == kNoIndex) {
    base = along_legs(parts, track, time, remainder);
  } else {
    const Chase& chase = *parts.chases.readable(track.chase, 1);
    const Chased chased(chase, track.end, seconds_of(time > chase.since ? time - chase.since : 0, dt));
    base = chased.lag.from(chased.target, remainder);
  }
  Offset3 swayed;
  for (Index i = track.first_wave; i < track.first_wave + track.waves; ++i) {
    const Wave& wave = *parts.waves.readable(i, 1);
    swayed = swayed + Offset3::of(wave.amplitude) * wave_height(wave, time);
  }
  return swayed.from(base, remainder);
}

}  // namespace scree::kernels

#include "host/sim/staging/staged_path.h"

#include <numbers>

#include "host/model/vectors.h"
#include "host/sim/staging/narrowing.h"

namespace scree {
namespace {

using kernels::Offset3;
using kernels::ShapePose;
using kernels::Ticks;

constexpr double kTurn = 2 * std::numbers::pi;

// A Keyframe or a SpringTarget.
template <class Placed>
ShapePose pose_from(const Placed& placed, const ShapePose& before) {
  return {placed.position ? to_float4(model::to_glm(*placed.position)) : before.position,
          placed.orientation ? to_float4(model::unit(*placed.orientation)) : before.orientation};
}

// Fritsch and Butland's weighted harmonic mean of the slopes on either side, which cannot overshoot.
glm::vec3 monotone_slope(const glm::vec3& before, const glm::vec3& after, double time_before, double time_after) {
  glm::vec3 slope(0);
  const double weight = (time_before + 2 * time_after) / (3 * (time_before + time_after));
  for (int axis = 0; axis < 3; ++axis) {
    const double left = before[axis] / time_before;
    const double right = after[axis] / time_after;
    if (left * right > 0) slope[axis] = static_cast<float>(1 / (weight / left + (1 - weight) / right));
  }
  return slope;
}

// Makes cubics of straight segments. A path that does not loop starts and ends at rest.
void smooth_segments(std::vector<kernels::PathSegment>& segments, bool loops) {
  const auto length = [&](std::size_t i) { return static_cast<double>(segments[i].length); };
  std::vector<Offset3> slopes(segments.size() + 1);
  for (std::size_t after = loops ? 0 : 1; after < segments.size(); ++after) {
    const std::size_t before = (after + segments.size() - 1) % segments.size();
    const Offset3 left = Offset3::of(segments[before].first);
    const Offset3 right = Offset3::of(segments[after].first);
    slopes[after] = {monotone_slope(left.shift, right.shift, length(before), length(after)),
                     monotone_slope(left.turn, right.turn, length(before), length(after))};
  }
  slopes.back() = slopes.front();
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Offset3 whole = Offset3::of(segments[i].first);
    const Offset3 out = slopes[i] * static_cast<float>(length(i));
    const Offset3 in = slopes[i + 1] * static_cast<float>(length(i));
    segments[i].first = out.twist();
    segments[i].second = (whole * 3 + out * -2 + in * -1).twist();
    segments[i].third = (out + in + whole * -2).twist();
  }
}

void add_segments(const std::vector<Keyframe>& keyframes, double dt, StagedPath& path) {
  Ticks time = 0;
  for (const Keyframe& keyframe : keyframes) {
    const ShapePose from = path.track.end;
    const Ticks end = ticks_in(keyframe.time, dt);
    path.track.end = pose_from(keyframe, from);
    if (end > time)
      path.segments.push_back({from, offset_between(from, path.track.end).twist(), {}, {}, time, end - time});
    time = end;
  }
}

void bend_to_parabola(kernels::PathSegment& segment, const glm::dvec3& acceleration, double time) {
  const glm::dvec3 fall = 0.5 * acceleration * time * time;
  segment.first.linear = to_float4(glm::dvec3(segment.first.linear.xyz()) - fall);
  segment.second.linear = to_float4(fall);
}

// `body` and `rate` are the body's own, at the spring's `since`.
void aim_spring(StagedPath& path, const SpringTarget& target, const ShapePose& old_target, const ShapePose& body,
                const Offset3& rate) {
  const Offset3 target_rate{model::to_glm(target.velocity), model::to_glm(target.angular_velocity)};
  path.track.end = pose_from(target, old_target);
  kernels::PathSpring& spring = path.spring.value();
  spring.target_rate = target_rate.twist();
  spring.lag = offset_between(path.track.end, body).twist();
  spring.lag_rate = (rate + target_rate * -1).twist();
}

kernels::Wave make_wave(const Sine& sine, Ticks path_length, double dt) {
  const Ticks length = sine.duration ? std::min(ticks_in(*sine.duration, dt), path_length) : path_length;
  const double turns = sine.phase / kTurn;
  constexpr int kExactBits = 53;
  return {Offset3{model::to_glm(sine.shift), model::to_glm(sine.turn)}.twist(),
          static_cast<std::uint64_t>(std::llround(std::ldexp(sine.frequency * dt, 64 - kernels::kTickBits))),
          static_cast<std::uint64_t>(std::ldexp(turns - std::floor(turns), kExactBits)) << (64U - kExactBits), length,
          std::max<Ticks>(std::min(ticks_in(0.5 / sine.frequency, dt), length / 2), 1)};
}

}  // namespace

kernels::ShapePose StagedPath::pose_at(kernels::Ticks now, double dt) const {
  kernels::Track own = track;
  own.first_segment = own.first_wave = 0;
  own.segments = size_of(segments);
  own.waves = size_of(waves);
  own.spring = spring ? 0 : kernels::kNoIndex;
  kernels::Vec3 remainder(0);
  return kernels::pose_at({{segments.data(), segments.size()},
                           {waves.data(), waves.size()},
                           {spring ? &*spring : nullptr, spring ? 1U : 0U}},
                          own, now, static_cast<float>(dt), remainder);
}

bool StagedPath::is_sound() const {
  return segments.size() <= kMaxKeyframes && waves.size() <= kMaxSines &&
         (!spring || (spring->rate >= 0 && kernels::is_finite(spring->rate)));
}

Departure Departure::of(const ModelBody& body, std::uint32_t id, std::uint64_t step, const ModelShape& shape) {
  const glm::dvec3 to_origin = body.orientation * (-body.scale * shape.centre);
  return {id,
          step,
          shape.centre,
          body.centre + to_origin,
          body.orientation,
          body.velocity + glm::cross(body.angular_velocity, to_origin),
          body.angular_velocity};
}

kernels::Ticks ticks_in(double seconds, double dt) {
  return static_cast<Ticks>(std::clamp(std::round(std::ldexp(seconds / dt, kernels::kTickBits)), 0.0, 0x1p62));
}

StagedPath stage_path(const Path& path, const Departure& from, const ModelSettings& settings) {
  const ShapePose start{to_float4(from.position), to_float4(from.orientation)};
  StagedPath staged{.track = {start, from.shape_centre, from.id, from.step << kernels::kTickBits, 0}};
  Ticks length = kernels::kNever;
  if (path.type == PathType::kKeyframes) {
    add_segments(path.keyframes, settings.dt, staged);
    if (path.smooth) smooth_segments(staged.segments, path.loop);
    (path.loop ? staged.track.period : length) = ticks_in(path.keyframes.back().time, settings.dt);
  } else if (path.type == PathType::kParabola) {
    add_segments({path.arrival}, settings.dt, staged);
    const glm::dvec3 acceleration = path.acceleration ? model::to_glm(*path.acceleration) : settings.gravity;
    for (kernels::PathSegment& segment : staged.segments) bend_to_parabola(segment, acceleration, path.arrival.time);
    length = ticks_in(path.arrival.time, settings.dt);
  } else if (path.type == PathType::kSpring) {
    staged.spring = {{}, {}, {}, 0, static_cast<float>(kTurn * path.frequency)};
    aim_spring(staged, path.target, start, start, {from.velocity, from.angular_velocity});
  }
  for (const Sine& sine : path.sines) staged.waves.push_back(make_wave(sine, length, settings.dt));
  return staged;
}

void move_target(StagedPath& path, const SpringTarget& target, std::uint64_t step, double dt) {
  kernels::PathSpring& spring = path.spring.value();
  const Ticks now = (step << kernels::kTickBits) - path.track.start;
  const kernels::SpringState spring_at(spring, path.track.end,
                                       kernels::seconds_of(now - spring.since, static_cast<float>(dt)));
  spring.since = now;
  aim_spring(path, target, spring_at.target, spring_at.lag.from(spring_at.target),
             spring_at.lag_rate + Offset3::of(spring.target_rate));
}

}  // namespace scree

#pragma once

#include "kernels/systems/liquids/viscosity.h"

// Pressures that keep the density from rising, and never pull: Jacobi's iteration, with Chebyshev's acceleration.
namespace scree::kernels::liquid {

inline constexpr Index kResidualSample = 8;  // one particle in so many
inline constexpr float kResidualUnit = 1e-9F;

// The change of pressure in places, on the velocities. The last time it is the whole change, from all neighbours, on
// the velocities that the solver began with. So leaving out the far ones adds no force.
template <Index kTile, bool kIsLast>
struct ApplyPressure {
  static constexpr bool kTakes16Lanes = true;

  const LiquidWork<kTile>& work;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const WideQuat<T> own = load_quads<T>(work.places, i);
    const TiledRow<T, kTile> fields = work.template fields<T>(i);
    Wide3<T> sum = widen<T>(Vec3(0));
    const Index count = work.template longest<T>(i, kIsLast ? &NeighbourCounts::all : &NeighbourCounts::near);
    work.template each_listed<T>(i, count, [&](const Index* others) {
      const WideQuat<T> other = Lanes<T>::gather4([&](Index lane) { return work.places.readable(others[lane], 1); });
      const Wide3<T> way = work.nearest(other.v - own.v);
      sum = sum + way * ((kIsLast ? Spline<T>{dot(way, way)}.pull() : near_pull(dot(way, way))) * (own.w + other.w));
    });
    const Wide3<T> gradient = fields.get3(ParticleFields::kWallGradient) * own.w + sum;
    WideTwist<T> motion = load_twists<T>(kIsLast ? work.spare() : work.motion, i);
    motion.angular = motion.angular - gradient * (fields.get(ParticleFields::kInverseMass) * T(work.plan().h));
    store_twists(work.motion, i, motion);
  }
};

// Puts the whole change in places.
template <Index kTile>
struct TotalPressure {
  static constexpr bool kTakes16Lanes = true;

  const LiquidWork<kTile>& work;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const WideTwist<T> own = load_twists<T>(work.motion, i);
    store_quads(work.places, i, own.linear,
                work.template fields<T>(i).get(ParticleFields::kPressure) - own.first_spare);
  }
};

// The same, over chunks of touches.
template <Index kTile>
struct PressBodies {
  static constexpr Weight kWeight = Weight::kMiddling;

  const LiquidWork<kTile>& work;

  SCREE_HD void operator()(Index chunk) const {
    push_bodies(work, chunk, Touch::kOfDynamic, [&](const Touch& touch) {
      return touch.normal * (-touch.slope * work.places.readable(touch.particle, 1)->w * work.plan().h);
    });
  }
};

template <Index kTile>
struct UpdatePressure {
  static constexpr bool kTakes16Lanes = true;

  const LiquidWork<kTile>& work;
  Index iteration;
  bool is_measured;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const WideTwist<T> own = load_twists<T>(work.motion, i);
    const TiledRow<T, kTile> fields = work.template fields<T>(i);
    T sum(0.0F);
    work.template each_near<T>(i, [&](const Index* others) {
      const WideTwist<T> other = gather_twists<T>(work.motion, others);
      const Wide3<T> way = work.nearest(other.linear - own.linear);
      sum = sum + near_pull(dot(way, way)) * dot(own.angular - other.angular, way);
    });
    T rate = fields.get(ParticleFields::kSource) + dot(fields.get3(ParticleFields::kWallGradient), own.angular) + sum;
    if (work.counts[kAnyDynamicTouch] != 0)
      rate = rate +
             work.template over_touches<T>(i, [&](Index /*particle*/, TouchRange range) { return closing(range); }).w;
    const Chebyshev weights(iteration);
    const T gain = fields.get(ParticleFields::kGain);
    const T before = fields.get(ParticleFields::kPressure);
    const T pressure =
        max(before + load_quads<T>(work.places, i).w * T(weights.momentum) + rate * gain * T(weights.step), T(0.0F));
    fields.set(ParticleFields::kPressure, pressure);
    store_quads(work.places, i, own.linear, pressure - before);
    for (Index lane = 0; is_measured && i % kResidualSample == 0 && lane < Lanes<T>::kWidth; lane += kResidualSample)
      measure(i + lane, Lanes<T>::lane(gain, lane), Lanes<T>::lane(rate, lane));
  }

 private:
  SCREE_INLINE void measure(Index i, float gain, float rate) const {
    if (!(gain > 0)) return;
    const float error = clamp(rate * work.plan().h, 0, 0.1F) / kResidualUnit;
    if (error >= 1)
      work.residuals.atomic_add(std::size_t{i / 4096 % kResidualStripes} * kStripe, static_cast<Whole>(error));
  }

  [[nodiscard]] SCREE_INLINE Float4 closing(TouchRange range) const {
    Float4 sum{};
    for (Index t = range.first; t < range.first + range.count; ++t) {
      const Touch& touch = *work.touches.readable(t, 1);
      if (touch.is(Touch::kOfDynamic))
        sum.w += touch.slope * dot(touch.normal, velocity_at(work, touch, work.plan().h));
    }
    return sum;
  }
};

// Viscosity, and then pressure, as a loop for cooperate().
template <Index kTile>
struct SolveLiquid {
  static constexpr Index kMostRegisters = 64;
  static constexpr Index kMostIterations = 400;
  static constexpr float kTolerance = 5e-4F;  // of the mean compression

  LiquidWork<kTile> work;
  Counters counters;

  template <class Team>
  SCREE_DEVICE void operator()(Team& team) const {
    if (work.counts[kPadded] == 0 || counters[kStatus] != kRunning) return;
    const Index stages = work.plan().stages;
    const std::size_t chunks = work.touches.size() / kTouchesInAChunk + 1;
    for (Index stage = 1; stage <= stages; ++stage) {
      team.for_each_lane(work.tiles(), Diffuse<kTile>{work, stage});
      team.for_each_lane(work.tiles(), ApplyDiffusion<kTile>{work, stage == stages});
      team.for_each(work.count(kTouchChunks, chunks), HandImpulses<const LiquidWork<kTile>&>{work});
    }
    // A number that went up and down would shake the liquid, so it starts from what has lately been needed.
    const auto least = static_cast<Index>(clamp(work.plan().effort * work.plan().span + 0.5F, 2, kMostIterations));
    const bool any_dynamic = work.counts[kAnyDynamicTouch] != 0;
    for (Index done = 0;; ++done) {
      if (any_dynamic) team.for_each(work.count(kDynamicChunks, chunks), PressBodies<kTile>{work});
      if (done >= least && team.read([&] { return has_converged(done, least); }) != 0) break;
      team.for_each_lane(work.tiles(), ApplyPressure<kTile, false>{work});
      team.for_each_lane(work.tiles(), UpdatePressure<kTile>{work, done + 1, done + 1 >= least});
    }
    team.for_each_lane(work.tiles(), TotalPressure<kTile>{work});
    team.for_each_lane(work.tiles(), ApplyPressure<kTile, true>{work});
  }

 private:
  [[nodiscard]] SCREE_INLINE Index has_converged(Index done, Index least) const {
    Whole sum = 0;
    for (Index k = 0; k < kResidualStripes; ++k) {
      sum += work.residuals[std::size_t{k} * kStripe];
      work.residuals.set(std::size_t{k} * kStripe, 0);
    }
    const Index sampled = (work.counts[kSorted] + kResidualSample - 1) / kResidualSample;
    const float error =
        from_whole(sum) * kResidualUnit / (kTolerance * work.plan().let_out * static_cast<float>(sampled));
    // Its stiffness goes as the square of this number. Raised at once, that would throw off what has sunk in.
    const float more = static_cast<float>(done) / static_cast<float>(least);
    if (error > more * more * more && done < kMostIterations) return 0;
    LiquidPlan& plan = work.change_plan();
    // It falls only while one iteration fewer would do on the whole, since each change makes the error swing.
    const float slack = 0.8F - error * Chebyshev::gone(done) / Chebyshev::gone(done - 1);
    const float eased = plan.effort * (1 - 0.04F * slack * plan.h / work.setup().longest_substep);
    const float used = min(static_cast<float>(done), 1.5F * static_cast<float>(least)) / plan.span;
    plan.effort = done > least ? used : min(eased, max(used, plan.effort));
    plan.iterations += done;
    return 1;
  }
};

}  // namespace scree::kernels::liquid

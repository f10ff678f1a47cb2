#pragma once

#include "kernels/systems/liquids/proxies.h"

// Viscosity, with gravity and the last pressure, in explicit stages of Chebyshev's. Their number grows only as the root
// of the viscosity, each keeps both momenta, and a steady flow is exact.
namespace scree::kernels::liquid {

// Leaves the change of velocity in spare().
template <Index kTile>
struct Diffuse {
  static constexpr bool kTakes16Lanes = true;

  const LiquidWork<kTile>& work;
  Index stage;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const WideTwist<T> own = load_twists<T>(work.motion, i);
    Wide3<T> force = widen<T>(Vec3(0));
    work.template each_neighbour<T>(i, [&](const Index* others) {
      const WideTwist<T> other = gather_twists<T>(work.motion, others);
      const Wide3<T> way = work.nearest(other.linear - own.linear);
      force = force + way * (min(own.second_spare, other.second_spare) * viscous_weight(dot(way, way)) *
                             dot(other.angular - own.angular, way));
    });
    const Chebyshev weights(stage);
    const float unit = work.plan().h / Chebyshev::gone(work.plan().stages);
    force = force + work.template over_touches<T>(
                            i, [&](Index particle, TouchRange range) { return drag(particle, range, weights, unit); })
                        .v;
    const T inverse_mass = work.template fields<T>(i).get(ParticleFields::kInverseMass);
    Wide3<T> change = (load_quads<T>(work.places, i).v + force * inverse_mass) * T(weights.step * unit);
    if (stage > 1) change = change + load_twists<T>(work.spare(), i).linear * T(weights.momentum);
    store_twists<T>(work.spare(), i, {change, T(0.0F), change, T(0.0F)});
  }

 private:
  // Returns the bodies' force on it.
  [[nodiscard]] SCREE_INLINE Float4 drag(Index particle, TouchRange range, Chebyshev weights, float unit) const {
    const Twist own = work.motion[particle];
    Vec3 sum(0);
    for (Index t = range.first; t < range.first + range.count; ++t) {
      Touch& touch = *work.touches.writable(t, 1);
      const Vec3 passing = velocity_at(work, touch, Chebyshev::gone(stage - 1) * unit) - own.angular.xyz();
      const Vec3 force = passing * touch.drag + touch.force;
      touch.impulse = touch.impulse * weights.momentum - force * (weights.step * unit);
      if (!touch.is(Touch::kOfFilm)) sum += force;
    }
    return pack(sum);
  }
};

// After the last stage it also starts the pressure solver.
template <Index kTile>
struct ApplyDiffusion {
  static constexpr bool kTakes16Lanes = true;

  const LiquidWork<kTile>& work;
  bool is_last;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    WideTwist<T> own = load_twists<T>(work.motion, i);
    own.angular = own.angular + load_twists<T>(work.spare(), i).linear;
    store_twists(work.motion, i, own);
    if (!is_last) return;
    store_twists(work.spare(), i, own);
    const T change = own.first_spare * work.template fields<T>(i).get(ParticleFields::kPressure);
    work.template fields<T>(i).set(ParticleFields::kPressure, own.first_spare + change);
    store_quads(work.places, i, own.linear, change);
  }
};

}  // namespace scree::kernels::liquid

#pragma once

#include "kernels/systems/liquids/buoyancy.h"

// The two passes that prepare a substep: the density, the forces that are known, and bounds for the two solvers.
namespace scree::kernels::liquid {

// No less than the largest eigenvalue.
template <class T>
SCREE_INLINE T eigenvalue_bound(const Symmetric3<T>& m) {
  const T mean = (m.diagonal.x + m.diagonal.y + m.diagonal.z) * T(1.0F / 3);
  const Wide3<T> uneven = m.diagonal - Wide3<T>{mean, mean, mean};
  return mean + sqrt((dot(uneven, uneven) + T(2.0F) * dot(m.off, m.off)) * T(2.0F / 3));
}

template <class T, Index kTile>
SCREE_INLINE T of_sources(const LiquidWork<kTile>& work, Index first, float LiquidSource::*property) {
  return Lanes<T>::collect([&](Index lane) { return work.source(work.ids[first + lane]).*property; });
}

// Smagorinsky's viscosity stands for the eddies that are finer than the particles, which would else be squirted out
// singly. Particles under pressure also keep settling into new places, with speeds that go as its root, and that is
// damped, the more so among grains.
template <class T, Index kTile>
SCREE_INLINE T viscosity_of(const LiquidWork<kTile>& work, Index first, T pressure, T squared_passing, T grains) {
  const T density = T(1.0F) / of_sources<T>(work, first, &LiquidSource::inverse_density);
  // The pressure that only balances its own attraction does not count.
  const T cohesion = T(2.6F) * of_sources<T>(work, first, &LiquidSource::surface_tension);
  const T settling = (T(0.012F) + T(0.1F) * grains) * sqrt(max(pressure - cohesion, T(0.0F)) * density);
  const T eddies = T(0.05F) * density * sqrt(squared_passing);
  return max(max(settling, eddies), of_sources<T>(work, first, &LiquidSource::viscosity));
}

// Leaves in spare() the position, the shear stress to undo, and the particle's give under the pressures around it. That
// is negative if it was put there.
template <Index kTile>
struct MeasureParticles {
  static constexpr bool kTakes16Lanes = true;

  // Particles that press on each other bear a little shear at rest, as a glass does, which damps waves and holds bodies
  // that should float. From 0.85 on, still water keeps stirring.
  static constexpr float kShearUndone = 0.72F;

  LiquidWork<kTile> work;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const T zero(0.0F);
    const Wide3<T> none{zero, zero, zero};
    const WideTwist<T> own = load_twists<T>(work.motion, i);
    const T inverse_mass = own.second_spare;
    T density = zero;
    T fastest = zero;
    T friction = zero;
    T unseen = zero;  // the rate of compression that the pressure solver misses
    Wide3<T> gradient = none;
    const WideTwist<T> attraction =
        work.has_tension ? load_twists<T>(work.spare(), i) : WideTwist<T>{none, zero, none, zero};
    Wide3<T> force = attraction.linear;
    Symmetric3<T> virial{none, none};
    Symmetric3<T> spread{none, none};
    work.template each_neighbour<T>(i, [&](const Index* others) {
      const WideTwist<T> other = gather_twists<T>(work.motion, others);
      const Wide3<T> way = work.nearest(other.linear - own.linear);
      const T squared = dot(way, way);
      const Spline<T> spline{squared};
      const T pull = spline.pull();
      const Wide3<T> passing = other.angular - own.angular;
      density = density + select(squared > zero, spline.value(), zero);
      unseen = unseen - pull * dot(passing, way);
      fastest = max(dot(passing, passing), fastest);
      friction = friction + viscous_weight(squared) * squared;
      const T push = pull * (own.first_spare + other.first_spare);
      force = force - way * push;
      virial = virial + outer(way) * push;
    });
    work.template each_near<T>(i, [&](const Index* others) {
      const WideTwist<T> other = gather_twists<T>(work.motion, others);
      const Wide3<T> way = work.nearest(other.linear - own.linear);
      const T pull = near_pull(dot(way, way));
      gradient = gradient + way * pull;
      spread = spread + outer(way) * (pull / Spline<T>{dot(way, way)}.distance());
      unseen = unseen + pull * dot(other.angular - own.angular, way);
    });
    const TiledRow<T, kTile> fields = work.template fields<T>(i);
    const Wide3<T> of_bodies = fields.get3(ParticleFields::kWallGradient);
    const Wide3<T> whole = gradient + of_bodies;
    spread = spread + outer(whole) * (T(1.0F) / sqrt(max(dot(whole, whole), T(1e-12F))));
    const T give = inverse_mass * eigenvalue_bound(spread);
    const T compression = fields.get(ParticleFields::kSource) + density + T(Spline<float>{0}.value() - 1);
    fields.set(ParticleFields::kSource, compression);
    fields.set(ParticleFields::kPressure, unseen);
    fields.set(ParticleFields::kGain, give * length_of(whole));
    fields.set(ParticleFields::kInverseMass, inverse_mass);
    const WideTwist<T> bodies =
        work.template over_touches<T>(i, [&](Index /*particle*/, TouchRange range) { return weigh(range); });
    const T viscosity = viscosity_of(work, i, own.first_spare, fastest, bodies.second_spare);
    store_quads(work.places, i,
                select(inverse_mass > zero, widen<T>(work.setup().gravity) + force * inverse_mass, none), viscosity);

    work.note_most(kStiffest,
                   largest_lane(inverse_mass * (T(0.8F) * viscosity * friction + T(2.0F) * bodies.first_spare)));
    work.note_most(kFastestPair, largest_lane(fastest));
    const Symmetric3<T> stress = virial * T(0.5F) + Symmetric3<T>{bodies.linear, bodies.angular} * own.first_spare;
    const T mean = (stress.diagonal.x + stress.diagonal.y + stress.diagonal.z) * T(1.0F / 3);
    const T undone(kShearUndone);
    store_twists<T>(work.spare(), i,
                    {own.linear, select(fields.get(ParticleFields::kExcess) >= T(kPutThere), -give, give),
                     stress.off * undone, (stress.diagonal.x - mean) * undone});
    Lanes<T>::store(work.shear, i, (stress.diagonal.y - mean) * undone);
    work.note_most(kMostPressed, largest_lane(max(mean * inverse_mass, zero)));
    Lanes<T>::store(work.felt, i, mean - attraction.first_spare);
  }

 private:
  // The walls' virial for a unit of pressure. Its spares are the sums of all drags, and of the grains' slopes.
  [[nodiscard]] SCREE_INLINE Twist weigh(TouchRange range) const {
    Twist sum{};
    for (Index t = range.first; t < range.first + range.count; ++t) {
      const Touch& touch = *work.touches.readable(t, 1);
      const float arm = touch.is(Touch::kOfWall) ? 0.45F : 0;  // with the true half spacing, the first layer stirs
      const Symmetric3<float> virial = outer(widen(touch.normal)) * (touch.slope * arm);
      sum = sum + Twist{pack(narrow(virial.diagonal), touch.drag),
                        pack(narrow(virial.off), touch.is(Touch::kOfGrain) ? touch.slope : 0)};
      if (touch.is(Touch::kOfDynamic))
        work.note_most(kStiffest,
                       from_whole(work.sums[std::size_t{touch.body} * kProxySums + kDragSum]) * (2 / kDragUnit));
    }
    return sum;
  }
};

// Once the substep's length is known.
template <Index kTile>
struct PrepareParticles {
  static constexpr bool kTakes16Lanes = true;
  static constexpr float kPressureKept = 0.5F;  // of the last substep's. With all of it, a deep liquid rings.

  LiquidWork<kTile> work;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const T zero(0.0F);
    const WideTwist<T> own = load_twists<T>(work.spare(), i);
    const T own_y = Lanes<T>::load(work.shear, i);
    Wide3<T> force = widen<T>(Vec3(0));
    const TiledRow<T, kTile> fields = work.template fields<T>(i);
    T give = fields.get(ParticleFields::kGain);
    T least = zero;
    work.template each_near<T>(i, [&](const Index* others) {
      const WideTwist<T> other = gather_twists<T>(work.spare(), others);
      const Wide3<T> way = work.nearest(other.linear - own.linear);
      const T squared = dot(way, way);
      const T pull = near_pull(squared);
      give = give + pull * sqrt(squared) * abs(other.first_spare);
      least = min(other.first_spare * pull, least);
      const T x = own.second_spare + other.second_spare;
      const T y = own_y + Lanes<T>::collect([&](Index lane) { return work.shear[others[lane]]; });
      force = force + Symmetric3<T>{{x, y, -(x + y)}, own.angular + other.angular} * way * pull;
    });
    const WideQuat<T> known = load_quads<T>(work.places, i);
    store_quads(work.places, i, known.v + force * fields.get(ParticleFields::kInverseMass), zero);
    const WideQuat<T> bodies =
        work.template over_touches<T>(i, [&](Index particle, TouchRange range) { return prepare(particle, range); });
    const auto is_free = fields.get(ParticleFields::kInverseMass) > zero;

    const float h = work.plan().h;
    // More than the flow can have made was put there, as by a body that is moved at once. It takes longer to go.
    const float most =
        max(max(0.05F * h / work.setup().longest_substep, 0.5F * h * sqrt(work.most(kFastestPair))), 0.01F);
    const T compression = fields.get(ParticleFields::kSource);
    const float easing = h / work.setup().longest_substep;
    const T eased = select(least < zero, compression, min(fields.get(ParticleFields::kExcess), compression)) *
                        T(1 - 0.05F * easing) -
                    T(0.001F * easing);
    const T excess = max(eased, zero);
    fields.set(ParticleFields::kExcess, excess);
    // The bound is tight only for a particle with few neighbours. Among many it is 1.8 times too high.
    give = give * select(compression > T(-0.02F), T(1 / 1.3F), T(1.0F));
    // The far neighbours give too, and one that has no others would get any pressure.
    give = max(give, T(0.2F) * fields.get(ParticleFields::kInverseMass));
    // Beside a light body the iteration is slower. There it is asked for less, and keeps more of the last pressure.
    const T all = max(give + bodies.v.y, T(1e-20F));
    const T pace = give / all;
    fields.set(ParticleFields::kSource, min(compression - excess, T(most)) * sqrt(pace) * T(work.plan().let_out / h) +
                                            bodies.v.x + fields.get(ParticleFields::kPressure));
    fields.set(ParticleFields::kGain, select(both(is_free, all > T(1e-20F)), T(1 / h) / all, zero));
    fields.set(ParticleFields::kPressure, select(is_free, pace, T(1.0F)) * T(kPressureKept - 1));
    WideTwist<T> motion = load_twists<T>(work.motion, i);
    motion.second_spare = known.w;
    store_twists(work.motion, i, motion);
  }

 private:
  // Returns the rate at which the bodies that cannot give way compress it, and the give of the others.
  [[nodiscard]] SCREE_INLINE Float4 prepare(Index particle, TouchRange range) const {
    const float inverse_mass = work.motion.readable(particle, 1)->angular.w;
    if (work.touches.readable(range.first + range.count - 1, 1)->is(Touch::kOfGrain) && inverse_mass > 0)
      buoy_grains(work, range, (work.places[particle].xyz() - work.setup().gravity) / inverse_mass);
    Float4 sum{};
    for (Index t = range.first; t < range.first + range.count; ++t) {
      const Touch& touch = *work.touches.readable(t, 1);
      if (!touch.is(Touch::kOfDynamic)) {
        sum.x += touch.slope * dot(touch.normal, touch.velocity);
        continue;
      }
      const float all = from_whole(work.sums[std::size_t{touch.body} * kProxySums + kSlopeSum]) * (1 / kSlopeUnit);
      sum.y +=
          abs(touch.slope) * sqrt(mobility_along(*work.proxies.readable(touch.body, 1), touch.arm, touch.normal)) * all;
    }
    return sum;
  }
};

}  // namespace scree::kernels::liquid

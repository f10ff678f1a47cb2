#pragma once

#include "kernels/solve/force_field.h"
#include "kernels/solve/prepare_bodies.h"
#include "kernels/solve/wrapping.h"
#include "kernels/space/reach.h"
#include "kernels/systems/dem/grains.h"

// The kernels over bodies under a penalty model. They work on the state itself.
namespace scree::kernels {

struct SurveyGrains {
  WorldView world;

  SCREE_HD void operator()(Index body) const {
    const BodyTraits traits = world.bodies.traits[body];
    if (traits.has(kYielding)) {
      world.counters.atomic_max(kFarthestGrain,
                                bit_cast<Index>(length(world.place_of(body)) + world.shape_of(body).bounding_radius));
    }
    if (traits.exists() && !traits.has(kDynamicBody)) world.counters.atomic_max(kAnyWall, 1);
  }
};

template <Index kTile>
SCREE_INLINE void note_place(const WorldView& world, const Grains<kTile>& grains, Index body, float radius) {
  grains.places.set(body, narrow(place_record(world, widen(world.bodies.position[body].xyz()),
                                              widen(world.bodies.remainder[body]), radius)));
}

// Over padded bodies, after a listing.
template <Index kTile>
struct PrepareGrains {
  WorldView world;
  Grains<kTile> grains;
  float list_skin;

  SCREE_HD void operator()(Index i) const {
    constexpr float kUsableSkin = 0.95F;  // the rest is for rounding
    const Index body = real_body(world, i);
    const Shape shape = world.shape_of(body);
    const float h = world.params.readable(0, 1)->substep;
    const Damping damping = world.bodies.traits[body].has(kYielding) ? world.bodies.damping[body] : Damping{0, 0};
    const float farthest = bit_cast<float>(world.counters[kFarthestGrain]) + length(world.bodies.position[body].xyz());
    const TiledRow<float, kTile> fields = grains.template body<float>(i);
    fields.set(GrainFields::kTravel, widen(Vec3(0)));
    fields.set(GrainFields::kSlack, kUsableSkin * listing_skin(world, shape, list_skin));
    fields.set(GrainFields::kSwing, shape.kind == ShapeKind::kPlane ? 1.1F * farthest : shape.swing_radius());
    fields.set(GrainFields::kRadius, shape.rounding);
    fields.set(GrainFields::kLinearLoss, h * damping.linear / (1 + h * damping.linear));
    fields.set(GrainFields::kAngularLoss, h * damping.angular / (1 + h * damping.angular));
    grains.slots.template start_sum<float>(i);
    if (grains.pushes.size() > 0) grains.pushes.set(i, {});
    if (i == body) note_place(world, grains, body, shape.rounding);
  }
};

// Loads, and the forces on particles.
struct PushGrains {
  ForceField field;
  Span<Twist> pushes;
  bool any_particle_forces;

  SCREE_HD void operator()(Index body) const {
    const Bodies& bodies = field.world.bodies;
    Twist push = field.world.has_loads() ? field.world.load_on(body) : Twist{};
    if (any_particle_forces && bodies.traits[body].is_awake_particle()) {
      const auto phase_of = [&](Index i) { return Phase{Vec3(0), bodies.velocity[i].linear.xyz()}; };
      push = {pack(field.acceleration(body, phase_of) / bodies.inverse_mass[body].w), {}};
    }
    pushes.set(body, push);
  }
};

// Kahan's sum, for what a substep adds may be less than the last digit.
template <class T>
SCREE_INLINE void add_carrying(Wide3<T>& sum, Wide3<T>& carried, const Wide3<T>& change) {
  const Wide3<T> added = change + carried;
  const Wide3<T> before = sum;
  sum = before + added;
  carried = added - (sum - before);
}

// A body that would not be finite stays as it was, and is blamed. What rounding drops of the spin lies in the
// velocity's two spare numbers and in the carry's.
template <Index kTile>
struct MoveGrains {
  static constexpr bool kTakes16Lanes = true;
  static constexpr Index kMostRegisters = 80;

  WorldView world;
  Grains<kTile> grains;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const Bodies& bodies = world.bodies;
    const Index count = world.counters[kBodies];
    if (i >= count) return;
    const Index real = min(count - i, Lanes<T>::kWidth);
    const Beat beat = grains.beats.now(grains.counters);
    for (Index lane = 0; beat.is_first && lane < real; ++lane) bodies.origin.set(i + lane, bodies.position[i + lane]);
    const WideTwist<T> masses = gather_bodies<T>(world, i, bodies.inverse_mass, bodies.traits);
    const Index moving = Lanes<T>::bits(Lanes<T>::has(masses.second_spare, kMovingBody)) & ((1U << real) - 1);
    if (moving == 0) return;

    const TiledRow<T, kTile> fields = grains.template body<T>(i);
    const float h = beat.drift * world.params.readable(0, 1)->substep;
    const WideTwist<T> pushed = grains.slots.template take<T>(i);  // while a GPU has the registers for it
    Motion<T> own = load<T>(i, count - 1);
    const Wide3<T> cayley = kick(i, beat, masses, fields, pushed, own);
    Wide3<T> way = own.velocity * T(h);
    T used = T(0.0F);  // of the slack
    if (any_lane<T>(fields.get(GrainFields::kSwing) > T(0.0F)))
      used = length_of(own.spin) * T(h) * fields.get(GrainFields::kSwing);
    Wide3<T> travel = fields.get3(GrainFields::kTravel) + way;
    if (world.is_periodic()) {
      const PeriodicCell& cell = world.periodic();
      const T time = select(Lanes<T>::has(masses.second_spare, kDynamicBody), T(h), T(0.0F));
      const Wide3<T> carried = cell.flow(own.centre - widen<T>(cell.centre)) * time;
      const T size = fields.get(GrainFields::kSwing) + fields.get(GrainFields::kRadius) +
                     T(2.0F) * fields.get(GrainFields::kSlack);
      way = way + carried;
      used = used + size * time * T(largest(abs(cell.now.strain_rate)) + abs(cell.now.shear_rate));
      if (world.counters[kAnyWall] != 0) travel = travel + carried;
    }
    if (h > 0) drift(way, cayley, own);
    const T slack = fields.get(GrainFields::kSlack) - used;
    fields.set(GrainFields::kTravel, travel);
    fields.set(GrainFields::kSlack, slack);
    if ((Lanes<T>::bits(dot(travel, travel) > slack * abs(slack)) & moving) != 0)
      world.counters.atomic_max(kListIsStale, kOutrun);

    // Anything finite gives 0 when multiplied by it. A spin whose square overflows makes the quaternion zero.
    const T size = dot(own.turn.v, own.turn.v) + own.turn.w * own.turn.w;
    const Index sound = Lanes<T>::bits(size + dot(own.centre + own.velocity + own.spin, widen<T>(Vec3(0))) > T(0.5F));
    for (Index faulty = moving & ~sound; faulty != 0; faulty &= faulty - 1) world.blame(i + Lanes<T>::lowest(faulty));
    store(i, moving & sound, own, fields.get(GrainFields::kRadius));
  }

 private:
  template <class T>
  struct Motion {
    Wide3<T> centre;
    T scale;
    WideQuat<T> turn;
    Wide3<T> velocity;
    Wide3<T> spin;
    // What rounding has dropped of each.
    Wide3<T> of_centre;
    WideQuat<T> of_turn;
    Wide3<T> of_velocity;
    Wide3<T> of_spin;
  };

  template <class T>
  [[nodiscard]] SCREE_INLINE Motion<T> load(Index i, Index last) const {
    const Bodies& bodies = world.bodies;
    const WideTwist<T> pose = gather_bodies<T>(world, i, bodies.position, bodies.orientation);
    const WideTwist<T> velocity =
        gather_part<T>(0, [&](Index lane) { return bodies.velocity.readable(min(i + lane, last), 1); });
    const WideTwist<T> carry =
        gather_part<T>(0, [&](Index lane) { return bodies.carry.readable(min(i + lane, last), 1); });
    return {pose.linear,
            pose.first_spare,
            {pose.angular, pose.second_spare},
            velocity.linear,
            velocity.angular,
            collect3<T>([&](Index lane) { return bodies.remainder[min(i + lane, last)]; }),
            {carry.angular, carry.second_spare},
            carry.linear,
            {velocity.first_spare, velocity.second_spare, carry.first_spare}};
  }

  // Returns the turn of the drift that follows, as the vector part of a quaternion whose scalar part is 1.
  template <class T>
  SCREE_INLINE Wide3<T> kick(Index i, const Beat& beat, const WideTwist<T>& masses, const TiledRow<T, kTile>& fields,
                             WideTwist<T> load, Motion<T>& own) const {
    const StepParams* params = world.params.readable(0, 1);
    const T zero(0.0F);
    const T flags = masses.second_spare;
    const T h(beat.drift * params->substep);
    const auto dynamic = Lanes<T>::has(flags, kDynamicBody);
    const T time = select(dynamic, T(beat.kick * params->substep), zero);
    if (grains.pushes.size() > 0) {
      const WideTwist<T> push = load_twists<T>(grains.pushes, i);
      load = {load.linear + push.linear, zero, load.angular + push.angular, zero};
    }
    Wide3<T> change = (load.linear * masses.first_spare + widen<T>(params->gravity)) * time;
    // Velocities are those against the cell's flow, which differs where a body arrives.
    if (world.is_periodic()) change = change - world.periodic().flow(own.velocity) * select(dynamic, h, zero);
    const auto free = [&](Index axis, T part) {
      return select(Lanes<T>::has(flags, kLockedAlong << axis), zero, part);
    };
    change = {free(0, change.x), free(1, change.y), free(2, change.z)};
    add_carrying(own.velocity, own.of_velocity,
                 change - (own.velocity + change) * (fields.get(GrainFields::kLinearLoss) * T(beat.drift)));
    own.velocity = flushed(own.velocity, kSlowest);
    own.of_velocity = flushed(own.of_velocity, kLeastCarried);

    change = load.angular * (masses.linear.x * time);
    const auto is_special = Lanes<T>::has(flags, kUneven | 7 * kLockedAbout);
    WideQuat<T> frame = own.turn;
    if (any_lane<T>(is_special)) {
      frame = own.turn * collect4<T>([&](Index lane) { return *world.principal_axes(real_body(world, i + lane)); });
      change = select(is_special, with_locks(in_world(masses.linear, frame), flags) * load.angular * time, change);
    }
    add_carrying(own.spin, own.of_spin,
                 change - (own.spin + change) * (fields.get(GrainFields::kAngularLoss) * T(beat.drift)));
    own.spin = flushed(own.spin, kSlowest);
    own.of_spin = flushed(own.of_spin, kLeastCarried);
    const Wide3<T> even = own.spin * cayley_half_step(dot(own.spin, own.spin), h);
    const auto wobbles = both(both(dynamic, Lanes<T>::has(flags, kUneven)), !Lanes<T>::has(flags, 7 * kLockedAbout));
    if (beat.drift == 0 || !any_lane<T>(wobbles)) return even;
    Rotor<T> rotor = make_rotor(flags, frame, masses.linear);
    const Wide3<T> advanced = rotor.advance(own.spin, h);
    own.spin = select(wobbles, rotor.true_spin(advanced), own.spin);
    return select(wobbles, rotor.turn_in_world().v * (T(1.0F) / rotor.turn.w), even);
  }

  template <class T>
  static SCREE_INLINE void drift(const Wide3<T>& way, const Wide3<T>& cayley, Motion<T>& own) {
    // As FinePoint::moved().
    const Wide3<T> added = way + own.of_centre;
    const Wide3<T> sum = own.centre + added;
    const Wide3<T> taken = sum - own.centre;
    own.of_centre = (own.centre - (sum - taken)) + (added - taken);
    own.centre = sum;

    const WideQuat<T> q = own.turn;
    const WideQuat<T> step{cayley * q.w + cross(cayley, q.v), -dot(cayley, q.v)};
    // What brings the length back to 1. The series is exact in floats for a small turn, and far quicker.
    const T turned = dot(cayley, cayley);
    const T excess = select(turned > T(0.0F), (dot(q.v, q.v) + (q.w * q.w - T(1.0F))) + turned, T(0.0F));
    T shrink = excess * (T(0.375F) * excess - T(0.5F));
    if (const auto is_large = excess > T(1e-3F); any_lane<T>(is_large))
      shrink = select(is_large, T(1.0F) / sqrt(T(1.0F) + excess) - T(1.0F), shrink);
    add_carrying(own.turn.v, own.of_turn.v, step.v + (q.v + step.v) * shrink);
    const T more = (step.w + (q.w + step.w) * shrink) + own.of_turn.w;
    own.turn.w = q.w + more;
    own.of_turn.w = more - (own.turn.w - q.w);
  }

  // `lanes` has a bit for each that is to be stored.
  template <class T>
  SCREE_INLINE void store(Index i, Index lanes, const Motion<T>& own, T radius) const {
    const Bodies& bodies = world.bodies;
    const auto put = [&](Span<Twist> column, const WideTwist<T>& values) {
      Lanes<T>::scatter(values, [&](Index lane, const RecordOf<T>& record) {
        if ((lanes >> lane & 1U) != 0) store_record<T>(column, i + lane, record);
      });
    };
    put(bodies.velocity, {own.velocity, own.of_spin.x, own.spin, own.of_spin.y});
    put(bodies.carry, {own.of_velocity, own.of_spin.z, own.of_turn.v, own.of_turn.w});
    put(grains.places, place_record(world, own.centre, own.of_centre, radius));
    float rest[3][Lanes<T>::kWidth];
    for (int axis = 0; axis < 3; ++axis) Lanes<T>::spill(own.of_centre[axis], rest[axis]);
    Lanes<T>::scatter({own.centre, own.scale, own.turn.v, own.turn.w}, [&](Index lane, const RecordOf<T>& record) {
      if ((lanes >> lane & 1U) == 0) return;
      Twist pose;
      Lanes<T>::store_part(&pose, 0, record);
      bodies.position.set(i + lane, pose.linear);
      bodies.orientation.set(i + lane, pose.angular);
      bodies.remainder.set(i + lane, Vec3(rest[0][lane], rest[1][lane], rest[2][lane]));
    });
    if (!world.is_periodic()) return;
    const Wide3<T> below = widen<T>(world.periodic().low) - own.centre;
    const Wide3<T> above = own.centre - widen<T>(world.periodic().high);
    for (Index outside = Lanes<T>::bits(max(largest(below), largest(above)) > T(0.0F)) & lanes; outside != 0;
         outside &= outside - 1)
      wrap(i + Lanes<T>::lowest(outside));
  }

  SCREE_APART void wrap(Index body) const {
    wrap_into_cell(world, body);
    note_place(world, grains, body, grains.places[body].linear.w);
  }

  static constexpr float kLeastCarried = 1e-25F;
};

}  // namespace scree::kernels

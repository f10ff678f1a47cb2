#pragma once

#include "kernels/systems/contacts/sparse/blow_passes.h"

// To the passes, a contact is a spring that is as stiff as its lighter body is heavy, so a far heavier one would crush
// that into the floor. Where that begins to show, the rows that bear the load are solved apart, and with no give.
namespace scree::kernels {

inline constexpr Index kMostBurdenPasses = 128;
inline constexpr float kShowingShare = 0.1F;  // of a row's most load
inline constexpr Index kFarthestBurden = 32;  // in contacts from the heavy body

template <Index kTile>
struct Burdens : Blows<kTile> {
  using Blows<kTile>::world;
  using Blows<kTile>::params;

  // The load under which the passes would let it overlap by a hundredth of a width.
  [[nodiscard]] SCREE_INLINE float most_load(Sides sides) const {
    const auto mobility = [&](Index body) { return this->is_dynamic(body) ? world.bodies.inverse_mass[body].w : 0.0F; };
    const float overlap = 0.01F * smaller_width(world.shape_of(sides.a), world.shape_of(sides.b));
    return overlap * params().recovery_rate / (2 * params().softness * (mobility(sides.a) + mobility(sides.b)));
  }

  [[nodiscard]] SCREE_INLINE bool is_concave(Index body) const {
    return kernels::is_concave(world.shape_of(body).kind);
  }
  // A concave one has several rows with each.
  [[nodiscard]] SCREE_INLINE bool touches_few(Index body) const {
    return this->is_in_the_open(body) || (this->solver.slots.contacts[body] <= 8 * kFewContacts && is_concave(body));
  }

  // A cluster lends its mass instead, and an integrator takes impulses only from the passes.
  [[nodiscard]] SCREE_INLINE bool is_free(Sides sides) const {
    const auto is_held = [&](Index body) { return this->is_piece(body) || this->is_integrated(body); };
    return !is_held(sides.a) && !is_held(sides.b) && !this->is_of_link(sides);
  }

  // Solids that meet at speed are only kept from going through each other, which needs no precision.
  [[nodiscard]] SCREE_INLINE bool is_in_a_crash(Sides sides) const {
    const Index notes = world.notes[sides.a] | world.notes[sides.b];
    return (notes & kHurried) != 0 && (notes & kTaut) == 0 && this->has_solid(sides);
  }

  SCREE_APART void take_up(Index index) const {
    constexpr float kSlight = 0.02F;     // widths
    constexpr float kPrecision = 1e-4F;  // widths a second
    const OneRow<kTile> row(this->solver, index);
    const Wide3<float> drift = row.lift_of(this->solver.drift);
    BlowRow blow{};
    blow.row = index;
    const float width = smaller_width(world.shape_of(row.sides.a), world.shape_of(row.sides.b));
    blow.tolerance = kPrecision * width;
    const bool is_rough = is_in_a_crash(row.sides);
    // Any faster, and the load would be thrown off. Only a deep overlap is worth that.
    const float recovery = max(0.1F * length(params().gravity) * params().substep, 100 * blow.tolerance);
    for (Index j = 0; j < row.at.points(); ++j) {
      const float gap = forgiven(row.fields.get(row.at.separation(j)), row.fields.get(RowFields::kInitialPenetration));
      const float now = gap + row.offset(j).normal_part(drift);
      blow.biases[j] = max(bias_at(now, params()), bias_at(min(now + kSlight * width, 0.0F), params()) - recovery);
      if (is_rough) blow.biases[j] = max(now, 0.0F) * params().substep_rate;
      blow.applied[j] = blow.solved[j] = applied_impulse(row.fields, row.at, j, false);
    }
    if (is_rough) {
      blow.tolerance = 0.005F * width * params().substep_rate;
      blow.passes_left = 12;
      blow.heaviest = -1;
    }
    const Local<float> start = this->impulse_of(blow, row);
    blow.settled = {-start.lift, -start.slide};
    this->enlist(blow);
  }
};

// Over rows, once a step.
template <Index kTile>
struct ListBurdens : Burdens<kTile> {
  SCREE_HD void operator()(Index row) const {
    const Sides sides = this->solver.rows.sides[row];
    const Span<Float4>& inverse_mass = this->world.bodies.inverse_mass;
    const float a = inverse_mass.readable(sides.a, 1)->w;
    const float b = inverse_mass.readable(sides.b, 1)->w;
    if (!(max(a, b) > kBurdenRatio * min(a, b) && min(a, b) > 0)) return;
    if (!this->is_dynamic(sides.a) || !this->is_dynamic(sides.b) || !this->is_free(sides) || !this->is_solved(row))
      return;
    // In a bed of grains the load is spread thin, and the solve would spread as far.
    constexpr Index kMostBearers = 64;
    constexpr float kGreatRatio = 70;
    constexpr float kCrushing = 3;  // times the most load, as on a fine grain in a chain of forces between coarse ones
    const bool is_great = max(a, b) > kGreatRatio * min(a, b) ||
                          OneRow<kTile>(this->solver, row).load() > kCrushing * this->most_load(sides);
    const Index heavy = a < b ? sides.a : sides.b;
    if (is_great ? this->solver.slots.contacts[heavy] > kMostBearers : !this->touches_few(heavy)) return;
    const Index place = this->world.counters.atomic_add(kBurdenedRows, 1);
    if (place < this->burdens.size()) this->burdens.set(place, {row, kShowingShare * this->most_load(sides)});
  }
};

// Over that list.
template <Index kTile>
struct FindOverloads : Burdens<kTile> {
  SCREE_HD void operator()(Index place) const {
    const Burden burden = this->burdens[place];
    if (OneRow<kTile>(this->solver, burden.row).load() > burden.most_load) this->take_up(burden.row);
  }
};

// Over the tracked rows. A chain of loose links comes apart if they are pulled through each other.
template <Index kTile>
struct FindStrains : Burdens<kTile> {
  SCREE_HD void operator()(Index place) const {
    constexpr float kMostOverlap = 0.08F;  // widths
    const TrackedRow& own = *this->tracked.readable(place, 1);
    if (own.weight <= 1) return;
    const OneRow<kTile> row(this->solver, own.row);
    if (this->is_in_a_crash(row.sides)) {
      const Wide3<float> drift = row.lift_of(this->solver.drift);
      const float ahead = row.least_gap(drift + row.lift_of(this->solver.motion) * this->params().substep);
      if (ahead < -0.1F * own.width && ahead < row.least_gap(drift) - 0.03F * own.width &&
          row.fields.get(RowFields::kInitialPenetration) == 0 && this->is_free(row.sides))
        this->take_up(own.row);
      return;
    }
    if (!this->is_concave(row.sides.a) || !this->is_concave(row.sides.b)) return;
    // A wedge that friction locks could not be pushed out, whatever the force.
    if (own.role != 0 && (this->world.notes[row.sides.a] & this->world.notes[row.sides.b] & kTaut) == 0) return;
    if (row.least_gap(row.lift_of(this->solver.drift)) < -kMostOverlap * own.width &&
        row.fields.get(RowFields::kInitialPenetration) == 0 && row.load() > this->most_load(row.sides) &&
        this->is_free(row.sides))
      this->take_up(own.row);
  }
};

// Over the listed bodies.
template <Index kTile>
struct SpreadBurdens {
  const Burdens<kTile>& work;
  Index hops;

  SCREE_HD void operator()(Index place) const {
    constexpr Index kFarthestCrash = 2;
    const Index body = work.listed_bodies[place];
    const bool crashes = (work.world.notes[body] & (kHurried | kTaut)) == kHurried;
    if (crashes ? hops >= kFarthestCrash : !work.touches_few(body)) return;
    work.each_incident(body, [&](Index index) {
      if (work.is_listed(index)) return;
      const OneRow<kTile> row(work.solver, index);
      const bool bears = crashes
                             ? row.least_gap(row.lift_of(work.solver.drift)) < 0.05F * work.world.shape_of(body).width
                             : row.load() > 0.25F * kShowingShare * work.most_load(row.sides);
      if (bears && work.is_free(row.sides)) work.take_up(index);
    });
  }
};

// Over the listed bodies, whose `motion` is a pass behind.
template <Index kTile>
struct CatchUpBurdens {
  const Burdens<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    const Index body = work.listed_bodies[place];
    const TiledRow<float, kTile> fields = work.solver.template body<float>(body);
    const WideTwist<float> sum = widen(work.solver.slots.template peek<float>(body));
    work.solver.motion.set(
        body,
        {pack(narrow(fields.get3(BodyFields::kFreeLinear) + sum.linear * fields.get3(BodyFields::kInverseMass))),
         pack(narrow(fields.get3(BodyFields::kFreeAngular) + fields.get6(BodyFields::kInverseInertia) * sum.angular))});
  }
};

// Over the listed bodies. What a pinched one has not reached is dropped: it is within the heavy one's tolerance.
template <Index kTile>
struct ApplyBurdens {
  const Burdens<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    const Index body = work.listed_bodies[place];
    const BlowBody blow = work.blown[place];
    const Twist change = blow.yield < 1 ? work.pinches[place] : Twist{pack(blow.linear), pack(blow.angular)};
    const TiledRow<float, kTile> fields = work.solver.template body<float>(body);
    fields.set(BodyFields::kFreeLinear, fields.get3(BodyFields::kFreeLinear) + widen(change.linear.xyz()));
    fields.set(BodyFields::kFreeAngular, fields.get3(BodyFields::kFreeAngular) + widen(change.angular.xyz()));
    if (work.world.links.has(body)) work.borne.writable(work.world.links.member_of_body[body], 1)->now = change;
  }
};

// Over the listed rows. The next substep's passes go on from these impulses, but for the most of a sudden rise: they
// would repeat a blow, and throw the load back.
template <Index kTile>
struct KeepBurdens {
  const Burdens<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    constexpr float kMostRise = 0.5F;
    BlowRow& blow = *work.blows.writable(place, 1);
    const OneRow<kTile> row(work.solver, blow.row);
    const Local<float> added = work.impulse_of(blow, row);
    const float most = kMostRise * (kShowingShare * work.most_load(row.sides) - blow.settled.lift.x);
    const float steady = added.lift.x > most ? most / added.lift.x : 1;
    const float share = added.lift.x > 0 && work.is_astray(row.sides) ? 0 : steady;
    for (Index j = 0; j < row.at.points(); ++j) {
      const Wide3<float> before = applied_impulse(row.fields, row.at, j, false);
      row.fields.add(row.at.summed_load(j), blow.applied[j].x - before.x);
      blow.applied[j] = before + (blow.applied[j] - before) * share;
      restart_impulse(row.fields, row.at, j, blow.applied[j], false);
    }
    add_to_summed_sliding(row.fields, row.at, added.slide);
    blow.has_changed = 1;
    work.hand_out(blow, row);
    work.place_of_row.set(blow.row, Index{kNoIndex});
  }
};

// Over the listed bodies, once what is kept has been summed.
template <Index kTile>
struct ReleaseBurdens {
  const Burdens<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    const Index body = work.listed_bodies[place];
    const BlowBody kept = work.release(body);
    work.pinches.set(place, {pack(kept.linear), pack(kept.angular)});
    if (work.world.links.has(body))
      work.borne.writable(work.world.links.member_of_body[body], 1)->kept = work.pinches[place];
    work.struck_bodies.set(place, body);
    work.world.counters.atomic_max(kBurdenedBodies, place + 1);
  }
};

// Over those bodies, as the next substep begins. Its warm start has come from the slots, which lack what was added.
template <Index kTile>
struct CarryBurdens : Burdens<kTile> {
  SCREE_HD void operator()(Index place) const {
    const Index body = this->struck_bodies[place];
    this->solver.motion.set(body, this->solver.motion[body] + this->pinches[place]);
  }
};

struct ForgetBurdens {
  Counters counters;

  SCREE_HD void operator()() const { counters.set(kBurdenedBodies, 0); }
};

template <Index kTile>
struct SolveBurdens {
  Burdens<kTile> work;

  template <class Team>
  SCREE_DEVICE void operator()(Team& team) const {
    const auto wanted = [&] { return work.world.counters.data()[kWantedRows]; };
    if (wanted() == 0) {  // most substeps, and then the team need not meet
      if (Team part = team.part_for(0); part.has_this_thread()) part.once(ForgetBurdens{work.world.counters});
      return;
    }
    team.once(ForgetBurdens{work.world.counters});
    Index rows = 0;
    for (Index hops = 0; hops < kFarthestBurden; ++hops) {
      const Index before = rows;
      rows = team.read(wanted);
      if (rows == before) break;
      team.once(PublishLists<kTile>{work});
      team.for_each(work.bodies(), SpreadBurdens<kTile>{work, hops});
    }
    if (Team part = team.part_for(rows); part.has_this_thread()) solve(part);
  }

 private:
  template <class Team>
  SCREE_DEVICE void solve(Team& team) const {
    constexpr float kMostMomentum = 0.9F;
    team.once(PublishLists<kTile>{work});
    team.for_each(work.bodies(), CatchUpBurdens<kTile>{work});
    converge(team, work, kMostBurdenPasses, kMostMomentum, true, Nothing{});
    team.for_each(work.bodies(), ApplyBurdens<kTile>{work});
    team.for_each(work.rows(), KeepBurdens<kTile>{work});
    team.for_each(work.bodies(), SumBlows<kTile>{work, false});
    team.for_each(work.bodies(), ReleaseBurdens<kTile>{work});
    team.once(EmptyLists{work.world.counters});
  }
};

}  // namespace scree::kernels

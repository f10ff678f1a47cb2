#pragma once

#include "kernels/mechanisms/contact_lists.h"
#include "kernels/particles/force_field.h"
#include "kernels/sparse/blows.h"

// Impacts, before the substep in which they would happen. A round stops all that approach at once, and hands back their
// impulses times their restitutions, as in Poisson's law, which cannot add energy. What then approaches has the next
// round: the generalised reflections of Smith et al. 2012. Contacts that will not bounce stand firm meanwhile.
namespace scree::kernels {

// Rounds and passes that are left undone only lose energy, for the substep's own passes stop what still approaches.
inline constexpr Index kMostImpactRounds = 64;
inline constexpr Index kMostImpactPasses = 64;
inline constexpr Index kMostRoughPasses = 12;
inline constexpr Index kMostMuffledPasses = 3;
inline constexpr float kLively =
    0.9F;  // with less restitution, impacts between moving bodies get less care, and least in a crowd
inline constexpr Index kFarthestSupport = 8;  // in contacts from an impact

// What a row may be listed as. An echo is a bounce of a later round, and an arrival has no restitution.
enum class Role : std::uint8_t { kBounce, kEcho, kArrival, kSupport };

template <Index kTile>
struct Impacts : Blows<kTile> {
  using Blows<kTile>::world;
  using Blows<kTile>::solver;
  using Blows<kTile>::params;
  using Blows<kTile>::blow_on;

  SCREE_APART void examine(Index index, Role role) const {
    const bool as_support = role == Role::kSupport;
    constexpr float kTouching = 1e-3F;  // widths
    constexpr float kPrecision = 3e-4F;
    constexpr float kRoughPrecision = 1e-2F;
    if (this->is_listed(index)) return;
    const OneRow<kTile> row(solver, index);
    const float restitution = row.fields.get(RowFields::kRestitution);
    if (role <= Role::kEcho && !(restitution > 0)) return;
    if (this->is_of_link(row.sides) && !(joins_in(row.sides.a) && joins_in(row.sides.b))) return;
    if (as_support && (world.links.has(row.sides.a) || world.links.has(row.sides.b)) && !is_rebounding(row)) return;
    const bool may_bounce = role == Role::kBounce || role == Role::kEcho;
    const Wide3<float> velocity =
        row.patch.relative(this->velocity_of(row.sides.a), this->velocity_of(row.sides.b)).lift;
    const Wide3<float> drift = row.lift_of(solver.drift);
    const float h = params().substep;
    const float falls_a = fall_of(row.sides.a, row);
    const float falls_b = fall_of(row.sides.b, row);
    const float gain = falls_a - falls_b;
    const float ahead = (falls_a * lag_of(row.sides.a) - falls_b * lag_of(row.sides.b)) * h;

    float gaps[kMaxPoints] = {kHuge, kHuge, kHuge, kHuge};
    bool closes[kMaxPoints] = {};
    float time = kHuge;
    float speed = 0;
    float least_gap = kHuge;
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      if (j >= row.at.points()) continue;
      const float now = -row.offset(j).normal_part(velocity) + (as_support ? 0 : ahead);
      const float gap = forgiven(row.fields.get(row.at.separation(j)), row.fields.get(RowFields::kDebt));
      gaps[j] = max(gap + row.offset(j).normal_part(drift), 0.0F);
      const float mean = now + (as_support ? 0 : 0.5F * gain * h);
      closes[j] = mean * h > gaps[j];
      if (!closes[j]) continue;
      const float own = min(gaps[j] / max(now + 0.5F * gain * (gaps[j] / mean), kTiny), h);
      time = min(own, time);
      speed = max(now + (as_support ? 0 : gain * own), speed);
      least_gap = min(gaps[j], least_gap);
    }
    if (!(speed > 0) || is_spent(row.sides.a) || is_spent(row.sides.b)) return;

    const float width = smaller_width(world.shape_of(row.sides.a), world.shape_of(row.sides.b));
    const float touching = kTouching * width;
    const bool counts = role == Role::kArrival ? speed * speed > least_blow_squared(params(), width) : restitution > 0;
    // Bounce by bounce, a stack of planks would take all the energy of a heavy ball.
    const bool stands_firm = as_support && row.load() > 0 && (is_outweighed(row.sides.a) || is_outweighed(row.sides.b));
    const bool is_fast = counts && !stands_firm && speed > least_speed(row, gain, touching);
    if (as_support ? is_fast || least_gap > touching || !(speed > 5 * tolerance_at(row) * yield_at(row)) : !is_fast)
      return;
    const Index company = restitution < kLively ? company_of(row.sides, width) : 0;
    const bool is_dull = company > 2;
    const bool is_muffled = company > kFewContacts;
    const float least = (is_muffled ? 2 : (is_dull && role == Role::kEcho ? 1 - restitution : 0)) *
                        length(params().gravity) * params().dt;
    if (!as_support && (!(speed > least) || (is_muffled && role == Role::kEcho))) return;
    BlowRow blow{};
    blow.row = index;
    blow.restitution = as_support ? 0 : restitution;
    if (may_bounce && solver.has_effects())
      blow.restitution = Cohesion::of(world, row.sides).restitution(restitution, speed);
    const bool is_rough = is_dull || !(may_bounce || (as_support && is_rebounding(row)));
    blow.passes_left = is_muffled ? Index{kMostMuffledPasses} : (is_rough ? Index{kMostRoughPasses} : Index{kNoIndex});
    blow.heaviest = is_dull && role != Role::kArrival && !as_support ? -1 : 0;
    blow.serves = as_support && !is_rough && lay_still(row.sides.a) && lay_still(row.sides.b)
                      ? max(blow_on(row.sides.a).restitution, blow_on(row.sides.b).restitution)
                      : 0;
    blow.time = as_support ? kHuge : time;
    const float slack = company > 1 ? 0.5F * kRoughPrecision * (kLively - restitution) : 0;
    blow.tolerance = as_support ? tolerance_at(row) : (is_rough ? kRoughPrecision : kPrecision + slack) * speed;
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      const bool takes_part = gaps[j] <= least_gap + touching || (closes[j] && !as_support);
      blow.biases[j] = !takes_part ? kOutOfReach : (as_support ? 0 : -(ahead + gain * time));
    }
    this->enlist(blow);
  }

  [[nodiscard]] SCREE_INLINE bool lay_still(Index body) const {
    return length(world.bodies.velocity[body].linear.xyz()) * params().dt < 0.1F * params().fall;
  }

  SCREE_INLINE void speed_up(Index body, const Twist& change) const {
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    fields.set(BodyFields::kFreeLinear, fields.get3(BodyFields::kFreeLinear) + widen(change.linear.xyz()));
    fields.set(BodyFields::kFreeAngular, fields.get3(BodyFields::kFreeAngular) + widen(change.angular.xyz()));
    solver.motion.set(body, solver.motion[body] + change);
  }

 private:
  // Of a side of a link's contact.
  [[nodiscard]] SCREE_INLINE bool joins_in(Index body) const {
    return world.links.has(body) ? this->offered(body) != nullptr : !this->is_piece(body);
  }

  // m/s², along the normal.
  [[nodiscard]] SCREE_INLINE float fall_of(Index body, const OneRow<kTile>& row) const {
    return dot(widen(params().gravity * world.bodies.traits[body].free_axes()), row.patch.basis.normal);
  }
  [[nodiscard]] SCREE_INLINE float lag_of(Index body) const { return this->is_integrated(body) ? this->lag : 0.5F; }

  [[nodiscard]] SCREE_INLINE Index last_struck(Index body) const {
    return this->lists[this->list(this->struck_as(body), kLastStruck)];
  }

  // A piece's velocity means nothing until its cluster has shared a blow out.
  [[nodiscard]] SCREE_INLINE bool is_spent(Index body) const {
    return this->is_piece(body) && last_struck(body) == this->substeps + 1;
  }

  [[nodiscard]] SCREE_INLINE float tolerance_at(const OneRow<kTile>& row) const {
    return max(blow_on(row.sides.a).tolerance, blow_on(row.sides.b).tolerance);
  }

  [[nodiscard]] SCREE_INLINE bool is_outweighed(Index body) const {
    return blow_on(body).heaviest * world.bodies.inverse_mass[body].w > kFarLighter;
  }

  [[nodiscard]] SCREE_INLINE float yield_at(const OneRow<kTile>& row) const {
    return min(blow_on(row.sides.a).yield, blow_on(row.sides.b).yield);
  }

  // The contacts of its busier body. Where that strikes the ground, its others with the ground do not count. Of what
  // lay still, such as a stack of boards, only the near ones do.
  [[nodiscard]] SCREE_INLINE Index company_of(Sides sides, float width) const {
    constexpr float kNear = 0.25F;  // widths
    const bool is_on_ground = !this->is_dynamic(sides.a) || !this->is_dynamic(sides.b);
    Index most = 0;
    for (const Index body : {sides.a, sides.b}) {
      Index contacts = this->is_piece(body) || !this->is_dynamic(body) ? 0 : solver.slots.contacts[body];
      if (contacts > 2 &&
          (is_on_ground || (contacts <= 2 * kFewContacts && (lay_still(sides.a) || lay_still(sides.b))))) {
        contacts = 0;
        this->each_incident(body, [&](Index row) {
          const RowFields at{solver.rows.bin_of(row)};
          const Sides its = solver.rows.sides[row];
          contacts +=
              (is_on_ground ? this->is_dynamic(its.a) && this->is_dynamic(its.b)
                            : solver.rows.template fields<float>(row, at.bin).get(at.separation(0)) < kNear * width)
                  ? 1
                  : 0;
        });
      }
      most = max(contacts, most);
    }
    return most;
  }

  [[nodiscard]] SCREE_INLINE bool is_rebounding(const OneRow<kTile>& row) const {
    return blow_on(row.sides.a).restitution + blow_on(row.sides.b).restitution > 0;
  }

  // So that what is at rest stays so. It is the speed that the row's load would give in two steps, or that its bodies
  // may have gained by falling until their supports take hold.
  [[nodiscard]] SCREE_INLINE float least_speed(const OneRow<kTile>& row, float gain, float touching) const {
    const auto mobility = [&](Index body) {
      return this->is_dynamic(body) ? world.bodies.inverse_mass[body].w / this->heft_of(body) : 0.0F;
    };
    const float pressed = row.load() * (mobility(row.sides.a) + mobility(row.sides.b)) * params().substep_rate;
    const bool has_rested = last_struck(row.sides.a) + last_struck(row.sides.b) == 0 &&
                            row.fields.get(row.at.separation(0)) < touching &&
                            -row.lift_of(world.bodies.velocity).x <= params().bounce_threshold;
    const float weight = has_rested ? abs(dot(widen(params().gravity), row.patch.basis.normal)) : 0.0F;
    return max(max(2 * params().dt * max(pressed, weight), 4 * params().substep * abs(gain)),
               params().bounce_threshold);
  }
};

// Over all rows. Nearly all fail the first tests.
template <Index kTile>
struct FindImpacts : Impacts<kTile> {
  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    constexpr RowFields kAt{kBin};
    const SolverView<kTile>& view = this->solver;
    const TiledRow<T, kTile> fields = view.rows.template fields<T>(row, kBin);
    const auto is_springy = fields.get(RowFields::kRestitution) > T(0.0F);
    if (!any_lane<T>(is_springy)) return;
    const Patch<T> patch = Patch<T>::load(fields, kBin);
    const Wide3<T> velocity = view.relative(view.motion, row, patch).lift;
    T fastest = -velocity.x;
    for (Index j = 1; j < kAt.points(); ++j) fastest = max(-load_offset(fields, kAt, j).normal_part(velocity), fastest);
    const auto approaches = both(is_springy, fastest > T(this->params().bounce_threshold));
    if (!any_lane<T>(approaches)) return;
    const Wide3<T> ahead = view.relative(view.drift, row, patch).lift + velocity * T(1.5F * this->params().substep);
    T least(kHuge);
    for (Index j = 0; j < kAt.points(); ++j)
      least = min(fields.get(kAt.separation(j)) + load_offset(fields, kAt, j).normal_part(ahead), least);
    each_lane_where<T>(both(approaches, least < T(0.0F)), [&](Index lane) {
      if (!view.rows.is_padding(row + lane, kBin)) this->examine(row + lane, Role::kBounce);
    });
  }
};

// Over rows, once a step. The passes would make an inelastic impact rebound at up to half its speed. In a pile that
// does not show, so only those in the open are listed.
template <Index kTile>
struct ListArrivals : SparseWork<kTile> {
  using SparseWork<kTile>::world;

  SCREE_HD void operator()(Index index) const {
    const Sides sides = this->solver.rows.sides[index];
    if (!(strikes(sides.a, sides.b) || strikes(sides.b, sides.a)) || !this->is_solved(index)) return;
    const OneRow<kTile> row(this->solver, index);
    if (row.fields.get(RowFields::kRestitution) > 0 || row.fields.get(RowFields::kDebt) > 0) return;
    const StepParams& params = *world.params.readable(0, 1);
    const Wide3<float> lift = row.lift_of(world.bodies.velocity);
    const float least = least_blow_squared(params, smaller_width(world.shape_of(sides.a), world.shape_of(sides.b)));
    for (Index j = 0; j < row.at.points(); ++j) {
      const float speed = -row.offset(j).normal_part(lift);
      if (!(speed > 0 && 2 * speed * speed > least &&
            speed * params.dt + 2 * params.fall > row.fields.get(row.at.separation(j))))
        continue;
      const Index place = world.counters.atomic_add(kArrivals, 1);
      if (place < this->arrivals.size()) this->arrivals.set(place, index);
      return;
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE bool strikes(Index body, Index other) const {
    if ((world.notes[body] & kArriving) == 0 || world.links.has(other)) return false;
    return !this->is_dynamic(other) || this->is_piece(other) ||
           (this->is_in_the_open(body) && this->is_in_the_open(other));
  }
};

// Over that list.
template <Index kTile>
struct FindArrivals : Impacts<kTile> {
  SCREE_HD void operator()(Index place) const { this->examine(this->arrivals[place], Role::kArrival); }
};

// Over the bodies that are being struck, for their supports; or over those that have been, for the next round.
template <Index kTile>
struct SpreadImpacts {
  const Impacts<kTile>& work;
  bool to_supports;
  bool is_late = false;  // it then goes on only through what lay still

  SCREE_HD void operator()(Index place) const {
    const Index body = to_supports ? work.listed_bodies[place] : work.struck_bodies[place];
    if (work.is_piece(body)) return;
    if (!to_supports) return work.each_incident(body, [&](Index row) { work.examine(row, Role::kEcho); });
    const BlowBody& blow = *work.blown.readable(place, 1);
    if (blow.has_changed == 0) return;
    const bool is_still = work.lay_still(body);
    if ((is_late && !is_still) ||
        work.solver.slots.contacts[body] > (blow.restitution > 0 && is_still ? 2 : 1) * kFewContacts)
      return;
    work.each_incident(body, [&](Index row) { work.examine(row, Role::kSupport); });
  }
};

template <Index kTile>
struct BeginRebounds {
  const Impacts<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    BlowRow& blow = *work.blows.writable(place, 1);
    const OneRow<kTile> row(work.solver, blow.row);
    blow.has_changed = blow.restitution > 0 ? 1 : 0;
    blow.passes_left = max(blow.passes_left, Index{kMostMuffledPasses});
    blow.settled = work.impulse_of(blow, row);
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      blow.earlier_loads[j] = blow.applied[j].x;
      blow.least[j] = blow.restitution * blow.applied[j].x;
      blow.applied[j] = blow.solved[j] = {blow.least[j], 0, 0};
    }
    work.hand_out(blow, row);
  }
};

// Over the listed rows. A piece takes its own impulses, in the order of their rows, and its glue then shares them out.
template <Index kTile>
struct PushPieces {
  const Impacts<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    const Index own = work.blows.readable(place, 1)->row;
    const Sides sides = work.solver.rows.sides[own];
    for (const Index body : {sides.a, sides.b}) {
      if (!work.is_whole(body) || next_listed(body, 0) != own) continue;
      const TiledRow<float, kTile> fields = work.solver.template body<float>(body);
      for (Index index = own; index != kNoIndex; index = next_listed(body, index + 1)) {
        const OneRow<kTile> row(work.solver, index);
        const Spatial<float> impulse =
            work.impulse_on(*work.blows.readable(work.place_of_row[index], 1), row, row.sides.a == body ? 0 : 1);
        work.speed_up(body, {pack(narrow(impulse.linear * fields.get3(BodyFields::kInverseMass))),
                             pack(narrow(fields.get6(BodyFields::kInverseInertia) * impulse.angular))});
      }
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE Index next_listed(Index body, Index from) const {
    Index next = kNoIndex;
    work.each_incident(body, [&](Index row) { next = row >= from && work.is_listed(row) ? min(row, next) : next; });
    return next;
  }
};

template <Index kTile>
struct TallyImpacts {
  const Impacts<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    const BlowRow& blow = *work.blows.readable(place, 1);
    const OneRow<kTile> row(work.solver, blow.row);
    const Wide3<float> slide = work.impulse_of(blow, row).slide;
    work.place_of_row.set(blow.row, Index{kNoIndex});
    for (Index j = 0; j < row.at.points(); ++j)
      row.fields.add(row.at.summed_load(j), blow.earlier_loads[j] + blow.applied[j].x);
    add_to_summed_sliding(row.fields, row.at, slide);
    if (!work.is_of_link(row.sides)) return;
    const bool is_of_a = work.world.links.owns(work.world.bodies, row.sides.a, row.sides.b);
    each_listed(work.of_links, row.body(is_of_a ? 0 : 1), kOfLink, [&](LinkContact& contact) {
      if (contact.row != blow.row) return;
      for (Index j = 0; j < contact.count; ++j) contact.points[j].load += blow.earlier_loads[j] + blow.applied[j].x;
      contact.points[0].sliding =
          contact.points[0].sliding + doubled(row.patch.basis.to_world({0, slide.x, slide.y})) * contact.side;
    });
  }
};

// A body takes its new velocity from the start of the substep. So it is put back by what that gains before the impact.
template <Index kTile>
struct ApplyImpacts {
  const Impacts<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    const WorldView& world = work.world;
    const SolverView<kTile>& solver = work.solver;
    const Index body = work.listed_bodies[place];
    const BlowBody blow = work.release(body);
    work.struck_bodies.set(place, body);
    work.lists.set(work.list(body, kLastStruck), work.substeps + 1);
    if (work.is_whole(body)) return;
    if (work.offered(body) != nullptr) return strike(body, blow);
    const Twist change{pack(blow.linear * work.heft_of(body)), pack(blow.angular * work.heft_of(body))};
    if (world.links.has(body)) {
      const Index link = world.links.member_of_body[body];
      world.counters.atomic_max(kOwedBodies, body + 1);
      return work.owed.set(link, work.owed[link] + change);
    }
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    work.speed_up(body, change);
    const float h = work.params().substep;
    const Index note = world.notes[body];
    if ((note & kJointed) != 0 || blow.time > h || fields.get(BodyFields::kTimeLeft) < h) return keep_phase(body);

    const Twist drift = solver.drift[body];
    const Vec3 bend = drift.linear.xyz() + (solver.motion[body].linear.xyz() - blow.linear) * blow.time;
    solver.drift.set(body, {pack(drift.linear.xyz() - blow.linear * blow.time), drift.angular});
    keep_phase(body);

    if (!(blow.restitution > (work.is_in_the_open(body) ? 0 : kLively))) return;
    constexpr float kSlightBend = 0.05F;  // widths, by the end of the step
    const Shape shape = world.shape_of(body);
    const float left = work.params().dt - static_cast<float>(work.substeps) * h;
    if (!((length(blow.linear) + length(blow.angular) * shape.swing_radius()) * left > kSlightBend * shape.width))
      return;
    if (length_squared(bend) > length_squared(world.bends[body])) world.bends.set(body, bend);
    if ((note & (kTracked | kPartner)) != 0 || work.params().continuous == 0) return;
    world.notes.set(body, note | kTracked | kNewlyTracked);
    world.counters.atomic_max(kUntrackedRows, world.counters[kRows]);
  }

 private:
  // The links that touch it would go by its velocity of before.
  SCREE_INLINE void strike(Index body, const BlowBody& blow) const {
    StruckLink& link = *work.struck.writable(work.world.links.member_of_body[body], 1);
    link.impulse = link.impulse + Twist{pack(blow.linear), pack(blow.angular)};
    link.time = min(blow.time > work.params().substep ? 0 : blow.time, link.time);
    const Spatial<float> change = symmetric_product(link.answer, {widen(blow.linear), widen(blow.angular)});
    each_listed(work.of_links, body, kOfPartner, [&](LinkContact& contact) {
      Partner& partner = contact.partner;
      partner.latest =
          partner.latest + Spatial<double>{doubled(change.linear), doubled(change.angular)}.at(-partner.centre);
    });
  }

  SCREE_INLINE void keep_phase(Index body) const {
    if (work.is_integrated(body))
      work.phases.set(body,
                      Phase{work.solver.drift[body].linear.xyz(), work.solver.motion[body].linear.xyz()}.record());
  }
};

template <Index kTile>
struct SolveImpacts {
  Impacts<kTile> work;

  template <class Team>
  SCREE_DEVICE void operator()(const Team& team) const {
    const Index* counters = work.world.counters.data();
    for (Index round = 1; team.read(counters + kWantedRows) > 0 && team.read(counters + kHalt) == kRunning; ++round) {
      // The pinched stop, what is left of that is found with their true masses, and then all rebound.
      for (Index phase = 0; phase < 3; ++phase) {
        if (phase == 2) team.for_each(work.rows(), BeginRebounds<kTile>{work});
        if (phase > 0) team.for_each(work.bodies(), SumBlows<kTile>{work, false});
        converge(team, work, kMostImpactPasses, 0, phase == 0, [&](Index pass) {
          if (phase == 0 && pass < kFarthestSupport)
            team.for_each(work.bodies(), SpreadImpacts<kTile>{work, true, pass > 1});
        });
      }
      if (work.world.ties.cluster.size() > 0) team.for_each(work.rows(), PushPieces<kTile>{work});
      team.for_each(work.rows(), TallyImpacts<kTile>{work});
      team.for_each(work.bodies(), ApplyImpacts<kTile>{work});
      team.once(EmptyLists{work.world.counters});
      if (round == kMostImpactRounds) return;
      team.for_each(work.count(kStruckBodies, work.struck_bodies.size()), SpreadImpacts<kTile>{work, false});
    }
  }
};

// Over bodies, after the substeps. Mending their mechanisms then passes it on.
template <Index kTile>
struct PayLinks : SparseWork<kTile> {
  SCREE_HD void operator()(Index body) const {
    const LinkIndex& links = this->world.links;
    if (links.has(body))
      this->solver.motion.set(body, this->solver.motion[body] + this->owed[links.member_of_body[body]]);
  }
};

}  // namespace scree::kernels

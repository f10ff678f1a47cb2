#pragma once

#include "kernels/solve/coupling/link_contact.h"
#include "kernels/solve/force_field.h"
#include "kernels/systems/contacts/sparse/blow_passes.h"
#include "kernels/systems/contacts/sparse/impact_search.h"

// Impacts, before the substep in which they would happen. A round stops all that approach at once, and hands back their
// impulses times their restitutions, as in Poisson's law, which cannot add energy. What then approaches has the next
// round: the generalised reflections of Smith et al. 2012. Contacts that will not bounce stand firm meanwhile.
namespace scree::kernels {

template <Index kTile>
struct BeginRebounds {
  const Impacts<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    BlowRow& blow = *work.blows.writable(place, 1);
    const OneRow<kTile> row(work.solver, blow.row);
    if (work.is_astray(row.sides)) blow.restitution = 0;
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

// Over the listed rows. A piece takes its own impulses, in the order of their keys, and its glue then shares them out.
template <Index kTile>
struct PushPieces {
  const Impacts<kTile>& work;

  SCREE_HD void operator()(Index place) const {
    const Index own = work.blows.readable(place, 1)->row;
    const Sides sides = work.solver.rows.sides[own];
    for (const Index body : {sides.a, sides.b}) {
      if (!work.is_whole(body) || next_listed(body, 0) != own) continue;
      const TiledRow<float, kTile> fields = work.solver.template body<float>(body);
      for (Index index = own; index != kNoIndex; index = next_listed(body, key_of(body, index) + 1)) {
        const OneRow<kTile> row(work.solver, index);
        const Spatial<float> impulse =
            work.impulse_on(*work.blows.readable(work.place_of_row[index], 1), row, row.sides.a == body ? 0 : 1);
        work.speed_up(body, {pack(narrow(impulse.linear * fields.get3(BodyFields::kInverseMass))),
                             pack(narrow(fields.get6(BodyFields::kInverseInertia) * impulse.angular))});
      }
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE std::uint64_t key_of(Index body, Index row) const {
    const Sides sides = work.solver.rows.sides[row];
    return summing_key(work.world.counters, work.world.order, row, sides.a == body ? sides.b : sides.a);
  }

  [[nodiscard]] SCREE_INLINE Index next_listed(Index body, std::uint64_t least_key) const {
    std::uint64_t next = ~std::uint64_t{0};
    work.each_incident(body, [&](Index row) {
      const std::uint64_t key = key_of(body, row);
      next = key >= least_key && key < next && work.is_listed(row) ? key : next;
    });
    return static_cast<Index>(next);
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
    for (Index side = 0; side < 2 && blow.restitution == 0; ++side) {
      const Index body = row.body(side);
      if (work.is_dynamic(body) && !work.is_dynamic(row.body(1 - side)))
        work.world.notes.atomic_max(body, work.world.notes.atomic_load(body) | kLanded);
    }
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
  SCREE_DEVICE void operator()(Team& team) const {
    if (work.while_running(kWantedRows) == 0) return;  // most substeps, and then the team need not meet
    for (Index round = 1; round <= kMostImpactRounds; ++round) {
      const Index rows = team.read([&] { return work.while_running(kWantedRows); });
      if (rows == 0) return;
      Team part = team.part_for(rows);
      if (part.has_this_thread()) take_round(part, round < kMostImpactRounds && work.world.bends.size() > 0);
    }
  }

 private:
  template <class Team>
  SCREE_DEVICE void take_round(Team& team, bool may_echo) const {
    // The pinched stop, what is left of that is found with their true masses, and then all rebound.
    for (Index phase = 0; phase < 3; ++phase) {
      if (phase == 2) team.for_each(work.rows(), BeginRebounds<kTile>{work});
      if (phase > 0) team.for_each(work.bodies(), SumBlows<kTile>{work, false});
      converge(team, work, kMostImpactPasses, 0, phase == 0, [&](Index pass) {
        if (phase == 0 && pass < kFarthestSupport)
          team.for_each(work.bodies(), SpreadImpacts<kTile>{work, true, pass > 1});
      });
    }
    if (work.world.exclusions.cluster.size() > 0) team.for_each(work.rows(), PushPieces<kTile>{work});
    team.for_each(work.rows(), TallyImpacts<kTile>{work});
    team.for_each(work.bodies(), ApplyImpacts<kTile>{work});
    team.once(EmptyLists{work.world.counters});
    if (may_echo)
      team.for_each(work.count(kStruckBodies, work.struck_bodies.size()), SpreadImpacts<kTile>{work, false});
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

#pragma once

#include "kernels/collide/solid/patch_set.h"
#include "kernels/collide/turning.h"
#include "kernels/systems/contacts/sparse/blows.h"
#include "kernels/systems/contacts/sparse/tracked_bodies.h"

// The list of tracked bodies' rows, and their shares of the masses. follow_rows.h keeps their geometry.
namespace scree::kernels {

// Over rows, when some body has just come to be tracked.
template <Index kTile>
struct ListTracked : Tracking<kTile> {
  using Tracking<kTile>::world;

  Collisions found;
  Span<const Index> pair_of_row;
  bool opening;

  SCREE_HD void operator()(Index index) const {
    const Sides sides = this->solver.rows.sides[index];
    const Index a = claim(index, sides.a, sides.b);
    const Index b = claim(index, sides.b, sides.a);
    const bool is_new = (a | b) != 0 && (a == 0 || (a & kNewlyTracked) != 0) && (b == 0 || (b & kNewlyTracked) != 0);
    if (!is_new || !this->is_solved(index)) return;
    const Index place = world.counters.atomic_add(kTrackedRows, 1);
    if (place >= this->tracked.size()) return;
    const OneRow<kTile> row(this->solver, index);
    TrackedRow own{{},
                   Vec3(0),
                   index,
                   Vec3(0),
                   opening ? 0 : kHuge,
                   {},
                   0,
                   {},
                   1,
                   {},
                   min(width_of(sides.a), width_of(sides.b)),
                   (a | b) & kSteady};
    for (Index side = 0; side < 2; ++side) {
      own.orientations[side] = world.bodies.orientation[row.body(side)];
      own.swing_radii[side] = world.shape_of(row.body(side)).swing_radius();
      // Its manifold is then that of a later moment.
      const float turn = length(world.bodies.velocity[row.body(side)].angular.xyz()) * world.params.readable(0, 1)->dt;
      if (turn > kStraightTurn && own.swing_radii[side] > 0) own.moved = kHuge;
    }
    if (is_ground(world.shape_of(sides.b).kind))
      own.swing_radii[1] = length_of(row.patch.arm_b) + world.shape_of(sides.a).bounding_radius;
    for (Index j = 0; j < row.at.points(); ++j) own.gaps[j] = row.fields.get(row.at.separation(j));
    if (this->solver.has_effects() && Cohesion::of(world, sides).pull > 0) own.is_steady = 1;
    if (this->has_solid(sides)) {
      const Index pair = pair_of_row[index];
      const bool is_kept = found.pieces[pair].is_kept_patch();
      own.role = is_kept ? Index{kRolling} : found.stored(pair).on_face;
      own.clearance = is_kept ? kHuge : found.stored(pair).dip;
      own.moved = opening || is_kept ? 0 : kHuge;
    }
    this->tracked.set(place, own);
    if (found.drift.size() > 0) found.drift.set(pair_of_row[index], float{kHuge});
  }

 private:
  [[nodiscard]] SCREE_INLINE float width_of(Index body) const {
    return this->is_dynamic(body) ? world.shape_of(body).width : kHuge;
  }

  // A body's notes if they call for tracking, else 0. In a slow drum, only the few that ride on it would creep.
  [[nodiscard]] SCREE_INLINE Index claim(Index index, Index body, Index other) const {
    const Index note = world.notes[body];
    const bool carries = (note & kTurntable) != 0 &&
                         ((note & kHurried) != 0 ? this->has_solid({body, other})
                                                 : this->is_in_the_open(other) || curves_away(index, body, other));
    return (note & kTracked) != 0 || carries ? note : 0;
  }

  // A row's point goes along its tangent. What it misses of its arc comes again in every step, and adds up to an
  // overlap of five times that.
  [[nodiscard]] SCREE_INLINE bool curves_away(Index index, Index body, Index other) const {
    constexpr float kShowing = 0.004F;  // widths
    const OneRow<kTile> row(this->solver, index);
    const Vec3 turn = world.bodies.velocity[body].angular.xyz() * world.params.readable(0, 1)->dt;
    const Vec3 arm = narrow(body == row.sides.a ? row.patch.arm_a : row.patch.arm_b);
    return 0.5F * length(cross(turn, cross(turn, arm))) > kShowing * width_of(other);
  }
};

struct PlanTracking {
  Counters counters;
  Index capacity;

  SCREE_HD void operator()() const {
    if (counters[kUntrackedRows] == 0) return;
    counters.set(kUntrackedRows, 0);
    counters.set(kTrackedBodies, capacity > 0 ? counters[kBodies] : 0);
    require(counters, kTrackedRows, counters[kTrackedRows], capacity);
  }
};

// For OverRows, with one row.
template <Index kTile>
struct StoreResponse {
  const SolverView<kTile>& solver;
  Response<float> response;
  float splits[2];

  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    store_response<kBin>(solver, row, solver.rows.template fields<T>(row, kBin), splits[0], splits[1],
                         [&] { return response; });
  }
};

// Over the tracked rows. A tracked body's mass is split among those that are not parked. Any other gives the least
// share that the first split may have left.
template <Index kTile>
struct SplitTracked : Tracking<kTile> {
  SCREE_HD void operator()(Index place) const {
    TrackedRow* own = this->tracked.writable(place, 1);
    if (own->weight == 0) return;
    const SolverView<kTile>& view = this->solver;
    const Sides sides = view.rows.sides[own->row];
    const float splits[2] = {split_of(sides.a, own->weight), split_of(sides.b, own->weight)};
    const bool is_renewed = ((this->world.notes[sides.a] | this->world.notes[sides.b]) & kRenewed) != 0;
    if (!is_renewed && splits[0] == own->splits[0] && splits[1] == own->splits[1]) return;
    const OneRow<kTile> row(view, own->row);
    InverseMass<float> masses[2] = {};
    SCREE_UNROLL
    for (Index side = 0; side < 2; ++side) {
      const Index body = row.body(side);
      own->splits[side] = splits[side];
      if (!this->is_dynamic(body)) continue;
      const float scale = 1 / this->heft_of(body);
      masses[side] = {this->world.bodies.inverse_mass[body].w * scale * splits[side],
                      view.template body<float>(body).get6(BodyFields::kInverseInertia) * scale * splits[side]};
    }
    OverRows<StoreResponse<kTile>>{{view, row.patch.response(masses[0], masses[1]), {splits[0], splits[1]}}}
        .template run<float>(own->row);
  }

 private:
  [[nodiscard]] SCREE_INLINE float split_of(Index body, Index weight) const {
    if (this->is_tracked(body)) return static_cast<float>(this->weights[body]) / static_cast<float>(weight);
    const auto contacts = static_cast<float>(this->solver.slots.contacts[body]);
    return contacts > 1 ? contacts / kSplitByCount : 1.0F;
  }
};

// Over the tracked rows, for the cache. One that has parted is reported where it last was near.
template <Index kTile>
struct ReportTracked : Tracking<kTile> {
  SCREE_HD void operator()(Index place) const {
    const TrackedRow& own = *this->tracked.readable(place, 1);
    const OneRow<kTile> row(this->solver, own.row);
    for (Index j = 0; j < row.at.points(); ++j)
      row.fields.set(row.at.separation(j), own.weight == 0 ? max(own.gaps[j], own.clearance) : own.gaps[j]);
    if (row.at.bin == kSphereBin || row.load() > 0) return;
    const float added = row.fields.get(row.at.separation(0)) - own.gaps[0];
    row.fields.set(RowFields::kArms, row.patch.arm_a + widen(own.shift_of_a) - row.patch.basis.normal * added);
  }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/systems/contacts/sparse/blows.h"

// Jacobi passes over a few rows, until they agree. Masses are split among those rows alone. A row that is within its
// tolerance stays just as it is, so the passes that other rows still need change nothing.
//
// A light body between a heavy one and the ground would pass their impulses on only slowly. So it is *pinched*: it is
// shown as heavy, and gets to its true velocity by degrees, as in the primal-dual method of Chambolle and Pock (2011).
namespace scree::kernels {

// The kernels of a loop refer to its arguments, which a GPU could not copy for each.
template <Index kTile>
struct PublishLists {
  const Blows<kTile>& work;

  SCREE_HD void operator()() const {
    const Counters& counters = work.world.counters;
    require(counters, kBlowRows, max(counters[kWantedRows], counters[kBlowRows]), work.blows.size());
    const bool runs = counters[kStatus] == kRunning;
    counters.set(kListedRows, runs ? counters[kWantedRows] : 0);
    counters.set(kListedBodies, runs ? counters[kWantedBodies] : 0);
    counters.set(kUnsettled, counters[kStillMoving]);
    counters.set(kStillMoving, 0);
  }
};

struct EmptyLists {
  Counters counters;

  SCREE_HD void operator()() const {
    counters.set(kStruckBodies, counters[kListedBodies]);
    counters.set(kWantedRows, 0);
    counters.set(kWantedBodies, 0);
    counters.set(kStillMoving, 0);
  }
};

template <Index kTile>
struct RelaxBlows {
  static constexpr Weight kWeight = Weight::kMiddling;

  const Blows<kTile>& work;
  float most_momentum;

  SCREE_HD void operator()(Index place) const {
    BlowRow& blow = *work.blows.writable(place, 1);
    const Sides sides = work.solver.rows.sides[blow.row];
    Index is_due = blow.has_changed;
    bool is_pinched = false;
    for (const Index side : {sides.a, sides.b}) {
      const BlowBody body = work.blow_on(side);
      blow.time = min(body.time, blow.time);
      is_due |= body.has_changed;
      is_pinched = is_pinched || body.yield < 1;
      if (blow.heaviest < 0 || !work.is_dynamic(side)) continue;
      blow.heaviest =
          max(max(body.heaviest, 1 / (work.world.bodies.inverse_mass[side].w * work.split_of(side))), blow.heaviest);
    }
    blow.has_changed = 0;
    if (is_due == 0 || (blow.passes_left == 0 && !is_pinched)) return;
    if (!is_pinched) --blow.passes_left;
    relax(blow, is_pinched ? 0 : most_momentum);
  }

 private:
  SCREE_APART void relax(BlowRow& blow, float momentum) const {
    const OneRow<kTile> row(work.solver, blow.row);
    Local<float> velocity = row.patch.relative(work.velocity_of(row.sides.a), work.velocity_of(row.sides.b));
    if (work.solver.has_effects()) velocity = work.solver.template effects<float>(blow.row).with_belt(velocity);
    const Response<float> response = response_of(row);
    const float friction = row.fields.get(RowFields::kFriction);

    NormalPoint<float> points[kMaxPoints] = {idle_point(), idle_point(), idle_point(), idle_point()};
    float masses[kMaxPoints] = {};
    Wide3<float> impulses[kMaxPoints] = {};
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      if (j >= row.at.points()) continue;
      const Offset<float> offset = row.offset(j);
      impulses[j] = blow.applied[j];
      points[j] = {offset, offset.normal_response(response), blow.biases[j], impulses[j].x - blow.least[j]};
      masses[j] = offset.tangent_mass(response);
    }
    row.at.points() == 1 ? sweep<1>(blow, response, friction, points, masses, impulses, velocity)
                         : sweep<kMaxPoints>(blow, response, friction, points, masses, impulses, velocity);

    float most = 0;
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      if (j >= row.at.points()) continue;
      for (const Wide3<float>& change : {impulses[j] - blow.applied[j], blow.applied[j] - blow.solved[j]})
        most = max(max(abs(change.x) * points[j].response, max(abs(change.y), abs(change.z)) / masses[j]), most);
    }
    blow.has_changed = most > blow.tolerance ? 1 : 0;
    if (blow.has_changed == 0) return;
    work.world.counters.atomic_max(kUnsettled, 1);
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      const Wide3<float> carried = impulses[j] + (impulses[j] - blow.solved[j]) * momentum;
      blow.solved[j] = impulses[j];
      blow.applied[j] = within_cone<float>({max(carried.x, blow.least[j]), carried.y, carried.z}, friction);
    }
    work.hand_out(blow, row);
  }

  template <Index kPoints>
  static SCREE_INLINE void sweep(const BlowRow& blow, const Response<float>& response, float friction,
                                 NormalPoint<float>* points, const float* masses, Wide3<float>* impulses,
                                 Local<float> velocity) {
    for (Index done = 0; done < (kPoints == 1 ? 1 : 2); ++done) {
      velocity.slide =
          velocity.slide + response.slide_from(relax_normals<kPoints>(points, response.lift, 0.0F, velocity.lift));
      SCREE_UNROLL
      for (Index j = 0; j < kPoints; ++j) impulses[j].x = points[j].impulse + blow.least[j];
      velocity.lift = velocity.lift + response.lift_from(relax_friction<kPoints>(
                                          points, masses, impulses, response.slide, friction, velocity.slide));
    }
  }

  // Unlike the passes', it knows of locks along axes.
  [[nodiscard]] SCREE_INLINE Response<float> response_of(const OneRow<kTile>& row) const {
    constexpr float kLockedShare = 1e-6F;
    InverseMass<float> masses[2] = {};
    Wide3<float> linear{0, 0, 0};
    SCREE_UNROLL
    for (Index side = 0; side < 2; ++side) {
      const Index body = row.body(side);
      if (!work.is_dynamic(body) || work.offered(body) != nullptr) continue;
      const float split = work.split_of(body) * work.blow_on(body).yield;
      const auto mobility = work.mobility_of(body);
      const bool is_locked = work.world.bodies.traits[body].has(7 * kLockedAlong);
      masses[side] = {is_locked ? kLockedShare * work.world.bodies.inverse_mass[body].w : 0.0F,
                      mobility.angular * split};
      linear = linear + mobility.linear * split;
    }
    const Patch<float> patch{row.patch.basis, row.patch.arm_a + work.arm_of(row.sides.a),
                             row.patch.arm_b + work.arm_of(row.sides.b)};
    Response<float> response = patch.response(masses[0], masses[1]);
    const Basis<float>& basis = row.patch.basis;
    response.lift.diagonal.x += dot(basis.normal * basis.normal, linear);
    response.slide.diagonal.x += dot(basis.first * basis.first, linear);
    response.slide.diagonal.y += dot(basis.second * basis.second, linear);
    response.slide.off.z += dot(basis.first * basis.second, linear);
    response.coupling[0].x += dot(basis.normal * basis.first, linear);
    response.coupling[1].x += dot(basis.normal * basis.second, linear);
    for (Index side = 0; side < 2; ++side) {
      if (work.offered(row.body(side)) != nullptr) response = with_link(work, response, row, side);
    }
    return response;
  }

  // It takes copies, or a GPU would keep the caller's in memory for every row.
  static SCREE_OUT_OF_LINE Response<float> with_link(const Blows<kTile>& work, Response<float> response,
                                                     OneRow<kTile> row, Index side) {
    const Index body = row.body(side);
    const Basis<float>& basis = row.patch.basis;
    const Wide3<float> arm = side == 0 ? row.patch.arm_a : row.patch.arm_b;
    const float scale = work.world.bodies.inverse_mass[body].w * work.split_of(body);
    const auto answer = [&](const Wide3<float>& force, const Wide3<float>& moment) {
      const Spatial<float> moved =
          symmetric_product(work.offered(body)->answer, Spatial<float>{force, moment}.from(arm) * scale);
      return Patch<float>{basis, {}, arm}.relative({}, {moved.linear, 0, moved.angular, 0});
    };
    const auto of_columns = [](const Wide3<float>& x, const Wide3<float>& y, const Wide3<float>& z) {
      return Symmetric3<float>{{x.x, y.y, z.z}, {y.z, x.z, x.y}};
    };
    const Local<float> sliding[3] = {answer(basis.first, {}), answer(basis.second, {}), answer({}, basis.normal)};
    response.lift = response.lift + of_columns(answer(basis.normal, {}).lift, answer({}, basis.first).lift,
                                               answer({}, basis.second).lift);
    response.slide = response.slide + of_columns(sliding[0].slide, sliding[1].slide, sliding[2].slide);
    for (Index k = 0; k < 3; ++k) response.coupling[k] = response.coupling[k] + sliding[k].lift;
    return response;
  }
};

// Over the listed bodies. The sums are of whole numbers, for the lists are in no fixed order.
template <Index kTile>
struct SumBlows {
  const Blows<kTile>& work;
  bool pinches;

  SCREE_APART void operator()(Index place) const {
    constexpr float kUnits = 0x1p30F;  // in a metre or a radian a second
    constexpr float kFastest = 1e7F;
    const Index body = work.listed_bodies[place];
    const BlowBody before = work.blown[place];
    if (!any_changed(body) && !(before.yield < 1 && (before.has_changed != 0 || !pinches))) {
      work.blown.writable(place, 1)->has_changed = 0;
      return;
    }
    std::uint64_t sums[6] = {};
    BlowBody sum;
    for (Index at = work.lists[work.list(body, kListed)]; at != kNoIndex;) {
      const BlowRow& blow = *work.blows.readable(at / 2, 1);
      const Twist change = blow.changes[at % 2];
      SCREE_UNROLL
      for (int k = 0; k < 6; ++k) {
        const float part = k < 3 ? change.linear.xyz()[k] : change.angular.xyz()[k - 3];
        sums[k] += static_cast<std::uint64_t>(static_cast<std::int64_t>(clamp(part, -kFastest, kFastest) * kUnits));
      }
      sum.time = min(blow.time, sum.time);
      sum.has_changed |= blow.has_changed;
      sum.restitution = max(max(blow.restitution, blow.serves), sum.restitution);
      sum.tolerance = max(blow.tolerance, sum.tolerance);
      sum.heaviest = max(blow.heaviest, sum.heaviest);
      at = blow.next[at % 2];
    }
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) {
      sum.linear[k] = static_cast<float>(static_cast<std::int64_t>(sums[k])) * (1 / kUnits);
      sum.angular[k] = static_cast<float>(static_cast<std::int64_t>(sums[3 + k])) * (1 / kUnits);
    }
    if (before.yield < 1 && !pinches) sum.has_changed = 1;
    if (pinches) pinch(place, before, sum);
    if (!pinches && work.kind == Blow::kImpact) let_go(place, before, sum);
    work.blown.set(place, sum);
  }

 private:
  // One that is astray goes on from what it has reached, as if it had been heavier till then.
  SCREE_INLINE void let_go(Index place, const BlowBody& before, BlowBody& sum) const {
    if (before.is_astray == 0) return;
    if (before.yield < 1) work.pinches.set(place, work.pinches[place] + Twist{pack(-sum.linear), pack(-sum.angular)});
    sum.linear += work.pinches[place].linear.xyz();
    sum.angular += work.pinches[place].angular.xyz();
    sum.is_astray = 1;
  }

  SCREE_INLINE void pinch(Index place, const BlowBody& before, BlowBody& sum) const {
    const Index body = work.listed_bodies[place];
    const float ratio = sum.heaviest * work.world.bodies.inverse_mass[body].w;
    if (!(ratio > kFarLighter) || work.lists[work.list(body, kListedCount)] < 2 || work.is_piece(body) ||
        work.world.links.has(body))
      return;
    const Twist last = before.yield < 1 ? work.pinches[place] : Twist{pack(before.linear), pack(before.angular)};
    sum.yield = 1 / ratio;
    const Vec3 linear = (sum.linear - last.linear.xyz()) * sum.yield;
    const Vec3 angular = (sum.angular - last.angular.xyz()) * sum.yield;
    work.pinches.set(place, last + Twist{pack(linear), pack(angular)});
    sum.linear = last.linear.xyz() + linear * (2 - sum.yield);
    sum.angular = last.angular.xyz() + angular * (2 - sum.yield);
    // What it has left to go is `ratio` times this, and must have little energy beside the heavy body's.
    const float step = length(linear) + length(angular) * work.world.shape_of(body).width;
    const bool is_impact = work.kind == Blow::kImpact;
    const float tolerance = is_impact ? sum.tolerance / sqrt(ratio) : sum.tolerance;
    const float fall = length(work.params().gravity) * work.params().substep;
    sum.is_astray = step > (is_impact ? 10 * tolerance : tolerance + 4 * fall / ratio) ? 1 : 0;
    if (step > tolerance) sum.has_changed = 1;
    work.world.counters.atomic_max(kStillMoving, sum.has_changed);
  }

  [[nodiscard]] SCREE_INLINE bool any_changed(Index body) const {
    for (Index at = work.lists[work.list(body, kListed)]; at != kNoIndex;
         at = work.blows.readable(at / 2, 1)->next[at % 2]) {
      if (work.blows.readable(at / 2, 1)->has_changed != 0) return true;
    }
    return false;
  }
};

// widen(pass) may list more rows. `most_momentum` is the limit of Nesterov's.
template <Index kTile, class Team, class Widen>
SCREE_DEVICE void converge(Team& team, const Blows<kTile>& work, Index passes, float most_momentum, bool pinches,
                           Widen widen) {
  for (Index pass = 0; pass < passes; ++pass) {
    team.once(PublishLists<kTile>{work});
    const auto done = static_cast<float>(pass);
    team.for_each(work.rows(), RelaxBlows<kTile>{work, min(done / (done + 3), most_momentum)});
    if (team.read([&] { return work.while_running(kUnsettled); }) == 0) return;
    team.for_each(work.bodies(), SumBlows<kTile>{work, pinches});
    widen(pass);
  }
}

}  // namespace scree::kernels

#pragma once

#include "kernels/solver/contact_passes.h"
#include "kernels/sparse/sparse_solver.h"

// Jacobi passes over a few rows, until they agree. Masses are split among those rows alone. A row that is within its
// tolerance stays just as it is, so the passes that other rows still need change nothing.
//
// A light body between a heavy one and the ground would pass their impulses on only slowly. So it is *pinched*: it is
// shown as heavy, and gets to its true velocity by degrees, as in the primal-dual method of Chambolle and Pock (2011).
namespace scree::kernels {

inline constexpr float kFarLighter = 4;      // the ratio of masses from which a body may be pinched
inline constexpr float kOutOfReach = 1e15F;  // m or m/s: a gap or a bias at which a point never pushes

// An impact works on the velocities as a substep begins. A burden works on those that the passes leave.
enum class Blow : std::uint8_t { kImpact, kBurden };

template <Index kTile>
struct Blows : SparseWork<kTile> {
  using SparseWork<kTile>::world;
  using SparseWork<kTile>::solver;

  Blow kind;
  Index substeps;  // that are done

  [[nodiscard]] SCREE_INLINE const StepParams& params() const { return *world.params.readable(0, 1); }
  static SCREE_INLINE std::size_t list(Index body, BodyList which) { return std::size_t{body} * kBodyLists + which; }

  [[nodiscard]] SCREE_INLINE bool is_integrated(Index body) const {
    return this->phases.size() > 0 && world.bodies.traits[body].has(kParticle);
  }

  // Null unless it is a link that its mechanism has offered.
  [[nodiscard]] SCREE_INLINE const StruckLink* offered(Index body) const {
    if (kind != Blow::kImpact || this->struck.size() == 0 || !world.links.has(body)) return nullptr;
    const StruckLink* link = this->struck.readable(world.links.member_of_body[body], 1);
    return link->part == StruckLink::kOffered ? link : nullptr;
  }

  // Whether a piece is struck as one with its cluster, whose root then stands for it.
  [[nodiscard]] SCREE_INLINE bool is_whole(Index body) const {
    if (!this->is_piece(body)) return false;
    const auto noted = [&](Note note) { return this->clusters.noted(world.ties.cluster[body], note); };
    return noted(Note::kStruck) + noted(Note::kFrail) + noted(Note::kLocked) == 0;
  }
  [[nodiscard]] SCREE_INLINE Index struck_as(Index body) const {
    return is_whole(body) ? this->body_of_proxy[world.ties.cluster[body]] : body;
  }
  [[nodiscard]] SCREE_INLINE const Piece& piece_of(Index body) const {
    return this->clusters.piece(this->clusters.proxy_of_body[body]);
  }
  [[nodiscard]] SCREE_INLINE Wide3<float> arm_of(Index body) const {
    return is_whole(body) ? piece_of(body).arm : Wide3<float>{};
  }

  [[nodiscard]] SCREE_INLINE float split_of(Index body) const {
    return static_cast<float>(this->lists[list(struck_as(body), kListedCount)]);
  }
  [[nodiscard]] SCREE_INLINE bool is_listed(Index row) const { return this->place_of_row.atomic_load(row) != kNoIndex; }

  // One that is being listed just now reads the same either way.
  [[nodiscard]] SCREE_INLINE BlowBody blow_on(Index body) const {
    const Index place = this->lists.atomic_load(list(struck_as(body), kPlace));
    return place == kNoIndex ? BlowBody{} : this->blown[place];
  }

  // With what this solve has added so far.
  [[nodiscard]] SCREE_INLINE WideTwist<float> velocity_of(Index body) const {
    WideTwist<float> velocity = widen(solver.motion[body]);
    if (!this->is_dynamic(body)) return velocity;
    if (const StruckLink* link = offered(body)) {
      const BlowBody added = blow_on(body);
      const Spatial<float> change = symmetric_product(
          link->answer,
          {widen(link->impulse.linear.xyz() + added.linear), widen(link->impulse.angular.xyz() + added.angular)});
      velocity = widen(link->velocity);
      return {velocity.linear + change.linear, 0, velocity.angular + change.angular, 0};
    }
    if (kind == Blow::kImpact && !is_integrated(body)) {
      const TiledRow<float, kTile> fields = solver.template body<float>(body);
      const Vec3 fall = params().gravity * world.bodies.traits[body].free_axes() * params().substep;
      const Twist late = world.links.has(body) ? this->owed[world.links.member_of_body[body]] : Twist{};
      velocity.linear = fields.get3(BodyFields::kFreeLinear) + widen(late.linear.xyz() - fall);
      velocity.angular = fields.get3(BodyFields::kFreeAngular) + widen(late.angular.xyz());
    }
    const BlowBody change = blow_on(body);
    return {velocity.linear + widen(change.linear) + cross(widen(change.angular), arm_of(body)), 0,
            velocity.angular + widen(change.angular), 0};
  }

  // visit(row) for all that it has.
  template <class Visit>
  SCREE_INLINE void each_incident(Index body, Visit visit) const {
    for (Index at = this->lists[list(body, kIncident)]; at != kNoIndex; at = this->next_incident[at]) visit(at / 2);
  }

  // Unless it is in the solve already.
  SCREE_INLINE void enlist(BlowRow blow) const {
    if (this->place_of_row.atomic_min(blow.row, kNoIndex - 1) != kNoIndex) return;
    const Index place = world.counters.atomic_add(kWantedRows, 1);
    if (place >= this->blows.size()) return;
    this->place_of_row.atomic_min(blow.row, place);
    const Sides sides = solver.rows.sides[blow.row];
    for (Index side = 0; side < 2; ++side) {
      const Index body = struck_as(side == 0 ? sides.a : sides.b);
      if (!this->is_dynamic(body)) continue;
      blow.next[side] = this->lists.atomic_exchange(list(body, kListed), 2 * place + side);
      if (this->lists.atomic_add(list(body, kListedCount), 1) != 0) continue;
      const Index own = world.counters.atomic_add(kWantedBodies, 1);
      this->listed_bodies.set(own, body);
      this->lists.atomic_min(list(body, kPlace), own);
    }
    this->blows.set(place, blow);
  }

  // Returns its change.
  [[nodiscard]] SCREE_INLINE BlowBody release(Index body) const {
    const Index place = this->lists[list(body, kPlace)];
    const BlowBody change = this->blown[place];
    this->blown.set(place, {});
    this->lists.set(list(body, kPlace), Index{kNoIndex});
    this->lists.set(list(body, kListed), Index{kNoIndex});
    this->lists.set(list(body, kListedCount), 0);
    return change;
  }

  struct Mobility {
    Wide3<float> linear;
    Symmetric3<float> angular;
  };

  [[nodiscard]] SCREE_INLINE Mobility mobility_of(Index body) const {
    if (!this->is_dynamic(body)) return {};
    if (offered(body) != nullptr) {
      const float inverse = world.bodies.inverse_mass[body].w;
      return {widen(Vec3(inverse)), uniform(inverse)};
    }
    if (is_whole(body)) {
      constexpr float kAnchoredShare = 1e-6F;
      const Piece& piece = piece_of(body);
      const float share = this->clusters.noted(piece.root, Note::kAnchored) != 0 ? kAnchoredShare : 1;
      return {widen(Vec3(piece.inverse_mass * share)), piece.inverse_inertia * share};
    }
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const float scale = 1 / this->heft_of(body);
    return {fields.get3(BodyFields::kInverseMass) * scale, fields.get6(BodyFields::kInverseInertia) * scale};
  }

  [[nodiscard]] SCREE_INLINE Local<float> impulse_of(const BlowRow& blow, const OneRow<kTile>& row) const {
    const Local<float> own = total_impulse<float>(
        row.at.points(), [&](Index j) { return row.offset(j); }, [&](Index j) { return blow.applied[j]; });
    return {own.lift + blow.settled.lift, own.slide + blow.settled.slide};
  }

  // On one side, about its own centre.
  [[nodiscard]] SCREE_INLINE Spatial<float> impulse_on(const BlowRow& blow, const OneRow<kTile>& row,
                                                       Index side) const {
    const Local<float> impulse = impulse_of(blow, row);
    const Spatial<float> on_b{row.patch.basis.to_world(impulse.linear()), row.patch.basis.to_world(impulse.angular())};
    return side == 0 ? on_b.from(row.patch.arm_a) * -1.0F : on_b.from(row.patch.arm_b);
  }

  SCREE_INLINE void hand_out(BlowRow& blow, const OneRow<kTile>& row) const {
    for (Index side = 0; side < 2; ++side) {
      const Mobility mobility = mobility_of(row.body(side));
      const Spatial<float> impulse = impulse_on(blow, row, side).from(arm_of(row.body(side)));
      blow.changes[side] = {pack(narrow(impulse.linear * mobility.linear)),
                            pack(narrow(mobility.angular * impulse.angular))};
    }
  }

  [[nodiscard]] SCREE_INLINE Count count(Counter counter, std::size_t most) const {
    return {world.counters.data() + counter, static_cast<Index>(most)};
  }
  [[nodiscard]] SCREE_INLINE Count rows() const { return count(kListedRows, this->blows.size()); }
  [[nodiscard]] SCREE_INLINE Count bodies() const { return count(kListedBodies, this->listed_bodies.size()); }
};

// The kernels of a loop refer to its arguments, which a GPU could not copy for each.
template <Index kTile>
struct PublishLists {
  const Blows<kTile>& work;

  SCREE_HD void operator()() const {
    const Counters& counters = work.world.counters;
    require(counters, kBlowRows, max(counters[kWantedRows], counters[kBlowRows]), work.blows.size());
    const bool runs = counters[kHalt] == kRunning;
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
      if (work.offered(row.body(side)) != nullptr) add_link(response, row, side);
    }
    return response;
  }

  SCREE_OUT_OF_LINE void add_link(Response<float>& response, const OneRow<kTile>& row, Index side) const {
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
    work.blown.set(place, sum);
  }

 private:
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
    if (length(linear) + length(angular) * work.world.shape_of(body).width > sum.tolerance) sum.has_changed = 1;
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
SCREE_DEVICE void converge(const Team& team, const Blows<kTile>& work, Index passes, float most_momentum, bool pinches,
                           Widen widen) {
  for (Index pass = 0; pass < passes; ++pass) {
    team.once(PublishLists<kTile>{work});
    const auto done = static_cast<float>(pass);
    team.for_each(work.rows(), RelaxBlows<kTile>{work, min(done / (done + 3), most_momentum)});
    const bool changed = team.read(work.world.counters.data() + kUnsettled) != 0;
    if (!changed || team.read(work.world.counters.data() + kHalt) != kRunning) return;
    team.for_each(work.bodies(), SumBlows<kTile>{work, pinches});
    widen(pass);
  }
}

// These three come once a step.
struct ClearBends {
  Span<Vec3> bends;

  SCREE_HD void operator()(Index body) const { bends.set(body, Vec3(0)); }
};

template <Index kTile>
struct ClearBlownBodies : SparseWork<kTile> {
  SCREE_HD void operator()(Index body) const {
    const WorldView& own = this->world;
    for (Index which = 0; which < kBodyLists; ++which)
      this->lists.set(std::size_t{body} * kBodyLists + which, which < kListedCount ? Index{kNoIndex} : 0);
    if (body < this->blown.size()) this->blown.set(body, {});
    if (this->owed.size() > 0 && own.links.has(body)) this->owed.set(own.links.member_of_body[body], {});
  }
};

template <Index kTile>
struct ListIncidents : SparseWork<kTile> {
  SCREE_HD void operator()(Index row) const {
    this->place_of_row.set(row, Index{kNoIndex});
    if (this->is_padding(row)) return;
    const Sides sides = this->solver.rows.sides[row];
    for (Index side = 0; side < 2; ++side) {
      const Index body = side == 0 ? sides.a : sides.b;
      if (!this->is_dynamic(body)) continue;
      this->next_incident.set(2 * std::size_t{row} + side,
                              this->lists.atomic_exchange(std::size_t{body} * kBodyLists + kIncident, 2 * row + side));
    }
  }
};

}  // namespace scree::kernels

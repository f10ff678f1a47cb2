#pragma once

#include "kernels/systems/contacts/contact_passes.h"
#include "kernels/systems/contacts/sparse/sparse_solver.h"

// The lists of a solve on a few rows, and what it sees of their bodies.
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
    const auto noted = [&](Note note) { return this->clusters.noted(world.exclusions.cluster[body], note); };
    return noted(Note::kStruck) + noted(Note::kFrail) + noted(Note::kLocked) == 0;
  }
  [[nodiscard]] SCREE_INLINE Index struck_as(Index body) const {
    return is_whole(body) ? this->body_of_solver_body[world.exclusions.cluster[body]] : body;
  }
  [[nodiscard]] SCREE_INLINE const Piece& piece_of(Index body) const {
    return this->clusters.piece(this->clusters.solver_body_of_body[body]);
  }
  [[nodiscard]] SCREE_INLINE Wide3<float> arm_of(Index body) const {
    return is_whole(body) ? piece_of(body).arm : Wide3<float>{};
  }

  [[nodiscard]] SCREE_INLINE float split_of(Index body) const {
    return static_cast<float>(this->lists[list(struck_as(body), kListedCount)]);
  }
  [[nodiscard]] SCREE_INLINE bool is_listed(Index row) const { return this->place_of_row.peek(row) != kNoIndex; }

  // One that is being listed just now reads the same either way.
  [[nodiscard]] SCREE_INLINE BlowBody blow_on(Index body) const {
    const Index place = this->lists.peek(list(struck_as(body), kPlace));
    return place == kNoIndex ? BlowBody{} : this->blown[place];
  }

  [[nodiscard]] SCREE_INLINE bool is_astray(Sides sides) const {
    return blow_on(sides.a).is_astray + blow_on(sides.b).is_astray > 0;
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

  [[nodiscard]] SCREE_INLINE Index while_running(Counter counter) const {
    const Index value = world.counters.data()[counter];
    return world.counters.data()[kStatus] == kRunning ? value : 0;
  }
  [[nodiscard]] SCREE_INLINE Count count(Counter counter, std::size_t most) const {
    return {world.counters.data() + counter, static_cast<Index>(most)};
  }
  [[nodiscard]] SCREE_INLINE Count rows() const { return count(kListedRows, this->blows.size()); }
  [[nodiscard]] SCREE_INLINE Count bodies() const { return count(kListedBodies, this->listed_bodies.size()); }
};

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

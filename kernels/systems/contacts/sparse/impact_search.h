#pragma once

#include "kernels/systems/contacts/sparse/blows.h"

// Which rows take part in a round of impacts, and with how much care.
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
    if (this->is_listed(index)) return;
    const OneRow<kTile> row(solver, index);
    if (role <= Role::kEcho && !(row.fields.get(RowFields::kRestitution) > 0)) return;
    if (this->is_of_link(row.sides) && !(joins_in(row.sides.a) && joins_in(row.sides.b))) return;
    const Closing closing = closing_of(index, row, role == Role::kSupport);
    if (!(closing.speed > 0) || is_spent(row.sides.a) || is_spent(row.sides.b)) return;

    const float width = smaller_width(world.shape_of(row.sides.a), world.shape_of(row.sides.b));
    BlowRow blow{};
    blow.row = index;
    if (!(role == Role::kSupport ? take_as_support(blow, row, closing, width)
                                 : take_as_impact(blow, row, closing, width, role)))
      return;
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      // A point that is leaving would rebound inwards, and be stopped dead. So it waits for the next round.
      const bool leaves = blow.heaviest >= 0 && blow.restitution * closing.parting[j] > kLeaving * closing.speed;
      const bool takes_part = (closing.gaps[j] <= closing.least_gap + kTouching * width && !leaves) ||
                              (closing.closes[j] && role != Role::kSupport);
      blow.biases[j] = takes_part ? closing.bias : kOutOfReach;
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
  static constexpr float kTouching = 1e-3F;  // widths
  static constexpr float kLeaving = 0.02F;   // of the impact's speed

  // A row's points in the coming substep.
  struct Closing {
    float gaps[kMaxPoints] = {kHuge, kHuge, kHuge, kHuge};
    float parting[kMaxPoints] = {};  // m/s
    bool closes[kMaxPoints] = {};
    // These three are of those that close.
    float least_gap = kHuge;
    float time = kHuge;
    float speed = 0;
    float gain = 0;  // m/s², by gravity
    float bias = 0;  // m/s: from the stored velocities to those of that time
  };

  // To a support, only what the blow does counts, and not gravity.
  [[nodiscard]] SCREE_INLINE Closing closing_of(Index index, const OneRow<kTile>& row, bool as_support) const {
    Local<float> relative = row.patch.relative(this->velocity_of(row.sides.a), this->velocity_of(row.sides.b));
    if (solver.has_effects()) relative = solver.template effects<float>(index).with_belt(relative);
    const Wide3<float> velocity = relative.lift;
    const Wide3<float> drift = row.lift_of(solver.drift);
    const float h = params().substep;
    const float falls_a = fall_of(row.sides.a, row);
    const float falls_b = fall_of(row.sides.b, row);
    const float gain = as_support ? 0 : falls_a - falls_b;
    const float ahead = as_support ? 0 : (falls_a * lag_of(row.sides.a) - falls_b * lag_of(row.sides.b)) * h;
    Closing closing;
    closing.gain = falls_a - falls_b;
    SCREE_UNROLL
    for (Index j = 0; j < kMaxPoints; ++j) {
      if (j >= row.at.points()) continue;
      const float now = -row.offset(j).normal_part(velocity) + ahead;
      const float start =
          forgiven(row.fields.get(row.at.separation(j)), row.fields.get(RowFields::kInitialPenetration));
      const float gap = closing.gaps[j] = max(start + row.offset(j).normal_part(drift), 0.0F);
      const float mean = now + 0.5F * gain * h;
      closing.parting[j] = -mean;
      closing.closes[j] = mean * h > gap;
      if (!closing.closes[j]) continue;
      const float time = min(gap / max(now + 0.5F * gain * (gap / mean), kTiny), h);
      closing.time = min(time, closing.time);
      closing.speed = max(now + gain * time, closing.speed);
      closing.least_gap = min(gap, closing.least_gap);
    }
    closing.bias = -(ahead + gain * closing.time);
    return closing;
  }

  // A solid's patches may form a wedge, which takes many.
  [[nodiscard]] SCREE_INLINE Index passes_for(Sides sides, Index company, bool is_rough) const {
    return company > kFewContacts ? Index{kMostMuffledPasses}
                                  : (is_rough && !this->has_solid(sides) ? Index{kMostRoughPasses} : Index{kNoIndex});
  }

  // These two fill the blow in, unless they return false.
  SCREE_INLINE bool take_as_impact(BlowRow& blow, const OneRow<kTile>& row, const Closing& closing, float width,
                                   Role role) const {
    constexpr float kPrecision = 3e-4F;
    constexpr float kRoughPrecision = 1e-2F;
    const float speed = closing.speed;
    const float restitution = row.fields.get(RowFields::kRestitution);
    const bool arrives = role == Role::kArrival;
    if (arrives && !(speed * speed > least_blow_squared(params(), width))) return false;
    if (!(speed > least_speed(row, closing.gain, kTouching * width))) return false;
    const Index company = company_of(row, width);
    const bool is_dull = company > 2;
    const float fall = length(params().gravity) * params().dt;
    if (company > kFewContacts && (role == Role::kEcho || !(speed > 2 * fall))) return false;
    if (is_dull && role == Role::kEcho && !(speed > (1 - restitution) * fall)) return false;
    blow.restitution =
        !arrives && solver.has_effects() ? Cohesion::of(world, row.sides).restitution(restitution, speed) : restitution;
    blow.passes_left = passes_for(row.sides, company, is_dull || arrives);
    blow.heaviest = is_dull && !arrives ? -1 : 0;
    blow.time = closing.time;
    const float slack = company > 1 ? 0.5F * kRoughPrecision * (kLively - restitution) : 0;
    blow.tolerance = (is_dull || arrives ? kRoughPrecision : kPrecision + slack) * speed;
    return true;
  }

  SCREE_INLINE bool take_as_support(BlowRow& blow, const OneRow<kTile>& row, const Closing& closing,
                                    float width) const {
    const BlowBody a = blow_on(row.sides.a);
    const BlowBody b = blow_on(row.sides.b);
    const float served = max(a.restitution, b.restitution);
    blow.tolerance = max(a.tolerance, b.tolerance);
    if (closing.least_gap > kTouching * width || !(closing.speed > 5 * blow.tolerance * min(a.yield, b.yield)))
      return false;
    if (served == 0 && (world.links.has(row.sides.a) || world.links.has(row.sides.b))) return false;
    // Bounce by bounce, a stack of planks would take all the energy of a heavy ball.
    const bool stands_firm = row.load() > 0 && (is_outweighed(row.sides.a) || is_outweighed(row.sides.b));
    if (row.fields.get(RowFields::kRestitution) > 0 && !stands_firm &&
        closing.speed > least_speed(row, closing.gain, kTouching * width))
      return false;
    const Index company = company_of(row, width);
    const bool is_rough = company > 2 || served == 0;
    blow.passes_left = passes_for(row.sides, company, is_rough);
    blow.serves = !is_rough && lay_still(row.sides.a) && lay_still(row.sides.b) ? served : 0;
    blow.time = kHuge;
    return true;
  }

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

  [[nodiscard]] SCREE_INLINE bool is_outweighed(Index body) const {
    return blow_on(body).heaviest * world.bodies.inverse_mass[body].w > kFarLighter;
  }

  // The contacts of its busier body. Where that strikes the ground, its others with the ground do not count. Of what
  // lay still, such as a stack of boards, only the near ones do.
  [[nodiscard]] SCREE_INLINE Index company_of(const OneRow<kTile>& struck_row, float width) const {
    constexpr float kNear = 0.25F;  // widths
    if (struck_row.fields.get(RowFields::kRestitution) >= kLively) return 0;
    const Sides sides = struck_row.sides;
    const bool is_on_ground = !this->is_dynamic(sides.a) || !this->is_dynamic(sides.b);
    Index most = 0;
    for (const Index body : {sides.a, sides.b}) {
      Index contacts = this->is_piece(body) || !this->is_dynamic(body) ? 0 : this->contacts_of(body);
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
      most = max(min(contacts, this->contacts_of(body)), most);
    }
    return most;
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
struct ListArrivals : SparseView<kTile> {
  using SparseView<kTile>::world;

  Span<Index> arrivals;

  SCREE_HD void operator()(Index index) const {
    const Sides sides = this->solver.rows.sides[index];
    if (!(strikes(sides.a, sides.b) || strikes(sides.b, sides.a)) || !this->is_solved(index)) return;
    const OneRow<kTile> row(this->solver, index);
    if (row.fields.get(RowFields::kRestitution) > 0 || row.fields.get(RowFields::kInitialPenetration) > 0) return;
    const StepParams& params = *world.params.readable(0, 1);
    const Wide3<float> lift = row.lift_of(world.bodies.velocity);
    const float least = least_blow_squared(params, smaller_width(world.shape_of(sides.a), world.shape_of(sides.b)));
    for (Index j = 0; j < row.at.points(); ++j) {
      const float speed = -row.offset(j).normal_part(lift);
      // A hurried pair's patches are yet to come.
      const bool may_come =
          (world.notes[sides.a] & kHurried) + (world.notes[sides.b] & kHurried) != 0 && this->has_solid(sides);
      if (!may_come && !(speed > 0 && 2 * speed * speed > least &&
                         speed * params.dt + 2 * params.fall > row.fields.get(row.at.separation(j))))
        continue;
      const Index place = world.counters.atomic_add(kArrivals, 1);
      if (place < arrivals.size()) arrivals.set(place, index);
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
  static constexpr Weight kWeight = Weight::kMiddling;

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
    if ((is_late && !is_still) || work.contacts_of(body) > (blow.restitution > 0 && is_still ? 2 : 1) * kFewContacts)
      return;
    work.each_incident(body, [&](Index row) { work.examine(row, Role::kSupport); });
  }
};

}  // namespace scree::kernels

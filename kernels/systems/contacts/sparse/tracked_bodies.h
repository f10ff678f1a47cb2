#pragma once

#include "kernels/collide/collisions.h"
#include "kernels/core/state/body_rotor.h"
#include "kernels/core/state/inertia.h"
#include "kernels/systems/contacts/sparse/sparse_solver.h"

// A row's arms and normal, and a body's inertia, are those of the start of the step. A body for which that would show
// is *tracked*: both are brought up to date before each substep.
namespace scree::kernels {

// Over joints. Their members will not do, as a body that has lost its joint stays one for a while.
struct NoteJointed {
  Joints joints;
  Span<Index> notes;

  SCREE_HD void operator()(Index joint) const {
    const JointEnds* ends = joints.ends.readable(joint, 1);
    note(joints.body_of_member[ends->member_a]);
    note(joints.body_of_member[ends->member_b]);
  }

 private:
  SCREE_INLINE void note(Index body) const {
    if (body != kNoIndex) notes.atomic_max(body, notes.atomic_load(body) | kJointed);
  }
};

// Over rows. A load that pulls on a concave body swings it back into line, and a chain's link faster than a step can
// follow. So does one that pinches a plate between two balls or rollers.
template <Index kTile>
struct FindTaut : SparseWork<kTile> {
  SCREE_HD void operator()(Index index) const {
    constexpr float kShowingPhase = 0.3F;  // the square of the swing's, in a step
    if (this->solver.rows.bin_of(index) == kSphereBin) return;
    const WorldView& own = this->world;
    const OneRow<kTile> row(this->solver, index);
    const StepParams& params = *own.params.readable(0, 1);
    const float pull = row.load() * params.substep_rate * params.dt * params.dt;
    // A cup within another pulls on that one alone, and swings neither.
    const bool is_hooked =
        dot(row.patch.basis.normal, row.patch.arm_a) < 0 && dot(row.patch.basis.normal, row.patch.arm_b) > 0;
    if (!is_hooked && !this->is_padding(index) && own.shape_of(row.sides.a).kind == ShapeKind::kSolid &&
        own.shape_of(row.sides.b).kind == ShapeKind::kSolid)
      return;
    for (Index side = 0; pull > 0 && side < 2 && !this->is_padding(index); ++side) {
      const Index body = row.body(side);
      if (!this->is_dynamic(body)) continue;
      const float arm = dot(row.patch.basis.normal, side == 0 ? -row.patch.arm_a : row.patch.arm_b);
      const float lever = is_concave(own.shape_of(body).kind) ? arm : rocking_lever(row, side);
      if (pull * lever * largest(own.bodies.inverse_mass[body].xyz()) > kShowingPhase)
        own.notes.atomic_max(body, own.notes.atomic_load(body) | kTaut);
    }
  }

 private:
  // The radius on which a body can rock. It cannot if more than two rows share its load.
  [[nodiscard]] SCREE_INLINE float rocking_lever(const OneRow<kTile>& row, Index side) const {
    constexpr float kNearlyHalf = 0.48F;
    if (row.load() < kNearlyHalf * this->solver.motion.readable(row.body(side), 1)->linear.w ||
        this->world.shape_of(row.body(side)).kind == ShapeKind::kSphere)
      return 0;
    const Shape other = this->world.shape_of(row.body(1 - side));
    return other.kind == ShapeKind::kCylinder && row.at.points() <= 2 ? other.size.x : other.rounding;
  }
};

// Over rows.
template <Index kTile>
struct FindHurried : SparseWork<kTile> {
  Collisions found;
  Span<const Index> pair_of_row;

  SCREE_HD void operator()(Index index) const {
    const Index pair = pair_of_row[index];
    if (!this->is_solved(index) || !found.pieces[pair].is_patch() || found.drift[pair] < kHuge) return;
    const Sides sides = this->solver.rows.sides[index];
    for (const Index body : {sides.a, sides.b}) {
      if (this->is_dynamic(body)) this->world.notes.atomic_max(body, this->world.notes.atomic_load(body) | kHurried);
    }
  }
};

// Over rows.
template <Index kTile>
struct CountPatches : FindHurried<kTile> {
  SCREE_HD void operator()(Index index) const {
    if (this->is_padding(index)) return;
    const Pieces pieces = this->found.pieces[this->pair_of_row[index]];
    const Sides sides = this->solver.rows.sides[index];
    if (!pieces.is_patch() || pieces.patch() == kNewPatch || pieces.patch() == kKeptPatch || !this->has_solid(sides))
      return;
    for (const Index body : {sides.a, sides.b}) {
      if (this->is_dynamic(body)) this->world.notes.atomic_add(body, kFurtherPatch);
    }
  }
};

// Over bodies, after the warm start.
template <Index kTile>
struct FindTracked : SparseWork<kTile> {
  using SparseWork<kTile>::world;
  using SparseWork<kTile>::solver;

  SCREE_HD void operator()(Index body) const {
    const BodyTraits traits = world.bodies.traits[body];
    if (!traits.has(kMovingBody)) return;
    Index note = world.notes[body];
    if (traits.has(kDynamicBody)) {
      if (this->of_links.heads.size() > 0 && is_partner(this->of_links, body)) world.notes.set(body, note |= kPartner);
      if (solver.slots.contacts[body] == 0) return;
      if (arrives(body, traits)) {
        world.notes.set(body, note |= kArriving);
        world.counters.atomic_max(kArrivingRows, world.counters[kRows]);
      }
    }
    const Index of_held = (note & kHurried) != 0 ? Index{kTurntable} : 0;
    const Index found = traits.has(kDynamicBody) && !world.links.has(body)
                            ? ((note & (kJointed | kPartner)) == 0 ? need_of(body, traits, note) : of_held)
                            : (turns(body) ? kTurntable | kSteady : 0);
    if (found == 0) return;
    world.notes.set(body, note | found | kNewlyTracked);
    world.counters.atomic_max(kUntrackedRows, world.counters[kRows]);
  }

 private:
  [[nodiscard]] SCREE_INLINE bool turns(Index body) const {
    constexpr float kLeastTurn = 0.002F;  // rad in a step
    return length(world.bodies.velocity[body].angular.xyz()) * world.params.readable(0, 1)->dt > kLeastTurn;
  }

  [[nodiscard]] SCREE_INLINE bool is_loaded(Index body) const {
    return solver.motion.readable(body, 1)->linear.w > 1e6F * kTiny;
  }

  // Its load is roughly its weight.
  [[nodiscard]] SCREE_INLINE bool is_borne(Index body) const {
    const StepParams* params = world.params.readable(0, 1);
    const float gain = solver.motion.readable(body, 1)->linear.w * world.bodies.inverse_mass.readable(body, 1)->w;
    const float fall = length(params->gravity) * params->substep;
    return gain > 0.1F * fall && gain < 4 * fall;
  }

  [[nodiscard]] SCREE_INLINE bool arrives(Index body, BodyTraits traits) const {
    if (!this->is_in_the_open(body) && is_loaded(body)) return false;
    const Twist velocity = world.bodies.velocity[body];
    const Shape* unscaled = world.shapes.table.readable(traits.shape, 1);
    const float scale = world.bodies.position.readable(body, 1)->w;
    const float radius = unscaled->swing_radius() * scale;
    const float squared =
        length_squared(velocity.linear.xyz()) + length_squared(velocity.angular.xyz()) * radius * radius;
    return !world.links.has(body) &&
           4 * squared > least_blow_squared(*world.params.readable(0, 1), unscaled->width * scale);
  }

  // The notes that it calls for.
  [[nodiscard]] SCREE_INLINE Index need_of(Index body, BodyTraits traits, Index note) const {
    constexpr float kFar = 0.5F;          // widths in a step
    constexpr float kSteadyTurn = 0.01F;  // rad in a step
    if ((note & kTaut) != 0) return kTracked | kSteady;
    const Index contacts = this->contacts_of(body);
    const Shape* unscaled = world.shapes.table.readable(traits.shape, 1);
    const bool is_due =
        (note & kHurried) != 0 ||
        (world.counters[kRedos] != 0 && (world.retry_travel[body].xyz() != Vec3(0) || world.retry_travel[body].w > 0));
    if (unscaled->kind == ShapeKind::kSphere) return is_due ? Index{kTracked} : 0;
    const float dt = world.params.readable(0, 1)->dt;
    const Twist velocity = world.bodies.velocity[body];
    Vec3 spin = velocity.angular.xyz();
    if (unscaled->kind == ShapeKind::kCapsule || unscaled->kind == ShapeKind::kCylinder)
      spin = cross(spin, world.bodies.orientation[body].quat() * Vec3(0, 0, 1));
    const float turn = length(spin) * dt;
    // A top, a coin or a falling rod: one small error would come again in every step.
    if (contacts <= 2 && solver.slots.contacts[body] <= 2 * kFewContacts && turn > kSteadyTurn &&
        (is_borne(body) || traits.has(kFreshBody | kJustLanded)))
      return kTracked | kSteady;
    const bool is_compound = unscaled->kind == ShapeKind::kCompound;
    const float travel = is_compound ? length(velocity.linear.xyz()) * dt / world.bodies.position[body].w : 0.0F;
    return is_due || turn * unscaled->swing_radius() + travel > kFar * unscaled->width ? Index{kTracked} : 0;
  }
};

// In the coming substep.
struct RowMotion {
  Vec3 travel;  // of b against a
  float swing;
  bool is_on_turntable;

  [[nodiscard]] SCREE_INLINE float most() const { return length(travel) + swing; }
};

struct Poses {
  WideQuat<float> orientations[2];
  Vec3 shift;
  Vec3 offset;
};

template <Index kTile>
struct Tracking : SparseWork<kTile> {
  using SparseWork<kTile>::world;
  using SparseWork<kTile>::solver;

  [[nodiscard]] SCREE_INLINE bool is_tracked(Index body) const { return (world.notes[body] & kTracked) != 0; }
  [[nodiscard]] SCREE_INLINE bool wobbles(Index body) const {
    const BodyTraits traits = world.bodies.traits[body];
    return traits.has(kDynamicBody) && traits.has(kUneven);
  }

  [[nodiscard]] SCREE_INLINE WideQuat<float> orientation_of(Index body) const {
    const WideQuat<float> start = widen(world.bodies.orientation[body].quat());
    if (!world.bodies.traits[body].may_turn()) return start;
    const Rotor<float> rotor = solver.template rotor<float>(body);
    if (!wobbles(body)) return rotor.turn * start;
    return (rotor.frame * rotor.turn * widen(world.principal_axes(body)->quat()).inverse()).normalized();
  }

  // As the passes see it. A link's spin may not be its true one, which is as near as its inertia is.
  [[nodiscard]] SCREE_INLINE Twist velocity_of(Index body) const {
    if (!this->is_dynamic(body) || (this->phases.size() > 0 && world.bodies.traits[body].has(kParticle)))
      return solver.motion[body];
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    return {pack(narrow(fields.get3(BodyFields::kFreeLinear))), pack(narrow(fields.get3(BodyFields::kFreeAngular)))};
  }

  [[nodiscard]] SCREE_INLINE RowMotion motion_of(const TrackedRow& own, const Twist& a, const Twist& b) const {
    const float h = world.params.readable(0, 1)->substep;
    return {(b.linear.xyz() - a.linear.xyz() + deforming(own.row)) * h,
            (length(a.angular.xyz()) * own.swing_radii[0] + length(b.angular.xyz()) * own.swing_radii[1]) * h,
            (world.notes[solver.rows.sides[own.row].b] & kTurntable) != 0};
  }

  // m/s, of b's surface.
  [[nodiscard]] SCREE_INLINE Vec3 deforming(Index index) const {
    if (world.shapes.deformers.size() == 0 || world.shape_of(solver.rows.sides[index].b).surface_travel() == 0)
      return Vec3(0);
    return narrow(
        OneRow<kTile>(solver, index).patch.basis.to_world(solver.template effects<float>(index).belt().linear()));
  }

  // After some substeps. A mesh that deforms has moved as a whole, as its surface has at this row.
  [[nodiscard]] SCREE_INLINE Poses poses_of(Index index, Index done) const {
    const Sides sides = solver.rows.sides[index];
    const Vec3 shift = solver.drift[sides.b].linear.xyz() - solver.drift[sides.a].linear.xyz() +
                       deforming(index) * (static_cast<float>(done) * world.params.readable(0, 1)->substep);
    return {{orientation_of(sides.a), orientation_of(sides.b)}, shift, world.offset_of(sides) + shift};
  }

  // A mesh stays whole.
  [[nodiscard]] SCREE_INLINE PlacedPair placed(Sides sides, const Poses& now, Pieces pieces) const {
    const auto piece = [&](Index body, const WideQuat<float>& turn, Vec3 centre, Index part) {
      const Collider whole = place(world.shapes, world.shape_of(body), Quat(turn.w, narrow(turn.v)), centre);
      return whole.shape.kind == ShapeKind::kCompound ? place_part(whole, part) : whole;
    };
    const Collider a = piece(sides.a, now.orientations[0], Vec3(0), pieces.a);
    const Collider b = piece(sides.b, now.orientations[1], now.offset, pieces.b);
    return {a, b, {}, a.position, b.position - now.offset, {}};
  }
};

// Over bodies. A tracked one's rotor starts afresh from where it has turned to.
template <Index kTile>
struct RenewInertia : Tracking<kTile> {
  using Tracking<kTile>::world;
  using Tracking<kTile>::solver;

  SCREE_HD void operator()(Index body) const {
    constexpr float kStaleTurn = 0.05F;  // rad
    const Index note = world.notes[body] & ~(kNewlyTracked | kRenewed);
    if ((note & (kTracked | kTurntable)) == 0) return;
    world.notes.set(body, note);
    this->weights.set(body, 0);
    if (!this->wobbles(body) || (note & kTurntable) != 0) return;
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const Rotor<float> rotor = solver.template rotor<float>(body);
    if ((note & kSteady) == 0 && 2 * length_of(rotor.turn.v) < kStaleTurn) return;
    world.notes.set(body, note | kRenewed);
    const Wide3<float> spin = rotor.true_spin(fields.get3(BodyFields::kFreeAngular));
    const Twist motion = solver.motion[body];
    solver.motion.set(body, {motion.linear, pack(narrow(rotor.true_spin(widen(motion.angular.xyz()))))});
    const WideQuat<float> frame = (rotor.frame * rotor.turn).normalized();
    const Float4 inverse = world.bodies.inverse_mass[body];
    const BodyTraits traits = world.bodies.traits[body];
    Symmetric3<float> inertia = in_world(widen(inverse.xyz()), frame);
    if (traits.has(7 * kLockedAbout)) inertia = with_locks(inertia, bit_cast<float>(traits.flags));
    fields.set(BodyFields::kFreeAngular, spin);
    fields.set(BodyFields::kInverseInertia, inertia);
    fields.set(BodyFields::kFrame, frame);
    fields.set(BodyFields::kTurn, WideQuat<float>{{0, 0, 0}, 1});
    if constexpr (kSavesBytes<kTile>)
      solver.masses.set(body, narrow(WideTwist<float>{inertia.diagonal, inverse.w, inertia.off, 0}));
  }
};

// Over bodies, after the substeps: back to one rotor for the whole step.
template <Index kTile>
struct JoinTurns : Tracking<kTile> {
  SCREE_HD void operator()(Index body) const {
    if (!this->is_tracked(body) || !this->wobbles(body)) return;
    const SolverView<kTile>& view = this->solver;
    const Rotor<float> last = view.template rotor<float>(body);
    Rotor<float> whole = rotor_of(this->world, body);
    if (whole.frame.w == last.frame.w && narrow(whole.frame.v) == narrow(last.frame.v)) return;
    whole.turn = (whole.frame.inverse() * last.frame * last.turn).normalized();
    const Twist motion = view.motion[body];
    view.motion.set(body,
                    {motion.linear, pack(narrow(whole.solver_spin(last.true_spin(widen(motion.angular.xyz())))))});
    view.template body<float>(body).set(BodyFields::kFrame, whole.frame);
    view.template body<float>(body).set(BodyFields::kTurn, whole.turn);
  }
};

}  // namespace scree::kernels

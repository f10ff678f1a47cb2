#pragma once

#include "kernels/collide/collisions.h"
#include "kernels/core/math/free_rotation.h"
#include "kernels/core/state/tuning.h"
#include "kernels/solve/pulled_slots.h"
#include "kernels/solve/pushed_slots.h"
#include "kernels/solve/surface_effects.h"

namespace scree::kernels {

// Where each number lies in a body's tiled record.
struct BodyFields {
  static constexpr Index kInverseMass = 0;     // along each axis
  static constexpr Index kInverseInertia = 3;  // in world space, as at the start of the step
  static constexpr Index kFreeLinear = 9;      // the velocity that it would have in this substep with no contacts
  static constexpr Index kFreeAngular = 12;
  static constexpr Index kKeptLinear = 15;  // the share of a velocity that damping leaves in a substep
  static constexpr Index kKeptAngular = 16;
  static constexpr Index kTimeLeft = 17;  // s, for which it still moves in this step
  static constexpr Index kTurn = 18;      // this and the next two are a Rotor
  static constexpr Index kFrame = 22;     // only a wobbling group has them
  static constexpr Index kRootMoments = 26;

  static constexpr Index count(bool wobbles) { return wobbles ? kRootMoments + 3 : kFrame; }
};

// The passes over bodies skip a group of this many if none of them moves. Such a group has no tiled records.
inline constexpr Index kBodyGroup = 16;

// They leave out all rotation for a group in which only particles move, and the wobble if no body that turns has
// uneven moments. No result depends on that.
enum GroupKind : Index { kStillGroup, kParticleGroup, kEvenGroup, kWobblingGroup, kParkedGroup };

// Of a substep's two passes over contacts.
enum PassesDone : Index { kBeforePasses, kBetweenPasses, kAfterPasses };

// The solver's scratch, as kernels see it.
template <Index kTile>
struct SolverView {
  using Slots = std::conditional_t<kSavesBytes<kTile>, PulledSlots, PushedSlots>;

  Span<const StepParams> params;
  Rows<kTile> rows;
  Slots slots;  // Before a split, the spare numbers are a contact's load and whether it counts.
  Span<float> body_pool;
  Index body_fields = 0;
  bool adds_early = false;  // whether a row's sums may be added to before its first substep
  // By body, for contacts to gather.
  Span<Twist> motion;         // the velocity. Before a split, the spare numbers are the sums of its slots' spares.
  Span<Twist> drift;          // the displacement since the start of the step
  Span<Twist> masses;         // see unpack_mass. A CPU needs them only until the split, and has them in `drift`.
  Span<Twist> correction;     // the displacement that clears starting overlap; empty until there is some
  Span<Index> moving_groups;  // a GroupKind for each
  Span<float> effect_pool;    // empty in a world without surface effects

  [[nodiscard]] SCREE_INLINE Index group_of(Index body) const { return moving_groups[body / kBodyGroup]; }
  [[nodiscard]] SCREE_INLINE bool has_effects() const { return effect_pool.size() > 0; }

  template <class T>
  [[nodiscard]] SCREE_INLINE Effects<T, kTile> effects(Index row) const {
    return {{effect_pool, 0, EffectFields::kCount, row}};
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE TiledRow<T, kTile> body(Index i) const {
    return {body_pool, 0, body_fields, i};
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE Rotor<T> rotor(Index i) const {
    const TiledRow<T, kTile> fields = body<T>(i);
    const T one(1.0F);
    if (group_of(i) != kWobblingGroup)
      return {{widen<T>(Vec3(0)), one}, {one, one, one}, fields.get4(BodyFields::kTurn)};
    return {fields.get4(BodyFields::kFrame), fields.get3(BodyFields::kRootMoments), fields.get4(BodyFields::kTurn)};
  }

  // For the passes that come after the split.
  [[nodiscard]] SCREE_INLINE InverseMass<float> share_of_mass(const WorldView& world, Index i, float split) const {
    if (!world.bodies.traits[i].has(kDynamicBody)) return {};
    return {world.bodies.inverse_mass[i].w * split, body<float>(i).get6(BodyFields::kInverseInertia) * split};
  }

  // A row's response, when its bodies' inverse masses are multiplied by these.
  template <class T>
  [[nodiscard]] SCREE_INLINE Response<T> response(Index row, const Patch<T>& patch, T split_a, T split_b) const {
    return patch.response(unpack_mass(rows.template gather<T>(masses, row, &Sides::a), split_a),
                          unpack_mass(rows.template gather<T>(masses, row, &Sides::b), split_b));
  }

  template <class AnyPatch>
  [[nodiscard]] SCREE_INLINE auto relative(Span<const Twist> by_body, Index row, const AnyPatch& patch) const {
    using T = decltype(patch.basis.normal.x);
    return patch.relative(rows.template gather<T>(by_body, row, &Sides::a),
                          rows.template gather<T>(by_body, row, &Sides::b));
  }

  // Hands a manifold's impulse to its bodies. kAtOnePoint leaves out the moment, which is then zero.
  template <bool kAtOnePoint = false, class T, class AnyPatch>
  SCREE_INLINE void put_impulse(Index row, const AnyPatch& patch, const Local<T>& impulse, T load, T counts) const {
    const Wide3<T> linear = patch.basis.to_world(impulse.linear());
    Wide3<T> about_a = patch.about_a(impulse, linear);
    Wide3<T> about_b = patch.about_b(impulse, linear);
    if constexpr (!kAtOnePoint) {
      const Wide3<T> moment = patch.basis.to_world(impulse.angular());
      about_a = about_a + moment;
      about_b = about_b + moment;
    }
    slots.template put<T>(rows.sides, row, {-linear, load, -about_a, counts}, {linear, load, about_b, counts});
  }
};

}  // namespace scree::kernels

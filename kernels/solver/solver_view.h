#pragma once

#include "kernels/solver/contact_graph.h"
#include "kernels/solver/free_rotation.h"
#include "kernels/solver/surface_effects.h"
#include "kernels/solver/tuning.h"

namespace scree::kernels {

// Where each number lies in a body's tiled record.
struct BodyFields {
  static constexpr Index kInverseMass = 0;     // along each axis
  static constexpr Index kInverseInertia = 3;  // in world space, as at the start of the step
  static constexpr Index kFreeLinear = 9;      // the velocity that it would have in this substep with no contacts
  static constexpr Index kFreeAngular = 12;
  static constexpr Index kDriftLinear = 15;  // since the start of the step
  static constexpr Index kDriftAngular = 18;
  static constexpr Index kTurn = 21;  // these three are a Rotor
  static constexpr Index kFrame = 25;
  static constexpr Index kRootMoments = 29;
  static constexpr Index kKeptLinear = 32;  // the share of a velocity that damping leaves in a substep
  static constexpr Index kKeptAngular = 33;
  static constexpr Index kTimeLeft = 34;  // s, for which it still moves in this step
  static constexpr Index kCount = 35;
};

// The passes over bodies skip a group of this many if none of them moves. Such a group has no tiled records.
inline constexpr Index kBodyGroup = 8;

// They leave out all rotation for a group in which only particles move. No result depends on that.
enum GroupKind : Index { kStillGroup, kParticleGroup, kTurningGroup };

// The solver's scratch, as kernels see it.
template <Index kTile>
struct SolverView {
  Span<const StepParams> params;
  Rows<kTile> rows;
  Span<Twist> slots;  // impulses. Before a split, the spare numbers are a contact's load and whether it counts.
  Span<const SlotRange> slot_ranges;
  Span<float> body_pool;
  // By body, for contacts to gather.
  Span<Twist> motion;         // the velocity. Before a split, the spare numbers are the sums of its slots' spares.
  Span<Twist> drift;          // the displacement since the start of the step
  Span<Twist> mass;           // see unpack_mass
  Span<Twist> nudge;          // the displacement that clears starting overlap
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
    return {body_pool, 0, BodyFields::kCount, i};
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE Rotor<T> rotor(Index i) const {
    const TiledRow<T, kTile> fields = body<T>(i);
    return {fields.get4(BodyFields::kFrame), fields.get3(BodyFields::kRootMoments), fields.get4(BodyFields::kTurn)};
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE Local<T> relative(Span<const Twist> by_body, Index row, const Patch<T>& patch) const {
    return patch.relative(rows.template gather<T>(by_body, row, &RowLinks::a),
                          rows.template gather<T>(by_body, row, &RowLinks::b));
  }

  // Makes a row that only fills a tile.
  SCREE_INLINE void pad(Index row, Index points) const {
    const TiledRow<float, kTile> fields = rows.template fields<float>(row, points);
    for (Index field = 0; field < RowFields{points}.count(); ++field) fields.set(field, 0.0F);
    for (Index field = 0; has_effects() && field < EffectFields::kCount; ++field)
      effects<float>(row).fields.set(field, 0.0F);
    rows.links.set(row, {0, 0, kNoIndex, kNoIndex});
  }

  // Puts a manifold's impulse into its bodies' slots. kAtOnePoint leaves out the moment, which is then zero.
  template <bool kAtOnePoint = false, class T>
  SCREE_INLINE void put_impulse(Index row, const Patch<T>& patch, const Local<T>& impulse, T load, T counts) const {
    const Wide3<T> linear = patch.in_world({impulse.lift.x, impulse.slide.x, impulse.slide.y});
    Wide3<T> about_a = cross(patch.arm_a, linear);
    Wide3<T> about_b = cross(patch.arm_b, linear);
    if constexpr (!kAtOnePoint) {
      const Wide3<T> moment = patch.in_world({impulse.slide.z, impulse.lift.y, impulse.lift.z});
      about_a = about_a + moment;
      about_b = about_b + moment;
    }
    rows.template scatter<T>(slots, row, &RowLinks::slot_a, {-linear, load, -about_a, counts});
    rows.template scatter<T>(slots, row, &RowLinks::slot_b, {linear, load, about_b, counts});
  }
};

}  // namespace scree::kernels

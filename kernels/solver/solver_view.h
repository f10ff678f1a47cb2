#pragma once

#include "kernels/solver/contact_graph.h"
#include "kernels/solver/free_rotation.h"
#include "kernels/solver/relax.h"
#include "kernels/solver/tuning.h"

namespace scree::kernels {

// Where each number lies in a body's tiled record.
struct BodyFields {
  static constexpr Index kInverseMass = 0;
  static constexpr Index kInverseInertia = 1;  // in world space, as at the start of the step
  static constexpr Index kFreeLinear = 7;      // the velocity that it would have in this substep with no contacts
  static constexpr Index kFreeAngular = 10;
  static constexpr Index kDriftLinear = 13;  // since the start of the step
  static constexpr Index kDriftAngular = 16;
  static constexpr Index kTurn = 19;  // these three are a Rotor
  static constexpr Index kFrame = 23;
  static constexpr Index kRootMoments = 27;
  static constexpr Index kKeptLinear = 30;  // the share of a velocity that damping leaves in a substep
  static constexpr Index kKeptAngular = 31;
  static constexpr Index kCount = 32;
};

// The solver's scratch, as kernels see it.
template <Index kTile>
struct SolverView {
  Span<const StepParams> params;
  Rows<kTile> rows;
  Span<Twist> slots;  // impulses. Before a split, the spare numbers are a contact's load and whether it counts.
  Span<const SlotRange> slot_ranges;
  Span<float> body_pool;
  // By body, for contacts to gather.
  Span<Twist> motion;  // the velocity. Before a split, the spare numbers are the sums of its slots' spares.
  Span<Twist> drift;   // the displacement since the start of the step
  Span<Twist> mass;    // see unpack_mass
  Span<Twist> nudge;   // the displacement that clears starting overlap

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

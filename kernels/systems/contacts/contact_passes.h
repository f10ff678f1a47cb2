#pragma once

#include "kernels/solve/body_passes.h"
#include "kernels/systems/contacts/momentum.h"
#include "kernels/systems/contacts/row_response.h"

// The hot kernel over contacts. Each works on private copies of its bodies' velocities, with a share of their masses,
// and hands them its whole impulse.
namespace scree::kernels {

// The separation with the overlap taken out that is being cleared through positions.
template <class T>
SCREE_INLINE T forgiven(T separation, T initial_penetration) {
  return max(separation, min(separation + initial_penetration, T(0.0F)));
}

// A gap may close in this substep; an overlap is pushed out at a bounded rate.
template <class T>
SCREE_INLINE T bias_at(T gap, const StepParams& params) {
  return select(gap > T(0.0F), gap * T(params.substep_rate), max(gap * T(params.recovery_rate), T(-kFastestRecovery)));
}

// One Jacobi pass. The first of a substep's two sets the biases. A GPU reads each number as late as it can,
// and again if need be, so that half of its threads fit in its registers.
template <Index kTile, bool kFirst>
struct SolveContacts {
  static constexpr bool kLean = kSavesBytes<kTile>;
  static constexpr Index kMostRegisters = kLean ? 64 : 0;

  SolverView<kTile> solver;
  bool opening;  // the step's first substep

  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kBin).fetching_ahead(RowFields{kBin}.count());
    if constexpr (kBin == kSphereBin) {
      const Basis<T> basis = basis_about(fields.get3(RowFields::kNormal));
      const T lever_a = fields.get(RowFields::kArms);
      const T lever_b = fields.get(RowFields::kArms + 1);
      if (solver.has_effects())
        return solve_row<kBin, true>(row, fields, SpherePatch<T, true>{basis, lever_a, lever_b});
      if (any_lane<T>(lever_a + lever_b > T(0.0F)))
        return solve_row<kBin, false>(row, fields, SpherePatch<T, true>{basis, lever_a, lever_b});
      solve_row<kBin, false>(row, fields, SpherePatch<T, false>{basis, lever_a, lever_b});
    } else {
      solve_row<kBin, true>(row, fields, Patch<T>::load(fields, kBin));
    }
  }

 private:
  template <class T, Index kBin>
  using RowMomentum = Momentum<T, kTile, kBin, kFirst>;

  static SCREE_INLINE void forget() {
    if constexpr (kLean) forget_loads();
  }

  template <Index kBin, bool kMayHaveEffects, class T, class AnyPatch>
  SCREE_INLINE void solve_row(Index row, const TiledRow<T, kTile>& fields, const AnyPatch& patch) const {
    constexpr RowFields kAt{kBin};
    const T zero(0.0F);
    if constexpr (kFirst) set_biases<kBin>(fields, solver.relative(solver.drift, row, patch).lift);
    const RowMomentum<T, kBin> momentum(fields, kFirst && opening);
    const bool has_effects = kMayHaveEffects && solver.has_effects();
    const Effects<T, kTile> effects = solver.template effects<T>(row);
    Local<T> impulse;
    if constexpr (kAt.points() == 1) {
      impulse = solve_point<kBin>(fields, momentum, relative_velocity(row, patch, momentum, has_effects).linear());
      if (!has_effects) return solver.template put_impulse<true>(row, patch, impulse, zero, zero);
    } else {
      const auto response = response_of_row<kBin>(solver, row, fields, again<kBin>(fields, patch));
      impulse = solve_points<kBin>(fields, momentum, response,
                                   relative_velocity(row, again<kBin>(fields, patch), momentum, has_effects));
    }
    solver.put_impulse(row, again<kBin>(fields, patch), has_effects ? effects.added_to(impulse) : impulse, zero, zero);
  }

  template <Index kBin, class T, class AnyPatch>
  static SCREE_INLINE decltype(auto) again(const TiledRow<T, kTile>& fields, const AnyPatch& patch) {
    if constexpr (kLean && kBin > 1) {
      forget_loads();
      return Patch<T>::load(fields, kBin);
    } else {
      return patch;
    }
  }

  template <class T, Index kBin, class AnyPatch>
  [[nodiscard]] SCREE_INLINE Local<T> relative_velocity(Index row, const AnyPatch& patch,
                                                        const RowMomentum<T, kBin>& momentum, bool has_effects) const {
    const Local<T> relative = solver.relative(solver.motion, row, patch);
    const Effects<T, kTile> effects = solver.template effects<T>(row);
    return has_effects ? effects.resist(effects.with_belt(relative), momentum.applied_load()) : relative;
  }

  template <Index kBin, class T>
  SCREE_INLINE void set_biases(const TiledRow<T, kTile>& fields, const Wide3<T>& drift) const {
    constexpr RowFields kAt{kBin};
    constexpr Index kPoints = kAt.points();
    const StepParams* params = solver.params.readable(0, 1);
    const T initial_penetration = !kSavesBytes<kTile> || solver.rows.counters[kAnyInitialPenetration] != 0
                                      ? fields.get(RowFields::kInitialPenetration)
                                      : T(0.0F);
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const T moved = j == 0 ? drift.x : load_offset(fields, kAt, j).normal_part(drift);
      const T gap = forgiven(fields.get(kAt.separation(j)), initial_penetration) + moved;
      fields.set(kAt.bias(j), bias_at(gap, *params));
    }
  }

  // Records the solved impulses, carries them on by momentum, and returns their total.
  template <Index kBin, class T>
  SCREE_INLINE Local<T> apply(const TiledRow<T, kTile>& fields, const RowMomentum<T, kBin>& momentum,
                              Wide3<T>* impulses) const {
    constexpr RowFields kAt{kBin};
    constexpr Index kPoints = kAt.points();
    momentum.advance(impulses);
    const bool begins = opening && !solver.adds_early;
    if constexpr (!kFirst) {
      SCREE_UNROLL
      for (Index j = 0; j < kPoints; ++j) add_to_sum(fields, kAt.summed_load(j), impulses[j].x, begins);
    }
    const Local<T> total = total_impulse<T>(
        kPoints, [&](Index j) { return load_offset(fields, kAt, j); }, [&](Index j) { return impulses[j]; });
    if constexpr (!kFirst) add_to_summed_sliding(fields, kAt, total.slide, begins);
    return total;
  }

  template <Index kBin, class T>
  [[nodiscard]] SCREE_INLINE Local<T> solve_point(const TiledRow<T, kTile>& fields,
                                                  const RowMomentum<T, kBin>& momentum, Wide3<T> velocity) const {
    constexpr RowFields kAt{kBin};
    Wide3<T> before;
    momentum.load_applied(&before);
    const T response = fields.get(kAt.normal_response(0));
    const T speed = velocity.x + fields.get(kAt.bias(0));
    const T pushed = max((before.x * response - speed) * (T(1.0F) / (response * T(1 + softness()))), T(0.0F));
    if constexpr (kBin != kSphereBin) {  // a push also makes the point slide
      velocity.y = velocity.y + (pushed - before.x) * fields.get(kAt.response());
      velocity.z = velocity.z + (pushed - before.x) * fields.get(kAt.response() + 1);
    }
    const T mass = fields.get(kAt.tangent_mass(0));
    Wide3<T> solved = within_cone<T>({pushed, before.y - velocity.y * mass, before.z - velocity.z * mass},
                                     fields.get(RowFields::kFriction));
    return apply<kBin>(fields, momentum, &solved);
  }

  template <Index kBin, class T, class AnyResponse>
  [[nodiscard]] SCREE_INLINE Local<T> solve_points(const TiledRow<T, kTile>& fields,
                                                   const RowMomentum<T, kBin>& momentum, const AnyResponse& response,
                                                   Local<T> velocity) const {
    constexpr RowFields kAt{kBin};
    NormalPoint<T> points[kBin];
    const Wide3<T> lifting = relax_normals<kBin>(points, response.lift(), T(softness()), velocity.lift, [&](Index j) {
      forget();
      const Offset<T> at = load_offset(fields, kAt, j);
      points[j] = {at, response.normal_response(j, at), fields.get(kAt.bias(j)), momentum.applied_normal(j)};
    });
    velocity.slide = velocity.slide + response.slide_from(lifting);
    forget();
    T masses[kBin];
    Wide3<T> impulses[kBin];
    momentum.load_applied(impulses);
    SCREE_UNROLL
    for (Index j = 0; j < kBin; ++j) {
      if constexpr (kLean) points[j].at = load_offset(fields, kAt, j);
      masses[j] = response.tangent_mass(j, points[j].at);
      impulses[j].x = points[j].impulse;
    }
    relax_friction<kBin>(points, masses, impulses, response.slide(), fields.get(RowFields::kFriction), velocity.slide);
    forget();
    return apply<kBin>(fields, momentum, impulses);
  }

  [[nodiscard]] SCREE_INLINE float softness() const { return solver.params.readable(0, 1)->softness; }
};

// All the substeps of a small world that has nothing else between its passes.
template <Index kTile>
struct SubstepsInOneBlock {
  SolverView<kTile> solver;
  Count rows;
  Count bodies;
  Index substeps;

  template <class Block>
  SCREE_DEVICE void operator()(Block block) const {
    for (Index done = 0; done < substeps; ++done) {
      block.for_each_lane(rows, OverRows<SolveContacts<kTile, true>>{{solver, done == 0}});
      block.for_each_lane(bodies, OverBodies<UpdateVelocities<kTile>>{{solver}});
      block.for_each_lane(rows, OverRows<SolveContacts<kTile, false>>{{solver, done == 0}});
      block.for_each_lane(bodies, OverBodies<Integrate<kTile>>{{solver, done + 1 == substeps, true}});
    }
  }
};

}  // namespace scree::kernels

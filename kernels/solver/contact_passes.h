#pragma once

#include "kernels/solver/solver_view.h"

// The hot kernels over contacts. Each works on private copies of its bodies' velocities, with a share of their masses,
// and leaves its whole impulse in their slots.
namespace scree::kernels {

template <class T>
SCREE_INLINE void add_impulse(Local<T>& total, const Offset<T>& at, const Wide3<T>& impulse) {
  total = {total.lift + at.lifting(impulse.x), total.slide + at.sliding(impulse.y, impulse.z)};
}

template <class T>
SCREE_INLINE Local<T> at_first_point(const Wide3<T>& impulse) {
  return {{impulse.x, T(0.0F), T(0.0F)}, {impulse.y, impulse.z, T(0.0F)}};
}

// The separation with the overlap taken out that is being cleared through positions.
template <class T>
SCREE_INLINE T forgiven(T separation, T debt) {
  return max(separation, min(separation + debt, T(0.0F)));
}

// Runs Pass::solve<T, points> or Pass::solve_lean<T> on a lane's worth of rows.
template <class Pass>
struct OverRows {
  Pass pass;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    if (pass.solver.rows.is_lean(row)) return pass.template solve_lean<T>(row);
    pass.solver.rows.dispatch(row, [&](auto points) { pass.template solve<T, decltype(points)::value>(row); });
  }
};

// One Jacobi pass. The first of a substep's two sets the biases.
template <Index kTile, bool kFirst>
struct SolveContacts {
  SolverView<kTile> solver;

  template <class T, Index kPoints>
  SCREE_INLINE void solve(Index row) const {
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kPoints);
    const Patch<T> patch = Patch<T>::load(fields);
    if constexpr (kFirst) set_biases<T, kPoints>(fields, solver.relative(solver.drift, row, patch).lift);
    Local<T> velocity = solver.relative(solver.motion, row, patch);
    const Effects<T, kTile> effects = solver.template effects<T>(row);
    if (solver.has_effects()) {
      T load(0.0F);
      for (Index j = 0; j < kPoints; ++j) load = load + fields.get(RowFields{kPoints}.point(j) + RowFields::kApplied);
      velocity = effects.resist(effects.with_belt(velocity), load);
    }
    Local<T> impulse;
    if constexpr (kPoints == 1) {
      impulse = at_first_point(solve_point<true>(fields, {velocity.lift.x, velocity.slide.x, velocity.slide.y}));
      if (!solver.has_effects()) return solver.template put_impulse<true>(row, patch, impulse, T(0.0F), T(0.0F));
    } else {
      impulse = solve_points<T, kPoints>(fields, velocity);
    }
    solver.put_impulse(row, patch, solver.has_effects() ? effects.added_to(impulse) : impulse, T(0.0F), T(0.0F));
  }

  template <class T>
  SCREE_INLINE void solve_lean(Index row) const {
    const Rows<kTile>& rows = solver.rows;
    const TiledRow<T, kTile> fields = rows.template fields<T>(row, 1);
    const T zero(0.0F);
    const Wide3<T> none{zero, zero, zero};
    const Basis<T> basis = basis_about(fields.get3(RowFields::kNormal));
    const auto relative = [&](Span<const Twist> by_body) {
      return rows.template gather<T>(by_body, row, &RowLinks::b).linear -
             rows.template gather<T>(by_body, row, &RowLinks::a).linear;
    };
    if constexpr (kFirst) set_biases<T, 1>(fields, {dot(relative(solver.drift), basis.normal), zero, zero});
    const Wide3<T> velocity = relative(solver.motion);
    const Wide3<T> local = solve_point<false>(
        fields, {dot(velocity, basis.normal), dot(velocity, basis.first), dot(velocity, basis.second)});
    const Wide3<T> impulse = basis.normal * local.x + basis.first * local.y + basis.second * local.z;
    rows.template scatter<T>(solver.slots, row, &RowLinks::slot_a, {-impulse, zero, none, zero});
    rows.template scatter<T>(solver.slots, row, &RowLinks::slot_b, {impulse, zero, none, zero});
  }

 private:
  // A gap may close in this substep; an overlap is pushed out at a bounded rate.
  template <class T, Index kPoints>
  SCREE_INLINE void set_biases(const TiledRow<T, kTile>& fields, const Wide3<T>& drift) const {
    const StepParams* params = solver.params.readable(0, 1);
    const T debt = fields.get(RowFields::kDebt);
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const Index point = RowFields{kPoints}.point(j);
      const T moved = kPoints == 1 ? drift.x : load_offset(fields, kPoints, j).normal_part(drift);
      const T gap = forgiven(fields.get(point + RowFields::kSeparation), debt) + moved;
      fields.set(point + RowFields::kBias, select(gap > T(0.0F), gap * T(params->substep_rate),
                                                  max(gap * T(params->recovery_rate), T(-kFastestRecovery))));
    }
  }

  // Records a solved impulse, and returns it carried on by momentum.
  template <class T>
  static SCREE_INLINE Wide3<T> extrapolate(const TiledRow<T, kTile>& fields, Index point, const Wide3<T>& solved) {
    const Wide3<T> ahead = solved + (solved - fields.get3(point + RowFields::kSolved)) * T(kMomentum);
    const Wide3<T> applied =
        within_cone<T>({max(ahead.x, T(0.0F)), ahead.y, ahead.z}, fields.get(RowFields::kFriction));
    fields.set(point + RowFields::kSolved, solved);
    fields.set(point + RowFields::kApplied, applied);
    if constexpr (!kFirst) fields.set(point + RowFields::kSummed, fields.get3(point + RowFields::kSummed) + applied);
    return applied;
  }

  // Along the normal and the two tangents. kCoupled is for bodies that turn, where a push also makes the point slide.
  template <bool kCoupled, class T>
  [[nodiscard]] SCREE_INLINE Wide3<T> solve_point(const TiledRow<T, kTile>& fields, Wide3<T> velocity) const {
    constexpr Index kPoint = RowFields{1}.point(0);
    const Wide3<T> before = fields.get3(kPoint + RowFields::kApplied);
    const T response = fields.get(kPoint + RowFields::kNormalResponse);
    const T speed = velocity.x + fields.get(kPoint + RowFields::kBias);
    const T pushed = max((before.x * response - speed) / (response * T(1 + softness())), T(0.0F));
    const T mass = fields.get(kPoint + RowFields::kTangentMass);
    if constexpr (kCoupled) {
      velocity.y = velocity.y + (pushed - before.x) * fields.get(RowFields::kResponse);
      velocity.z = velocity.z + (pushed - before.x) * fields.get(RowFields::kResponse + 1);
    }
    const Wide3<T> solved = within_cone<T>({pushed, before.y - velocity.y * mass, before.z - velocity.z * mass},
                                           fields.get(RowFields::kFriction));
    return extrapolate(fields, kPoint, solved);
  }

  template <class T, Index kPoints>
  [[nodiscard]] SCREE_INLINE Local<T> solve_points(const TiledRow<T, kTile>& fields, Local<T> velocity) const {
    NormalPoint<T> normals[kPoints];
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const Index point = RowFields{kPoints}.point(j);
      normals[j] = {load_offset(fields, kPoints, j), fields.get(point + RowFields::kNormalResponse),
                    fields.get(point + RowFields::kBias), fields.get(point + RowFields::kApplied)};
    }
    const Wide3<T> lifting =
        relax_normals<kPoints>(normals, fields.get6(RowFields::kResponse), T(softness()), velocity.lift);
    velocity.slide = velocity.slide + Wide3<T>{dot(fields.get3(RowFields::kResponse + 12), lifting),
                                               dot(fields.get3(RowFields::kResponse + 15), lifting),
                                               dot(fields.get3(RowFields::kResponse + 18), lifting)};

    FrictionPoint<T> tangents[kPoints];
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const Index point = RowFields{kPoints}.point(j);
      tangents[j] = {normals[j].at, fields.get(point + RowFields::kTangentMass),
                     fields.get3(point + RowFields::kApplied)};
      tangents[j].impulse.x = normals[j].impulse;
    }
    relax_friction<kPoints>(tangents, fields.get6(RowFields::kResponse + 6), fields.get(RowFields::kFriction),
                            velocity.slide);

    Local<T> total = at_first_point(widen<T>(Vec3(0)));
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      add_impulse(total, tangents[j].at, extrapolate(fields, RowFields{kPoints}.point(j), tangents[j].impulse));
    }
    return total;
  }

  [[nodiscard]] SCREE_INLINE float softness() const { return solver.params.readable(0, 1)->softness; }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/solver/contact_passes.h"

// The two passes over contacts that come before the substeps.
namespace scree::kernels {

template <Index kTile>
struct WarmStart {
  SolverView<kTile> solver;

  template <class T, Index kPoints>
  SCREE_INLINE void solve(Index row) const {
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kPoints);
    Local<T> total = at_first_point(widen<T>(Vec3(0)));
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const Index point = RowFields{kPoints}.point(j);
      const Wide3<T> impulse = fields.get3(point + RowFields::kSolved);
      fields.set(point + RowFields::kApplied, impulse);
      fields.set(point + RowFields::kSummed, widen<T>(Vec3(0)));
      add_impulse(total, load_offset(fields, kPoints, j), impulse);
    }
    const T load = total.lift.x + T(kTiny);
    if (solver.has_effects()) total = solver.template effects<T>(row).added_to(total);
    solver.put_impulse(row, Patch<T>::load(fields), total, load, T(1.0F));
  }

  template <class T>
  SCREE_INLINE void solve_lean(Index row) const {
    solve<T, 1>(row);
  }
};

// Shares each body's mass among its contacts, partly by count and partly by the load that each carried last.
template <Index kTile>
struct SplitMasses {
  SolverView<kTile> solver;

  template <class T, Index kPoints>
  SCREE_INLINE void solve(Index row) const {
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kPoints);
    T load(0.0F);
    for (Index j = 0; j < kPoints; ++j) load = load + fields.get(RowFields{kPoints}.point(j) + RowFields::kSolved);
    load = load + T(kTiny);
    const Response<T> response =
        Patch<T>::load(fields).response(share(row, &RowLinks::a, load), share(row, &RowLinks::b, load));
    if (solver.has_effects()) solver.template effects<T>(row).set_response(response);
    if constexpr (kPoints == 1) {
      fields.set(RowFields::kResponse, response.coupling[0].x);
      fields.set(RowFields::kResponse + 1, response.coupling[1].x);
    } else {
      fields.set(RowFields::kResponse, response.lift);
      fields.set(RowFields::kResponse + 6, response.slide);
      for (Index k = 0; k < 3; ++k) fields.set(RowFields::kResponse + 12 + 3 * k, response.coupling[k]);
    }
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const Offset<T> at = load_offset(fields, kPoints, j);
      fields.set(RowFields{kPoints}.point(j) + RowFields::kNormalResponse, at.normal_response(response));
      fields.set(RowFields{kPoints}.point(j) + RowFields::kTangentMass, at.tangent_mass(response));
    }
  }

  template <class T>
  SCREE_INLINE void solve_lean(Index row) const {
    constexpr Index kPoint = RowFields{1}.point(0);
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, 1);
    const T load = fields.get(kPoint + RowFields::kSolved) + T(kTiny);
    const T response = share(row, &RowLinks::a, load).linear + share(row, &RowLinks::b, load).linear;
    fields.set(kPoint + RowFields::kNormalResponse, max(response, T(kTiny)));
    fields.set(kPoint + RowFields::kTangentMass, lighter_mass(response, response, T(0.0F)));
  }

 private:
  template <class T>
  [[nodiscard]] SCREE_INLINE InverseMass<T> share(Index row, Index RowLinks::*side, T load) const {
    const WideTwist<T> sums = solver.rows.template gather<T>(solver.motion, row, side);
    const T by_count = T(kSplitByCount) / max(sums.second_spare, T(1.0F));
    const T by_load = T(1 - kSplitByCount) * (load / max(sums.first_spare, load));
    return unpack_mass(solver.rows.template gather<T>(solver.mass, row, side), T(1.0F) / (by_count + by_load));
  }
};

}  // namespace scree::kernels

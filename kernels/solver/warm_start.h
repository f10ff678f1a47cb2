#pragma once

#include "kernels/solver/solver_view.h"

// The two passes over contacts that come before the substeps.
namespace scree::kernels {

template <Index kTile>
struct WarmStart {
  SolverView<kTile> solver;

  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kBin);
    Local<T> total = applied_impulse(fields, RowFields{kBin});
    const T load = total.lift.x + T(kTiny);
    if (solver.has_effects()) total = solver.template effects<T>(row).added_to(total);
    solver.put_impulse(row, Patch<T>::load(fields, kBin), total, load, T(1.0F));
  }
};

// Shares each body's mass among its contacts, partly by count and partly by the load that each carried last.
template <Index kTile>
struct SplitMasses {
  SolverView<kTile> solver;

  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    constexpr RowFields kAt{kBin};
    constexpr Index kPoints = kAt.points();
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kBin);
    const T load = applied_impulse(fields, kAt).lift.x + T(kTiny);
    const Response<T> response =
        Patch<T>::load(fields, kBin).response(share(row, &Sides::a, load), share(row, &Sides::b, load));
    if (solver.has_effects()) solver.template effects<T>(row).set_response(response);
    if constexpr (kBin == 1) {
      fields.set(kAt.response(), response.coupling[0].x);
      fields.set(kAt.response() + 1, response.coupling[1].x);
    } else if constexpr (kBin > 1) {
      fields.set(kAt.response(), response.lift);
      fields.set(kAt.response() + 6, response.slide);
      for (Index k = 0; k < 3; ++k) fields.set(kAt.response() + 12 + 3 * k, response.coupling[k]);
    }
    fields.set(kAt.normal_response(0), max(response.lift.diagonal.x, T(kTiny)));
    fields.set(kAt.tangent_mass(0),
               lighter_mass(response.slide.diagonal.x, response.slide.diagonal.y, response.slide.off.z));
    SCREE_UNROLL
    for (Index j = 1; j < kPoints; ++j) {
      fields.set(kAt.normal_response(j), load_offset(fields, kAt, j).normal_response(response));
      fields.set(kAt.tangent_mass(j), load_offset(fields, kAt, j).tangent_mass(response));
    }
  }

 private:
  template <class T>
  [[nodiscard]] SCREE_INLINE InverseMass<T> share(Index row, Index Sides::*side, T load) const {
    const WideTwist<T> sums = solver.rows.template gather<T>(solver.motion, row, side);
    const T by_count = T(kSplitByCount) / max(sums.second_spare, T(1.0F));
    const T by_load = T(1 - kSplitByCount) * (load / max(sums.first_spare, load));
    return unpack_mass(solver.rows.template gather<T>(solver.drift, row, side), T(1.0F) / (by_count + by_load));
  }
};

}  // namespace scree::kernels

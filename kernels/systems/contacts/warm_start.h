#pragma once

#include "kernels/systems/contacts/row_response.h"

// The two passes over contacts that come before the substeps.
namespace scree::kernels {

template <Index kTile>
struct WarmStart {
  SolverView<kTile> solver;

  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kBin);
    Local<T> total = solved_impulse(fields, RowFields{kBin});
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
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kBin);
    T load = fields.get(kAt.solved(0));
    for (Index j = 1; j < kAt.points(); ++j) load = load + fields.get(kAt.solved(j));
    load = load + T(kTiny);
    const T split_a = split(row, &Sides::a, load);
    const T split_b = split(row, &Sides::b, load);
    store_response<kBin>(solver, row, fields, split_a, split_b,
                         [&] { return solver.response(row, Patch<T>::load(fields, kBin), split_a, split_b); });
  }

 private:
  template <class T>
  [[nodiscard]] SCREE_INLINE T split(Index row, Index Sides::*side, T load) const {
    const WideTwist<T> sums = solver.rows.template gather<T>(solver.motion, row, side);
    const T by_count = T(kSplitByCount) / max(sums.second_spare, T(1.0F));
    const T by_load = T(1 - kSplitByCount) * (load / max(sums.first_spare, load));
    return T(1.0F) / (by_count + by_load);
  }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/solve/solver_view.h"

// What the passes need of a manifold's Response: worked out from the bodies' masses, or read from its row.
namespace scree::kernels {

template <class T>
struct WorkedResponse {
  Response<T> whole;

  [[nodiscard]] SCREE_INLINE Symmetric3<T> lift() const { return whole.lift; }
  [[nodiscard]] SCREE_INLINE Symmetric3<T> slide() const { return whole.slide; }
  [[nodiscard]] SCREE_INLINE Wide3<T> slide_from(const Wide3<T>& lifting) const { return whole.slide_from(lifting); }

  // Of point j, which lies at this offset.
  [[nodiscard]] SCREE_INLINE T normal_response(Index j, const Offset<T>& at) const {
    return j == 0 ? max(whole.lift.diagonal.x, T(kTiny)) : at.normal_response(whole);
  }
  [[nodiscard]] SCREE_INLINE T tangent_mass(Index j, const Offset<T>& at) const {
    return j == 0 ? lighter_mass(whole.slide.diagonal.x, whole.slide.diagonal.y, whole.slide.off.z)
                  : at.tangent_mass(whole);
  }
};

template <class T, Index kTile, Index kBin>
struct StoredResponse {
  TiledRow<T, kTile> fields;

  SCREE_INLINE void store(const WorkedResponse<T>& response) const {
    constexpr RowFields kAt{kBin};
    constexpr Index kPoints = kAt.points();
    if constexpr (kBin == 1) {
      fields.set(kAt.response(), response.whole.coupling[0].x);
      fields.set(kAt.response() + 1, response.whole.coupling[1].x);
    } else if constexpr (kBin > 1) {
      fields.set(kLift, response.lift());
      fields.set(kSlide, response.slide());
      for (Index k = 0; k < 3; ++k) fields.set(kCoupling + 3 * k, response.whole.coupling[k]);
    }
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      fields.set(kAt.normal_response(j), response.normal_response(j, load_offset(fields, kAt, j)));
      fields.set(kAt.tangent_mass(j), response.tangent_mass(j, load_offset(fields, kAt, j)));
    }
  }

  // These are for a row of several points.
  [[nodiscard]] SCREE_INLINE Symmetric3<T> lift() const { return fields.get6(kLift); }
  [[nodiscard]] SCREE_INLINE Symmetric3<T> slide() const { return fields.get6(kSlide); }
  [[nodiscard]] SCREE_INLINE Wide3<T> slide_from(const Wide3<T>& lifting) const {
    return {dot(fields.get3(kCoupling), lifting), dot(fields.get3(kCoupling + 3), lifting),
            dot(fields.get3(kCoupling + 6), lifting)};
  }
  [[nodiscard]] SCREE_INLINE T normal_response(Index j, const Offset<T>& /*at*/) const {
    return fields.get(RowFields{kBin}.normal_response(j));
  }
  [[nodiscard]] SCREE_INLINE T tangent_mass(Index j, const Offset<T>& /*at*/) const {
    return fields.get(RowFields{kBin}.tangent_mass(j));
  }

 private:
  static constexpr Index kLift = RowFields{kBin}.response();
  static constexpr Index kSlide = kLift + 6;
  static constexpr Index kCoupling = kSlide + 6;
};

// One point needs only four numbers, which are cheaper to read than the masses.
template <Index kTile, Index kBin>
inline constexpr bool kStoresResponse = kBin <= 1 || !kSavesBytes<kTile>;

// work_out() gives the Response for these factors of the bodies' inverse masses.
template <Index kBin, class T, Index kTile, class WorkOut>
SCREE_INLINE void store_response(const SolverView<kTile>& solver, Index row, const TiledRow<T, kTile>& fields,
                                 T split_a, T split_b, WorkOut work_out) {
  if constexpr (!kStoresResponse<kTile, kBin>) {
    fields.set(RowFields{kBin}.splits(), split_a);
    fields.set(RowFields{kBin}.splits() + 1, split_b);
  }
  if (!kStoresResponse<kTile, kBin> && !solver.has_effects()) return;
  const Response<T> response = work_out();
  if (solver.has_effects()) solver.template effects<T>(row).set_response(response);
  if constexpr (kStoresResponse<kTile, kBin>) StoredResponse<T, kTile, kBin>{fields}.store({response});
}

template <Index kBin, class T, Index kTile>
SCREE_INLINE auto response_of_row(const SolverView<kTile>& solver, Index row, const TiledRow<T, kTile>& fields,
                                  const Patch<T>& patch) {
  constexpr Index kSplits = RowFields{kBin}.splits();
  if constexpr (kStoresResponse<kTile, kBin>) {
    return StoredResponse<T, kTile, kBin>{fields};
  } else {
    return WorkedResponse<T>{solver.response(row, patch, fields.get(kSplits), fields.get(kSplits + 1))};
  }
}

}  // namespace scree::kernels

#pragma once

#include "kernels/core/device/fusion.h"
#include "kernels/core/math/lanes.h"
#include "kernels/core/state/bodies.h"
#include "kernels/core/state/counters.h"

// The solver's record of each contact. Rows are binned, so that no lane idles: first those of two spheres, then the
// others by their number of points. Each bin is padded to whole tiles with copies of its last row, which push nothing.
namespace scree::kernels {

inline constexpr Index kSphereBin = 0;

// Where each number lies in a row of a bin. A point's impulses are along the normal and the two tangents.
struct RowFields {
  static constexpr Index kNormal = 0;
  static constexpr Index kFriction = 3;
  static constexpr Index kInitialPenetration = 4;
  static constexpr Index kRestitution = 5;
  static constexpr Index kArms = 6;  // a's and b's; for two spheres, their lengths along the normal

  Index bin;

  [[nodiscard]] SCREE_INLINE constexpr Index points() const { return bin == kSphereBin ? 1 : bin; }

  // A Response, or for one point only what couples friction to the normal.
  [[nodiscard]] SCREE_INLINE constexpr Index response() const { return kArms + (bin == kSphereBin ? 2 : 6); }

  // A GPU keeps no Response, nor its points' parts of one, but the factors that split a's mass and b's.
  [[nodiscard]] SCREE_INLINE constexpr Index splits() const { return response(); }

  // u and v. The first point has none.
  [[nodiscard]] SCREE_INLINE constexpr Index offset(Index j) const { return point(j) - 2; }
  [[nodiscard]] SCREE_INLINE constexpr Index separation(Index j) const { return point(j); }  // as the step starts
  [[nodiscard]] SCREE_INLINE constexpr Index bias(Index j) const { return point(j) + 1; }    // of this substep
  [[nodiscard]] SCREE_INLINE constexpr Index normal_response(Index j) const { return point(j) + 2; }
  [[nodiscard]] SCREE_INLINE constexpr Index tangent_mass(Index j) const { return point(j) + 3; }
  [[nodiscard]] SCREE_INLINE constexpr Index solved(Index j) const { return point(j) + 4; }
  [[nodiscard]] SCREE_INLINE constexpr Index applied(Index j) const { return point(j) + 7; }  // see momentum.h

  // Over the substeps so far: each point's normal impulse, and the whole contact's friction. That is along the two
  // tangents and, with several points, about the normal.
  [[nodiscard]] SCREE_INLINE constexpr Index summed_load(Index j) const { return offset(points()) + j; }
  [[nodiscard]] SCREE_INLINE constexpr Index summed_sliding() const { return summed_load(points()); }

  [[nodiscard]] SCREE_INLINE constexpr Index count() const { return summed_sliding() + (bin > 1 ? 3 : 2); }

 private:
  [[nodiscard]] SCREE_INLINE constexpr Index point(Index j) const {
    return response() + (bin > 1 ? 21 : 2 * bin) + 12 * j;
  }
};

template <Index kTile>
struct Rows {
  Span<const Index> counters;
  Span<float> pool;
  Span<const Sides> sides;

  [[nodiscard]] SCREE_INLINE Index bin_of(Index row) const { return bin_of_row(counters, row); }

  template <class T>
  [[nodiscard]] SCREE_INLINE TiledRow<T, kTile> fields(Index row, Index bin) const {
    return {pool, counters[kBinFirstLine + bin], RowFields{bin}.count(), row - counters[kBinFirstRow + bin]};
  }

  [[nodiscard]] SCREE_INLINE bool is_padding(Index row, Index bin) const { return row >= counters[kBinEndRow + bin]; }

  // The records of a lane's worth of rows' bodies; `side` is &Sides::a or &Sides::b.
  template <class T>
  [[nodiscard]] SCREE_INLINE WideTwist<T> gather(Span<const Twist> by_body, Index row, Index Sides::*side) const {
    const Sides* own = sides.readable(row, Lanes<T>::kWidth);
    return Lanes<T>::gather([&](Index lane) { return load_record<T>(by_body, own[lane].*side); });
  }
};

// On a GPU the first substep begins each sum, which spares clearing it and reading that. A CPU is quicker without the
// test.
template <class T, Index kTile>
SCREE_INLINE void add_to_sum(const TiledRow<T, kTile>& fields, Index field, T value, bool begins = false) {
  fields.set(field, (kSavesBytes<kTile> && begins ? T(0.0F) : fields.get(field)) + value);
}

template <class T, Index kTile>
SCREE_INLINE void add_to_summed_sliding(const TiledRow<T, kTile>& fields, RowFields at, const Wide3<T>& impulse,
                                        bool begins = false) {
  add_to_sum(fields, at.summed_sliding(), impulse.x, begins);
  add_to_sum(fields, at.summed_sliding() + 1, impulse.y, begins);
  if (at.points() > 1) add_to_sum(fields, at.summed_sliding() + 2, impulse.z, begins);
}

// Runs Pass::solve<T, bin> on a lane's worth of rows.
template <class Pass>
struct OverRows {
  static constexpr bool kHasBins = true;
  static constexpr bool kTakes16Lanes = true;
  static constexpr Index kMostRegisters = most_registers<Pass>();

  Pass pass;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    switch (pass.solver.rows.bin_of(row)) {
      case kSphereBin:
        return pass.template solve<T, kSphereBin>(row);
      case 1:
        return pass.template solve<T, 1>(row);
      case 2:
        return pass.template solve<T, 2>(row);
      case 3:
        return pass.template solve<T, 3>(row);
      default:
        return pass.template solve<T, 4>(row);
    }
  }

  // For a device that takes rows in runs: visit(a kernel for one bin, first, last), for each bin's share of them.
  template <Index kBin = 0, class Visit>
  void each_bin(Index first, Index last, Visit visit) const {
    const Index end = kBin + 1 < kBins ? min(pass.solver.rows.counters[kBinFirstRow + kBin + 1], last) : last;
    if (first < end) visit(OverBin<kBin>{pass}, first, end);
    if constexpr (kBin + 1 < kBins) each_bin<kBin + 1>(max(first, end), last, visit);
  }

 private:
  template <Index kBin>
  struct OverBin {
    Pass pass;

    template <class T>
    SCREE_INLINE void run(Index row) const {
      pass.template solve<T, kBin>(row);
    }
  };
};

// Runs a kernel that takes one row at a time, in the order that impulses must be put in.
template <class Kernel>
struct RowByRow {
  Kernel kernel;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    run_rows(row, row + Lanes<T>::kWidth);
  }

 private:
  SCREE_APART void run_rows(Index first, Index end) const {
    for (Index row = first; row < end; ++row) kernel(row);
  }
};

}  // namespace scree::kernels

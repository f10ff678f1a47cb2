#pragma once

#include "kernels/device/lanes.h"
#include "kernels/state/counters.h"

// The solver's record of each contact. Rows are binned by their number of points, so that no lane idles.
// Lean rows come first. They have one point, and neither of their bodies turns, so the hot passes leave their arms
// alone.
namespace scree::kernels {

// Where each number lies in a row of so many points.
struct RowFields {
  static constexpr Index kNormal = 0;
  static constexpr Index kArmA = 3;
  static constexpr Index kArmB = 6;
  static constexpr Index kFriction = 9;
  static constexpr Index kDebt = 10;
  static constexpr Index kRestitution = 11;  // 0 unless some point approaches
  static constexpr Index kResponse = 12;     // a Response, or for one point only what couples friction to the normal

  // Within a point. Impulses are along the normal and the two tangents.
  static constexpr Index kSeparation = 0;  // at the start of the step
  static constexpr Index kBias = 1;        // of this substep
  static constexpr Index kNormalResponse = 2;
  static constexpr Index kTangentMass = 3;
  static constexpr Index kSummed = 4;  // over the substeps so far
  static constexpr Index kSolved = 7;
  static constexpr Index kApplied = 10;  // kSolved, carried on by momentum
  static constexpr Index kOffset = 13;   // u and v; left out for one point

  Index points;

  [[nodiscard]] SCREE_INLINE constexpr Index point(Index j) const {
    return points == 1 ? kResponse + 2 + j * kOffset : kResponse + 21 + j * (kOffset + 2);
  }
  [[nodiscard]] SCREE_INLINE constexpr Index count() const { return point(points); }
};

struct alignas(16) RowLinks {
  Index a;
  Index b;
  Index slot_a;  // kNoIndex unless the body is dynamic
  Index slot_b;
};

template <Index kCount>
using PointCount = std::integral_constant<Index, kCount>;

template <Index kTile>
struct Rows {
  Span<const Index> counters;
  Span<float> pool;
  Span<RowLinks> links;

  [[nodiscard]] SCREE_INLINE Index points_of(Index row) const {
    Index points = 1;
    for (Index bin = 2; bin < kBins; ++bin) points += row >= counters[kBinFirstRow + bin] ? 1 : 0;
    return points;
  }

  [[nodiscard]] SCREE_INLINE bool is_lean(Index row) const { return row < counters[kBinFirstRow + 1]; }
  [[nodiscard]] SCREE_INLINE Index bin_of(Index row, Index points) const {
    return points == 1 && is_lean(row) ? 0 : points;
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE TiledRow<T, kTile> fields(Index row, Index points) const {
    if (points == 1) return {pool, 0, RowFields{1}.count(), row};
    return {pool, counters[kBinFirstLine + points], RowFields{points}.count(), row - counters[kBinFirstRow + points]};
  }

  // The row's position among the contacts sorted by bin, or kNoIndex if it only pads a tile.
  [[nodiscard]] SCREE_INLINE Index rank_of(Index row, Index points) const {
    const Index bin = bin_of(row, points);
    const Index rank = counters[kBinFirstContact + bin] + row - counters[kBinFirstRow + bin];
    return rank < counters[kBinFirstContact + bin + 1] ? rank : kNoIndex;
  }

  // Calls work(PointCount<n>) with the row's number of points.
  template <class Work>
  SCREE_INLINE void dispatch(Index row, Work work) const {
    switch (points_of(row)) {
      case 1:
        return work(PointCount<1>{});
      case 2:
        return work(PointCount<2>{});
      case 3:
        return work(PointCount<3>{});
      default:
        return work(PointCount<4>{});
    }
  }

  // The records of a lane's worth of rows' bodies; `side` is &RowLinks::a or &RowLinks::b.
  template <class T>
  [[nodiscard]] SCREE_INLINE WideTwist<T> gather(Span<const Twist> by_body, Index row, Index RowLinks::*side) const {
    const RowLinks* own = links.readable(row, Lanes<T>::kWidth);
    return Lanes<T>::gather([&](Index lane) { return Lanes<T>::load_record(by_body, own[lane].*side); });
  }

  template <class T>
  SCREE_INLINE void scatter(Span<Twist> slots, Index row, Index RowLinks::*side, const WideTwist<T>& impulse) const {
    const RowLinks* own = links.readable(row, Lanes<T>::kWidth);
    Lanes<T>::scatter(impulse, [&](Index lane, const typename Lanes<T>::Record& record) {
      const Index slot = own[lane].*side;
      if (slot != kNoIndex) Lanes<T>::store_record(slots, slot, record);
    });
  }
};

}  // namespace scree::kernels

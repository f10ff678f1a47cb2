#pragma once

#include "kernels/core/math/lanes.h"

#if !defined(__CUDACC__) && !defined(SCREE_CHECKED)
#include "kernels/core/device/cpu/simd.h"
#endif

namespace scree::kernels {

// The lane type with which one thread of any kernel reads through an array. No result depends on its width.
#if defined(__CUDACC__) || defined(SCREE_CHECKED)
using ScanLane = float;
#else
using ScanLane = Simd<kWidestSimd>;
#endif

// Such an array needs room for this many elements past any that is read.
inline constexpr Index kWidestScan = 8;

// A scan table holds four numbers for each element, in tiles of kWidestScan. Calls visit(xyz, w) for each lane's worth
// of them.
template <class Visit>
SCREE_INLINE void scan_table(Span<const float> table, Index first, Index count, Visit visit) {
  for (Index i = 0; i < count; i += Lanes<ScanLane>::kWidth) {
    const Index at = (first + i / kWidestScan * kWidestScan) * 4 + i % kWidestScan;
    const auto load = [&](Index part) { return Lanes<ScanLane>::load_unaligned(table, at + part * kWidestScan); };
    visit(Wide3<ScanLane>{load(0), load(1), load(2)}, load(3));
  }
}

// The first element with the highest score(xyz, w), counted from `first`.
template <class Score>
SCREE_INLINE Index best_in_table(Span<const float> table, Index first, Index count, Score score) {
  using T = ScanLane;
  T best(-kHuge);
  T minus_place(0.0F);
  T minus_next = -Lanes<T>::numbers();
  scan_table(table, first, count, [&](const Wide3<T>& xyz, T w) {
    const T value = score(xyz, w);
    minus_place = select(value > best, minus_next, minus_place);
    best = max(value, best);
    minus_next = minus_next - T(static_cast<float>(Lanes<T>::kWidth));
  });
  minus_place = select(best >= Lanes<T>::across_max(best), minus_place, T(-kHuge));
  return static_cast<Index>(static_cast<int>(-Lanes<T>::lane(Lanes<T>::across_max(minus_place), 0)));
}

}  // namespace scree::kernels

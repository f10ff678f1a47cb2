#pragma once

#include "kernels/device/device.h"

namespace scree::kernels {

inline constexpr Index kMaxPoints = 4;    // in a manifold
inline constexpr Index kPairClasses = 6;  // see PairClass

// Positions in the array of counts and flags that lives on the device.
enum Counter : Index {
  // Set by the host before a run of steps.
  kHalt,  // a Halt. Only once() kernels write it.
  kStepsRun,
  kBodies,
  kPaddedBodies,
  kPlanes,
  kHashSlots,
  // Of the last committed step.
  kCachedContacts,
  kCachedPoints,
  kLastPairs,
  kEpaFallbacksInRun,
  // Scratch from here on, zeroed as a step begins.
  kFirstScratch,
  kFaultyBody = kFirstScratch,  // the complement of its index, so that a maximum finds the lowest
  kPairsSeen,
  kGridEntries,
  kOccupiedLevels,  // a bit for each
  kPairs,
  kManifolds,
  kDeepPairs,
  kEpaFallbacks,
  kContacts,
  kPoints,
  kRows,
  kRowLines,
  kChunks,
  kChunksWanted,
  kAnyDebt,
  kAnyImpact,
  // The counts of the passes that most steps skip: the real count, or 0.
  kDebtRows,
  kDebtBodies,
  kDebtChunks,
  kImpactRows,
  kImpactBodies,
  kImpactChunks,
  kClassStart,
  kClassSize = kClassStart + kPairClasses,
  // Contacts are binned by their number of points. A bin's rows are padded to whole tiles.
  kBinFirstContact = kClassSize + kPairClasses,
  kBinFirstRow = kBinFirstContact + kMaxPoints + 1,
  kBinFirstLine = kBinFirstRow + kMaxPoints,
  kBinFirstPoint = kBinFirstLine + kMaxPoints,
  kCounterCount = kBinFirstPoint + kMaxPoints,
};

enum Halt : Index { kRunning, kNeedsRoom, kTooManyPairs, kNonFinite };

using Counters = Span<Index>;

inline Count count_of(Counters counters, Index counter, std::size_t most) {
  return {counters.data() + counter, static_cast<Index>(most)};
}

// Publishes a count. If it does not fit, the rest of the step is skipped; the host then grows the buffers and redoes
// it.
SCREE_INLINE void require(Counters counters, Counter counter, Index needed, std::size_t capacity) {
  counters.set(counter, needed);
  if (needed > capacity) counters.set(kHalt, kNeedsRoom);
}

SCREE_INLINE void blame(Counters counters, Index body) { counters.atomic_max(kFaultyBody, ~body); }

// The sizes of the buffers that grow, each named after its counter.
struct Capacity {
  Index pairs = 0;
  Index manifolds = 0;
  Index contacts = 0;
  Index points = 0;
  Index row_lines = 0;
  Index chunks = 0;
};

struct BeginStep {
  Counters counters;

  SCREE_HD void operator()() const {
    for (Index i = kFirstScratch; i < kCounterCount; ++i) counters.set(i, 0);
  }
};

}  // namespace scree::kernels

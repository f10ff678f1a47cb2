#pragma once

#include "kernels/core/device/device.h"

namespace scree::kernels {

inline constexpr Index kMaxPoints = 4;          // in a manifold
inline constexpr Index kBins = kMaxPoints + 1;  // of contacts: those of two spheres, then by their number of points
inline constexpr Index kGridLevels = 32;
inline constexpr Index kPairClasses = 6;  // see PairClass

// Positions in the array of counts and flags that lives on the device.
enum Counter : Index {
  // Set by the host before a run of steps.
  kStatus,  // a StepStatus. Only kernels of one thread write it.
  kStepsRun,
  kBodies,
  kPaddedBodies,
  kPlanes,
  kWorlds,
  kNodes,
  kNodeChunks,
  kServos,
  // Of the last committed step.
  kCachedContacts,
  kCachedPoints,
  kLastPairs,
  kEpaFallbacksInRun,
  kRedosInRun,
  kStepLow,  // the steps done since the start
  kStepHigh,
  kSleepers,
  kDormantContacts,
  kDormantPoints,
  kGoneBodies,
  // For the next try of a step.
  kWakeBodies,  // every body if some island was disturbed, else 0
  kAnyLoad,
  kRedos,  // tries so far in which a body strayed
  // Under a penalty model, whose steps may halt between two beats. See beats.h.
  kBeat,         // those of this step that are done
  kBeatsRun,     // since the contacts were last stored
  kListIsStale,  // a Staleness, of the list of neighbours
  kTrials,       // a TrialStage
  kStoredContacts,
  // Tasks for the host, between steps.
  kNewSleepers,
  kMergedContacts,
  // Scratch from here on, zeroed as a step begins.
  kFirstScratch,
  kFaultyBody = kFirstScratch,  // the complement of its id, so that a maximum finds the lowest
  kCrowdedBody,                 // its id
  kAnyCrowdedWorld,
  kPairsSeen,
  kPiecesSeen,
  kAnyMoved,
  kMovedBodies,  // roughly
  kGridBodies,
  kGridSlots,
  kGridEntries,
  kSlotTreeBodies,  // all, if some slot is full
  kOccupiedLevels,  // a bit for each
  kMovedLevels,
  kCruisingLevels,
  kThreatEntries,  // the grid's, if some body may cruise
  kBodyPairs,      // where kPairs counts their pieces
  kPairs,
  kManifolds,
  kDeepPairs,
  kDeepWorkers,
  kTurningPairs,
  kEpaFallbacks,
  kContacts,
  kPoints,
  kRows,
  kRowLines,
  kSlots,
  kChunks,
  kChunksWanted,
  kChunkSlots,  // they come after the others
  kLinkContacts,
  kLoadRounds,
  kLoadRoundsWanted,
  kTrackedRows,
  kBurdenedRows,
  kArrivals,
  kBlowRows,  // the most that one solve has wanted
  kAnyInitialPenetration,
  kAnyImpact,
  kAnyRetry,
  kAnyStill,
  // The counts of the passes that most steps skip: the real count, or 0.
  kLoadedBodies,
  kPartnerBodies,
  kLendingGangs,
  kStruckGangs,
  kGluedSolverBodies,
  kGluedJointLanes,
  kGluedNodes,
  kOpenAggregates,  // these two are 0 again once the loads have been found
  kOpenStructures,
  kInitialPenetrationRows,
  kInitialPenetrationBodies,
  kInitialPenetrationChunks,
  kSeamPairs,
  kSeamManifolds,
  kImpactRows,
  kArrivingRows,
  kIncidentRows,
  kIncidentBodies,
  kUntrackedRows,
  kTrackedBodies,
  kOwedBodies,
  // A solve on a few rows: those that have been listed, and then those of them that the launches cover.
  kWantedRows,
  kWantedBodies,
  kListedRows,
  kListedBodies,
  kStruckBodies,
  kBurdenedBodies,
  kUnsettled,
  kStillMoving,
  kFastPairs,
  kFastRows,
  kCrushPairs,
  kCrushRows,
  kCrushBodies,
  kRestingBodies,
  kRestingContacts,
  kIslandBodies,
  kIslandContacts,
  kUnsolvedNodes,
  kUnsolvedNodeChunks,
  // Under a penalty model. They last as long as its list.
  kWallRows,
  kVirialGroups,
  kAnyWall,
  kFarthestGrain,  // the bits of a float
  // By level of the grid.
  kLevelExtent,                              // the bits of a positive float, which order as it does
  kLevelMoved = kLevelExtent + kGridLevels,  // 2 if some body may cruise
  kClassStart = kLevelMoved + kGridLevels,
  kClassSize = kClassStart + kPairClasses,
  // A bin's rows are padded to whole tiles.
  kBinFirstContact = kClassSize + kPairClasses,
  kBinFirstRow = kBinFirstContact + kBins,
  kBinEndRow = kBinFirstRow + kBins,  // where its padding begins
  kBinFirstLine = kBinEndRow + kBins,
  kBinFirstPoint = kBinFirstLine + kBins,
  kCounterCount = kBinFirstPoint + kBins,
};

// The device itself goes on after kRedo, with the next launch of the step.
// With kEventsNeedRoom the step has been committed, and only its events are still to be found.
enum StepStatus : Index {
  kRunning,
  kRedo = kPassingHalt,
  kNeedsRoom,
  kHostTasks,
  kTooManyPairs,
  kNonFinite,
  kEventsNeedRoom,
  // Under a penalty model.
  kNeedsList,
  kNeedsContacts
};

enum Staleness : Index { kListHolds, kOutdated, kOutrun };
enum TrialStage : Index { kNoTrials, kTrialsPlaced, kTrialsScreened };

using Counters = Span<Index>;

inline Count count_of(Counters counters, Index counter, std::size_t most) {
  return {counters.data() + counter, static_cast<Index>(most)};
}

// In the host's copy of the counters.
inline void count_bodies(Index bodies, Index tile, std::vector<Index>& counters) {
  counters[kBodies] = bodies;
  counters[kPaddedBodies] = (bodies + tile - 1) / tile * tile;
  if (counters[kWakeBodies] != 0) counters[kWakeBodies] = bodies;
}

// Publishes a count. If it does not fit, the rest of the step is skipped; the host then grows the buffers and redoes
// it.
SCREE_INLINE void require(Counters counters, Counter counter, Index needed, std::size_t capacity) {
  counters.set(counter, needed);
  if (needed > capacity) counters.set(kStatus, kNeedsRoom);
}

SCREE_INLINE std::uint64_t steps_done(Counters counters) {
  return std::uint64_t{counters[kStepHigh]} << 32U | counters[kStepLow];
}

SCREE_INLINE Index bin_of_row(Span<const Index> counters, Index row) {
  Index bin = 0;
  for (Index later = 1; later < kBins; ++later) bin += row >= counters[kBinFirstRow + later] ? 1 : 0;
  return bin;
}

// The sizes of the buffers that grow, each named after its counter.
struct Capacity {
  Index pairs = 0;
  Index manifolds = 0;
  Index contacts = 0;
  Index points = 0;
  Index row_lines = 0;
  Index slots = 0;
  Index chunks = 0;
  Index link_contacts = 0;
  Index tracked_rows = 0;
  Index blow_rows = 0;
  Index corrections = 0;  // 1 once kAnyInitialPenetration has been
  Index slot_tree = 0;    // 1 once some slot has been full
  // These are named after tallies.
  Index sensor_pairs = 0;
  Index sightings = 0;
  Index overlap_pairs = 0;
  Index events = 0;

  // Each bin is padded to whole tiles.
  [[nodiscard]] Index rows(Index tile) const { return contacts + kBins * tile; }
};

struct ResumeAfterRedo {
  Counters counters;

  SCREE_HD void operator()() const {
    if (counters[kStatus] == kRedo) counters.set(kStatus, kRunning);
  }
};

struct BeginStep {
  Counters counters;

  SCREE_HD void operator()() const {
    for (Index i = kFirstScratch; i < kCounterCount; ++i) counters.set(i, 0);
    counters.set(kWakeBodies, 0);
    if (counters[kAnyLoad] != 0) counters.set(kLoadedBodies, counters[kBodies]);
  }
};

SCREE_INLINE void count_step(Counters counters) {
  counters.set(kStepLow, counters[kStepLow] + 1);
  if (counters[kStepLow] == 0) counters.set(kStepHigh, counters[kStepHigh] + 1);
  counters.set(kStepsRun, counters[kStepsRun] + 1);
}

struct EndStep {
  Counters counters;

  SCREE_HD void operator()() const {
    counters.set(kRedos, 0);
    counters.set(kAnyLoad, 0);
    counters.set(kLoadedBodies, 0);
    if (counters[kNewSleepers] != 0) counters.set(kStatus, kHostTasks);
  }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/core/shapes/shape.h"

// Sensors, and what touched what at the end of the last step.
namespace scree::kernels {

struct alignas(16) SensorSpec {
  Float4 position;  // of its shape's centre of mass, then the scale
  Float4 orientation;
  Index id;
  Index shape;
  Index mask;
  Index flags;

  static constexpr Index kSeesStatic = 1;
  static constexpr Index kReportsStays = 2;
};

enum OverlapPairKind : Index { kTouching, kSensed };

// Of ids: the lower body and the higher one, or a sensor and a body.
struct OverlapPairKey {
  Index kind;
  Index first;
  Index second;

  friend SCREE_INLINE bool operator<(const OverlapPairKey& x, const OverlapPairKey& y) {
    if (x.kind != y.kind) return x.kind < y.kind;
    return x.first < y.first || (x.first == y.first && x.second < y.second);
  }
};

struct alignas(16) OverlapPair {
  OverlapPairKey key;
  Index reports_stays = 0;
  Float4 impulse{};  // on the second, since it began
  Float4 point{};
  Float4 normal{};
};

enum Change : Index { kBegan, kStayed, kEnded };

struct alignas(16) EventRecord {
  OverlapPair overlap_pair;
  std::uint64_t step;
  Index change;
  Index spare = 0;
};

// Positions in the array of counts that goes with these.
enum Tally : Index {
  kSensorNodes,
  kContactMask,   // 0 if contacts give no events
  kLeastImpulse,  // the bits of a float
  kOverlapPairs,
  kEvents,  // in the log, which the host empties after each run of steps
  // Of one step.
  kFirstOwnTally,
  kSensingBodies = kFirstOwnTally,
  kWatchedContacts,
  kSensorPairs,
  kCandidates,  // the last two together
  kSightings,
  kTouches,  // among them
  kNextOverlapPairs,
  kNextEvents,
  kTallyCount,
};

// All are empty until a world has had a sensor or contact events.
template <template <class> class Array>
struct SenseArrays {
  Array<SensorSpec> sensors;         // by rising id
  Array<TreeNode> tree;              // one for each world, end to end; a leaf links to one sensor
  Array<Index> first_node;           // by world, and one past the last
  Array<OverlapPair> overlap_pairs;  // in order
  Array<EventRecord> log;            // in no fixed order
  Array<Index> tallies;
};

// Calls visit() with the same array of each set.
template <class Visit, class... Sets>
void each_sense_array(Visit visit, Sets&... sets) {
  visit(sets.sensors...);
  visit(sets.tree...);
  visit(sets.first_node...);
  visit(sets.overlap_pairs...);
  visit(sets.log...);
  visit(sets.tallies...);
}

using Senses = SenseArrays<Span>;

}  // namespace scree::kernels

#pragma once

#include "kernels/lifecycle/events/sense_work.h"

// Events are the differences between the last step's overlap pairs and this one's sightings. Nothing that outlasts the
// step changes until they are known to fit.
namespace scree::kernels {

SCREE_INLINE void log_event(const SenseWork& work, const OverlapPair& overlap_pair, Change change) {
  const Index place = work.senses.tallies.atomic_add(kNextEvents, 1);
  if (place < work.senses.log.size())
    work.senses.log.set(place, {overlap_pair, steps_done(work.world.counters), change});
}

struct BeginSensing {
  SenseWork work;

  SCREE_HD void operator()() const {
    const Span<Index>& tallies = work.senses.tallies;
    for (Index i = kFirstOwnTally; i < kTallyCount; ++i) tallies.set(i, 0);
    if (tallies[kSensorNodes] > 0) tallies.set(kSensingBodies, work.world.counters[kBodies]);
    if (tallies[kContactMask] != 0) tallies.set(kWatchedContacts, work.world.counters[kCachedContacts]);
    tallies.set(kNextEvents, tallies[kEvents]);
  }
};

struct PlanCandidates {
  SenseWork work;

  SCREE_HD void operator()() const {
    work.require(kSensorPairs, work.tally(kSensorPairs), work.pairs.size());
    work.senses.tallies.set(kCandidates, work.tally(kWatchedContacts) + work.tally(kSensorPairs));
  }
};

struct PlanSightings {
  SenseWork work;

  SCREE_HD void operator()() const {
    work.require(kSightings, work.marked_before[work.tally(kCandidates)], work.sightings.size());
    work.senses.tallies.set(kTouches, work.marked_before[work.tally(kWatchedContacts)]);
  }
};

// Marks the overlap pairs that go on unseen: the touches of sleepers, which have no contacts in the cache.
struct EndOverlapPairs {
  SenseWork work;

  SCREE_HD void operator()(Index i) const {
    const OverlapPair& overlap_pair = *work.senses.overlap_pairs.readable(i, 1);
    const bool seen = look_up(work.sightings, work.tally(kSightings), overlap_pair.key).found;
    const bool sleeps = !seen && is_dormant(overlap_pair.key);
    work.marks.set(i, sleeps ? 1 : 0);
    if (!seen && !sleeps) log_event(work, overlap_pair, kEnded);
  }

 private:
  [[nodiscard]] SCREE_INLINE bool is_dormant(const OverlapPairKey& key) const {
    if (key.kind != kTouching || work.tally(kContactMask) == 0) return false;
    const WorldView& world = work.world;
    const Index a = world.find_body(key.first);
    const Index b = world.find_body(key.second);
    return a != kNoIndex && b != kNoIndex && (world.bodies.traits[a].has_slept() || world.bodies.traits[b].has_slept());
  }
};

// This and the next merge two lists that are in order.
struct BeginOverlapPairs {
  SenseWork work;

  SCREE_HD void operator()(Index i) const {
    OverlapPair overlap_pair = work.sightings[i];
    const Lookup before = look_up(work.senses.overlap_pairs, work.tally(kOverlapPairs), overlap_pair.key);
    if (!before.found || overlap_pair.reports_stays != 0)
      log_event(work, overlap_pair, before.found ? kStayed : kBegan);
    if (before.found) {
      const Vec3 impulse = overlap_pair.impulse.xyz();
      overlap_pair = work.senses.overlap_pairs[before.place];
      overlap_pair.impulse = pack(overlap_pair.impulse.xyz() + impulse);
    }
    work.next_overlap_pairs.set(i + work.marked_before[before.place], overlap_pair);
  }
};

struct KeepDormantOverlapPairs {
  SenseWork work;

  SCREE_HD void operator()(Index i) const {
    const Index place = work.place_of(i);
    if (place == kNoIndex) return;
    const OverlapPair overlap_pair = work.senses.overlap_pairs[i];
    work.next_overlap_pairs.set(place + look_up(work.sightings, work.tally(kSightings), overlap_pair.key).place,
                                overlap_pair);
  }
};

struct AcceptEvents {
  SenseWork work;

  SCREE_HD void operator()() const {
    const Senses& senses = work.senses;
    const Index overlap_pairs = work.tally(kSightings) + work.marked_before[work.tally(kOverlapPairs)];
    work.require(kNextOverlapPairs, overlap_pairs, senses.overlap_pairs.size());
    work.require(kNextEvents, work.tally(kNextEvents), senses.log.size());
    if (work.world.counters[kStatus] != kRunning) return;
    senses.tallies.set(kOverlapPairs, overlap_pairs);
    senses.tallies.set(kEvents, work.tally(kNextEvents));
  }
};

struct CommitOverlapPairs {
  SenseWork work;

  SCREE_HD void operator()(Index i) const { work.senses.overlap_pairs.set(i, work.next_overlap_pairs[i]); }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/lifecycle/events/sense_work.h"

// Events are the differences between the last step's relations and this one's sightings. Nothing that outlasts the step
// changes until they are known to fit.
namespace scree::kernels {

SCREE_INLINE void log_event(const SenseWork& work, const Relation& relation, Change change) {
  const Index place = work.senses.tallies.atomic_add(kNextEvents, 1);
  if (place < work.senses.log.size()) work.senses.log.set(place, {relation, steps_done(work.world.counters), change});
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

// Marks the relations that go on unseen: the touches of sleepers, which have no contacts in the cache.
struct EndRelations {
  SenseWork work;

  SCREE_HD void operator()(Index i) const {
    const Relation& relation = *work.senses.relations.readable(i, 1);
    const bool seen = look_up(work.sightings, work.tally(kSightings), relation.key).found;
    const bool sleeps = !seen && is_dormant(relation.key);
    work.marks.set(i, sleeps ? 1 : 0);
    if (!seen && !sleeps) log_event(work, relation, kEnded);
  }

 private:
  [[nodiscard]] SCREE_INLINE bool is_dormant(const RelationKey& key) const {
    if (key.kind != kTouching || work.tally(kContactMask) == 0) return false;
    const WorldView& world = work.world;
    const Index a = world.find_body(key.first);
    const Index b = world.find_body(key.second);
    return a != kNoIndex && b != kNoIndex && (world.bodies.traits[a].has_slept() || world.bodies.traits[b].has_slept());
  }
};

// This and the next merge two lists that are in order.
struct BeginRelations {
  SenseWork work;

  SCREE_HD void operator()(Index i) const {
    Relation relation = work.sightings[i];
    const Lookup before = look_up(work.senses.relations, work.tally(kRelations), relation.key);
    if (!before.found || relation.reports_stays != 0) log_event(work, relation, before.found ? kStayed : kBegan);
    if (before.found) {
      const Vec3 impulse = relation.impulse.xyz();
      relation = work.senses.relations[before.place];
      relation.impulse = pack(relation.impulse.xyz() + impulse);
    }
    work.next_relations.set(i + work.marked_before[before.place], relation);
  }
};

struct KeepDormantRelations {
  SenseWork work;

  SCREE_HD void operator()(Index i) const {
    const Index place = work.place_of(i);
    if (place == kNoIndex) return;
    const Relation relation = work.senses.relations[i];
    work.next_relations.set(place + look_up(work.sightings, work.tally(kSightings), relation.key).place, relation);
  }
};

struct AcceptEvents {
  SenseWork work;

  SCREE_HD void operator()() const {
    const Senses& senses = work.senses;
    const Index relations = work.tally(kSightings) + work.marked_before[work.tally(kRelations)];
    work.require(kNextRelations, relations, senses.relations.size());
    work.require(kNextEvents, work.tally(kNextEvents), senses.log.size());
    if (work.world.counters[kHalt] != kRunning) return;
    senses.tallies.set(kRelations, relations);
    senses.tallies.set(kEvents, work.tally(kNextEvents));
  }
};

struct CommitRelations {
  SenseWork work;

  SCREE_HD void operator()(Index i) const { work.senses.relations.set(i, work.next_relations[i]); }
};

}  // namespace scree::kernels

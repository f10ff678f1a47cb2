#include "kernels/core/device/target.h"
#include "kernels/systems/contacts/sparse/burdens.h"
#include "kernels/systems/contacts/sparse/follow_rows.h"
#include "kernels/systems/contacts/sparse/impacts.h"
#include "kernels/systems/contacts/sparse/link_patches.h"
#include "kernels/systems/contacts/sparse/tracked_rows.h"

namespace scree::kernels {

struct PlanBlows {
  Counters counters;
  bool has_lists;

  SCREE_HD void operator()() const {
    if (!has_lists)
      return require(counters, kBlowRows,
                     counters[kArrivals] + counters[kBurdenedRows] + min(counters[kUntrackedRows], 1U), 0);
    if (counters[kAnyImpact] != 0) counters.set(kImpactRows, counters[kRows]);
    if (counters[kAnyImpact] + counters[kBurdenedRows] + counters[kArrivals] + counters[kUntrackedRows] == 0) return;
    counters.set(kIncidentRows, counters[kRows]);
    counters.set(kIncidentBodies, counters[kBodies]);
  }
};

template <class Device>
void SparseSolver<Device>::begin(const Work& work, const Collisions& found, const ContactGraph& graph) const {
  constexpr Index kTile = Device::kTile;
  const Span<const Index> pair_of_row = graph.pair;
  const WorldView& world = work.world;
  const std::size_t rows = work.solver.rows.sides.size();
  const Joints joints = world_.joint_view();
  if (joints.specs.size() > 0)
    device_.for_each(count_of(joints.sizes, kJointCount, joints.specs.size()), NoteJointed{joints, world.notes});
  if (world_.layout.any_concave() || (world_.layout.any_corners() && world_.layout.any_rollers()))
    device_.for_each(count(kRows, rows), FindTaut<kTile>{work});
  if (world_.layout.has(ShapeKind::kSolid)) {
    const FindHurried<kTile> find{work, found, pair_of_row};
    device_.for_each(count(kRows, rows), find);
    device_.for_each(count(kRows, rows), CountPatches<kTile>{find});
  }
  device_.for_each(world.body_count(), FindTracked<kTile>{work});
  if (world_.layout.any_burden) device_.for_each(count(kRows, rows), ListBurdens<kTile>{{{work, Blow::kBurden, 0}}});
  together(device_,
           Each{graph.thread_partitions.over(count(kArrivingRows, rows)), ListArrivals<kTile>{work, work.arrivals}},
           Each{count(kBodies, world.bends.size()), ClearBends{world.bends}},
           Each{count(kUntrackedRows, rows), ListTracked<kTile>{{work}, found, pair_of_row, true}},
           Then{PlanBlows{world.counters, has_blows_}},
           Then{PlanTracking{world.counters, static_cast<Index>(work.tracked.size())}});
  if (!has_blows_) return;
  device_.for_each(world.body_count(kIncidentBodies), ClearBlownBodies<kTile>{work});
  device_.for_each(graph.thread_partitions.over(count(kIncidentRows, rows)), ListIncidents<kTile>{work});
}

// Until some row has needed it, this only counts those that impacts have added.
template <class Device>
void SparseSolver<Device>::track(const Work& work, const Collisions& found, Span<const Index> pair_of_row,
                                 Index done) const {
  constexpr Index kTile = Device::kTile;
  const Tracking<kTile> tracking{work};
  const Count rows = count(kTrackedRows, work.tracked.size());
  if (done > 0 && can_bounce()) {
    together(device_,
             Each{count(kUntrackedRows, work.solver.rows.sides.size()),
                  ListTracked<kTile>{tracking, found, pair_of_row, false}},
             Then{PlanTracking{work.world.counters, rows.most}});
  }
  const RenewPatches<kTile> renew{tracking, found, pair_of_row, done};
  if (world_.layout.has(ShapeKind::kSolid) && done > 0) {
    device_.for_each(count(kLinkContacts, work.of_links.all.size()), RenewLinkPatches<kTile>{renew});
    device_.for_each(count(kLinkContacts, work.of_links.all.size()), TakeLinkPatches<kTile>{renew});
  }
  if (rows.most == 0) return;
  device_.for_each(work.world.body_count(kTrackedBodies), RenewInertia<kTile>{tracking});
  if (world_.layout.has(ShapeKind::kSolid)) device_.for_each(rows, renew);
  device_.for_each(rows, FollowRows<kTile>{tracking, found, pair_of_row, done});
  device_.for_each(rows, SplitTracked<kTile>{tracking});
}

template <class Device>
void SparseSolver<Device>::solve_impacts(const Work& work, Index done) const {
  constexpr Index kTile = Device::kTile;
  if (!has_blows_) return;
  const Impacts<kTile> impacts{{work, Blow::kImpact, done}};
  together(device_,
           EachLane{count(kImpactRows, can_bounce() ? work.solver.rows.sides.size() : 0),
                    OverRows<FindImpacts<kTile>>{{impacts}}},
           Each{count(kArrivals, work.arrivals.size()), FindArrivals<kTile>{impacts}});
  cooperate(device_, static_cast<Index>(work.blows.size()), SolveImpacts<kTile>{impacts});
}

template <class Device>
void SparseSolver<Device>::solve_burdens(const Work& work, Index done) const {
  constexpr Index kTile = Device::kTile;
  if (!has_burdens()) return;
  const Burdens<kTile> burdens{{work, Blow::kBurden, done}};
  together(device_, Each{count(kBurdenedRows, work.burdens.size()), FindOverloads<kTile>{burdens}},
           Each{count(kTrackedRows, work.tracked.size()), FindStrains<kTile>{burdens}});
  cooperate(device_, static_cast<Index>(work.blows.size()), SolveBurdens<kTile>{burdens});
}

template <class Device>
void SparseSolver<Device>::carry_burdens(const Work& work, Index done) const {
  if (done == 0 || !has_burdens()) return;
  device_.for_each(count(kBurdenedBodies, work.struck_bodies.size()),
                   CarryBurdens<Device::kTile>{{{work, Blow::kBurden, done}}});
}

template <class Device>
void SparseSolver<Device>::finish(const Work& work) const {
  constexpr Index kTile = Device::kTile;
  if (work.owed.size() > 0) device_.for_each(work.world.body_count(kOwedBodies), PayLinks<kTile>{work});
  if (work.tracked.size() > 0) device_.for_each(work.world.body_count(kTrackedBodies), JoinTurns<kTile>{{work}});
}

template <class Device>
void SparseSolver<Device>::report(const Work& work) const {
  device_.for_each(count(kTrackedRows, work.tracked.size()), ReportTracked<Device::kTile>{{work}});
}

template class SparseSolver<Target>;

}  // namespace scree::kernels

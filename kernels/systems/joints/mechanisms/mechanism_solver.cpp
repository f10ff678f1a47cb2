#include "kernels/core/device/target.h"
#include "kernels/systems/joints/commit_joints.h"
#include "kernels/systems/joints/mechanisms/gang_passes.h"

namespace scree::kernels {

struct RequireLinkContacts {
  Counters counters;
  Index capacity;

  SCREE_HD void operator()() const { require(counters, kLinkContacts, counters[kLinkContacts], capacity); }
};

struct PendingRecords {
  Span<const Index> acts;
  Span<const JointRecord> pending;

  [[nodiscard]] SCREE_INLINE bool acted(Index place) const { return place < acts.size() && acts[place] != 0; }
  SCREE_INLINE void read(Index place, JointKind /*kind*/, JointRecord& record) const { record = pending[place]; }
};

template <class Device>
void MechanismSolver<Device>::ask_for(Scratch<Device>& scratch, const Capacity& capacity) {
  constexpr Lifetime kSolve{Stage::kSolve, Stage::kCommit};
  const auto& joints = world_.joints;
  scratch.ask(kSolve, capacity.link_contacts, scratch_.contacts.all);
  scratch.ask(kSolve, 2 * std::size_t{capacity.link_contacts}, scratch_.contacts.entries);
  scratch.ask(kSolve, 2 * joints.link_of_body.size(), scratch_.contacts.heads);
  scratch.ask(kSolve, joints.body_of_link.size(), scratch_.outcomes, scratch_.receipts, scratch_.borne);
  scratch.ask(kSolve, world_.layout.any_restitution ? joints.body_of_link.size() : 0, scratch_.struck);
  scratch.ask(kSolve, joints.gangs.size(), scratch_.flags);
  scratch.ask(kSolve, world_.joint_layout.room, scratch_.room);
  scratch.ask(kSolve, world_.joint_layout.gang_joints, scratch_.pending);
  scratch.ask({Stage::kBroadPhase, Stage::kCommit}, world_.joint_layout.gang_joints, scratch_.acts);
}

template <class Device>
void MechanismSolver<Device>::find_links() const {
  if (!any()) return;
  device_.for_each(count(kGangCount, world_.joints.gangs.size()),
                   FindLinks{world_.view(), world_.joint_view(), scratch_.acts});
}

template <class Device>
void MechanismSolver<Device>::begin(const View& solver, Span<const float> hefts) const {
  if (!any()) return;
  const WorldView world = world_.view();
  device_.for_each(world.body_count(), ClearHeads{scratch_.contacts.heads});
  together(device_,
           Each{count_of(world.counters, kRows, solver.rows.sides.size()),
                ListLinkContacts<Device::kTile>{world, solver, scratch_.contacts, hefts}},
           Then{RequireLinkContacts{world.counters, static_cast<Index>(scratch_.contacts.all.size())}});
  device_.for_each(world.body_count(kPartnerBodies), SortPartnersContacts{world, scratch_.contacts});
  device_.for_each(count(kGangCount, scratch_.flags.size()),
                   SurveyGangs<Device::kTile>{{world, solver, world_.joint_view(), scratch_}});
  park_groups(solver, true);
}

template <class Device>
void MechanismSolver<Device>::park_groups(const View& solver, bool parks) const {
  device_.for_each_lane(count_of(world_.counters.span(), kPaddedBodies, solver.motion.size()),
                        ParkGroups<Device::kTile>{world_.view(), solver, parks});
}

template <class Device>
void MechanismSolver<Device>::over_gangs(const View& solver, Index pass, Index substeps_done) const {
  const std::size_t most = scratch_.flags.size();
  device_.for_each(
      pass == kLend || pass == kOffer
          ? count_of(world_.counters.span(), pass == kLend ? kLendingGangs : kStruckGangs, most)
          : count(kGangCount, most),
      SolveGangs<Device::kTile, DoublesOf<Device>>{
          {world_.view(), solver, world_.joint_view(), scratch_}, static_cast<GangPass>(pass), substeps_done});
}

template <class Device>
void MechanismSolver<Device>::push_partners(const View& solver, bool anew, bool is_last) const {
  const WorldView world = world_.view();
  device_.for_each(world.body_count(kPartnerBodies),
                   PushPartners<Device::kTile>{world, solver, scratch_.contacts, scratch_.receipts, anew, is_last});
}

template <class Device>
void MechanismSolver<Device>::offer(const View& solver, Index substeps_done) const {
  if (scratch_.struck.size() > 0) over_gangs(solver, kOffer, substeps_done);
}

template <class Device>
void MechanismSolver<Device>::forecast(const View& solver, Index substeps_done) const {
  if (!any()) return;
  push_partners(solver, true);
  over_gangs(solver, kForecast, substeps_done);
  over_gangs(solver, kLend, substeps_done);
  push_partners(solver, false);
}

template <class Device>
void MechanismSolver<Device>::substep(const View& solver, Index substeps_done) const {
  if (!any()) return;
  over_gangs(solver, kSubstep, substeps_done);
  push_partners(solver, false);
}

template <class Device>
void MechanismSolver<Device>::finish(const View& solver) const {
  if (!any()) return;
  park_groups(solver, false);
  over_gangs(solver, kFinish, world_.layout.substeps);
  push_partners(solver, true, true);
  device_.for_each(contacts(), ReportLinkContacts<Device::kTile>{solver, scratch_.contacts.all});
}

template <class Device>
void MechanismSolver<Device>::mend(const View& solver) const {
  if (any()) over_gangs(solver, kMend, world_.layout.substeps);
}

template <class Device>
void MechanismSolver<Device>::commit(const View& solver, Span<Index> supports) const {
  if (!any()) return;
  const Joints joints = world_.joint_view();
  device_.for_each_lane(count(kGangJointCount, joints.joint_of_gang.size()),
                        CommitJoints<PendingRecords>{
                            world_.view(), joints, joints.joint_of_gang, {scratch_.acts, scratch_.pending}, supports});
  if (world_.layout.sleep)
    device_.for_each(contacts(), NoteSupports{solver.rows.sides, scratch_.contacts.all, supports});
}

template class MechanismSolver<Target>;

}  // namespace scree::kernels

#include <bit>

#include "kernels/core/device/target.h"
#include "kernels/systems/joints/clusters/bonds.h"
#include "kernels/systems/joints/clusters/finding.h"
#include "kernels/systems/joints/clusters/heft.h"
#include "kernels/systems/joints/clusters/mending.h"

namespace scree::kernels {

template <class Device>
void ClusterSolver<Device>::ask_for(Scratch<Device>& scratch) {
  constexpr Lifetime kSolve{Stage::kSolve, Stage::kCommit};
  constexpr Lifetime kWholeStep{Stage::kBroadPhase, Stage::kCommit};
  const auto& joints = world_.joints;
  scratch.ask(kWholeStep, most_pieces(), clusters_.pieces, clusters_.anchors, clusters_.forest.parent, clusters_.keys,
              clusters_.sorted);
  scratch.ask(kWholeStep, most_pieces() * static_cast<Index>(Note::kCount), clusters_.notes);
  scratch.ask(kWholeStep, joints.cluster_of_body.size(), clusters_.solver_body_of_body, clusters_.heft_of_body);
  scratch.ask(kSolve, most_pieces(), sums_);
  scratch.ask(kSolve, joints.bonds.size(), structures_.springs);
  scratch.ask(kSolve, joints.nodes.size(), structures_.nodes, structures_.directions);
  scratch.ask(kSolve, joints.aggregates.size(), structures_.aggregates);
  scratch.ask(kSolve, joints.structures.size(), structures_.structures);
  scratch.ask(kSolve, world_.joint_layout.structure_blocks, structures_.blocks);
  clusters_.solver_body_bits = static_cast<Index>(std::bit_width(most_pieces()));
  device_.reserve(most_pieces());
}

template <class Device>
void ClusterSolver<Device>::find() const {
  if (most_pieces() == 0) return;
  const WorldView world = world_.view();
  const Joints joints = world_.joint_view();
  device_.for_each(count_of(joints.sizes, kSolverBodyCount, most_pieces()), ClearClusters{joints, clusters_});
  device_.for_each(count_of(joints.sizes, kJointLaneCount, joints.joint_of_lane.size()),
                   JoinClusters<Device::kTile>{{world, joints, joint_lanes_, clusters_}});
  device_.for_each(pieces(), KeyPieces{clusters_});
  device_.sort(clusters_.keys, clusters_.sorted, pieces(), 2 * clusters_.solver_body_bits);
  device_.for_each(pieces(), PlacePieces{world, joints.body_of_solver_body, clusters_});
  device_.for_each(glued_joint_lanes(), GlueJoints<Device::kTile>{{world, joints, joint_lanes_, clusters_}});
}

template <class Device>
auto ClusterSolver<Device>::fitting() const {
  return ClusterFit{world_.view(), world_.joints.body_of_solver_body.span(), solver_bodies_, clusters_, sums_};
}

template <class Device>
void ClusterSolver<Device>::lend_masses(const View& solver) const {
  if (most_pieces() == 0) return;
  device_.for_each(count(kRows, solver.rows.sides.size()), NoteBlows<Device::kTile>{world_.view(), solver, clusters_});
  device_.for_each(pieces(), SumMasses{fitting()});
  device_.for_each(pieces(), ShareMasses{fitting()});
  device_.for_each(pieces(), LendMasses{fitting(), solver.masses});
  device_.for_each(glued_joint_lanes(),
                   SpareJoints<Device::kTile>{{world_.view(), world_.joint_view(), joint_lanes_, clusters_}});
}

template <class Device>
void ClusterSolver<Device>::add_strains(bool first) const {
  device_.for_each(pieces(), AddStrains{fitting(), first});
}

template <class Device>
void ClusterSolver<Device>::fit(const View& solver, bool last) const {
  if (most_pieces() == 0) return;
  if (last) {
    device_.for_each_lane(glued_joint_lanes(),
                          LoosenPieces<Device::kTile>{world_.joints.bodies_of_lane.span(), joint_lanes_, clusters_});
  }
  device_.for_each(pieces(), SumPieces<Device::kTile>{fitting(), solver});
  device_.for_each(pieces(), SolveClusters{fitting(), last});
  device_.for_each(pieces(), MovePieces{fitting(), last});
}

template <class Device>
void ClusterSolver<Device>::finish(const View& solver) const {
  if (most_pieces() == 0) return;
  device_.for_each(pieces(), TurnPieces<Device::kTile>{fitting(), solver});
  find_loads();
}

template <class Device>
void ClusterSolver<Device>::mend(const View& solver) const {
  const ClusterMending<Device::kTile> mending{fitting(), solver};
  device_.for_each(pieces(), SumDisturbances<Device::kTile>{mending});
  device_.for_each(pieces(), SolveDisturbances<Device::kTile>{mending});
  device_.for_each(pieces(), MendPieces<Device::kTile>{mending});
}

template <class Device>
void ClusterSolver<Device>::find_loads() const {
  const Joints joints = world_.joint_view();
  const Counters counters = world_.counters.span();
  const Equilibrium all{joints, structures_, counters};
  const Bonds<Device::kTile> bonds{{world_.view(), joints, joint_lanes_, clusters_}, all};
  const Count aggregates = count(kOpenAggregates, joints.aggregates.size());
  const Count structures = count(kOpenStructures, joints.structures.size());
  const auto precondition = [&] { together(device_, Each{structures, SolveAggregates{all}}, Then{PlanRound{all}}); };
  device_.once(OpenStructures{all});
  device_.for_each(aggregates, LoadNodes<Device::kTile>{bonds});
  device_.for_each(aggregates, AssembleAggregates{all});
  precondition();
  repeat(device_, aggregates.live, kMostLoadRounds, [&] {
    device_.for_each(aggregates, TurnDirections{all});
    device_.for_each(aggregates, StretchSprings{all});
    device_.for_each(structures, FindStride{all});
    device_.for_each(aggregates, Descend{all});
    precondition();
  });
  device_.for_each(count(kGluedNodes, joints.nodes.size()), RecordLoads<Device::kTile>{bonds});
  device_.for_each(glued_joint_lanes(), BreakOverloaded<Device::kTile>{bonds});
}

template class ClusterSolver<Target>;

}  // namespace scree::kernels

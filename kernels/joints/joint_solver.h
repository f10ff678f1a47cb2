#pragma once

#include "kernels/clusters/cluster_solver.h"
#include "kernels/joints/commit_joints.h"
#include "kernels/joints/joint_passes.h"

namespace scree::kernels {

// The joints' launches in a step. A world without joints has none.
template <class Device>
class JointSolver {
 public:
  JointSolver(Device& device, const WorldBuffers<Device>& world)
      : device_(device), world_(world), clusters_(device, world, seats_, proxies_) {}

  void ask_for(Scratch<Device>& scratch) {
    constexpr Lifetime kSolve{Period::kSolve};
    constexpr Lifetime kWholeStep{Period::kSearch, Period::kSolve};
    const auto& joints = world_.joints;
    const std::size_t seats = joints.joint_of_seat.size();
    scratch.ask(kWholeStep, seats * CoreFields::kCount, seats_.core);
    scratch.ask(kWholeStep, seats * FrameFields::kCount, seats_.frames);
    scratch.ask(kWholeStep, seats * FreeFields::kCount, seats_.free);
    scratch.ask(kSolve, seats * kMostRowFields, rows_);
    scratch.ask(kSolve, joints.body_of_proxy.size() * Proxies<float, NeighbouringProxies>::kParts, proxies_);
    scratch.ask(kSolve, joints.body_of_proxy.size() * OriginFields::kCount, origins_);
    clusters_.ask_for(scratch);
  }

  void apply_marks() const {
    const std::size_t members = world_.joints.marks.size();
    if (members == 0) return;
    if (world_.layout.sleep) {
      device_.for_each(count(kMemberAndJointCount, members + world_.joints.specs.size()),
                       WakeMembers{world_.view(), world_.joint_view()});
    }
    device_.for_each(count(kMemberCount, members), ApplyMarks{world_.view(), world_.joint_view()});
  }

  // Before the search for pairs.
  void begin() const {
    if (!any_seated()) return;
    device_.for_each(seats(), BeginJoints<kTile>{world_.view(), world_.joint_view(), seats_});
    clusters_.find();
  }

  void note_origins(const SolverView<Device::kTile>& solver, const LinkContacts& of_links) const {
    if (!any_seated()) return;
    device_.for_each_lane(proxies(), NoteOrigins<kTile>{world_.view().bodies, solver,
                                                        world_.joints.body_of_proxy.span(), origins_, of_links});
  }

  // Joints have the last word. Contacts that had it would open gaps in them.
  void pass(const SolverView<Device::kTile>& solver, Index pass) const {
    if (!any_seated()) return;
    const ProxyExchange<kTile> exchange{solver, world_.joints.body_of_proxy.span(), origins_};
    device_.for_each_lane(proxies(), TakeProxies<kTile>{exchange, proxies_, pass});
    clusters_.add_strains(pass == kFirstJointPass);
    if (pass == kFirstJointPass) over_colours(PrepareLine{});
    over_colours(SolveLine{pass == kFirstJointPass, pass == kLastJointPass});
    clusters_.fit(solver, pass == kLastJointPass);
    device_.for_each_lane(proxies(), HandBackProxies<kTile>{exchange, proxies_, pass});
  }

  [[nodiscard]] const ClusterSolver<Device>& clusters() const { return clusters_; }

  void commit(Span<Index> supports) const {
    if (!any_seated()) return;
    const Joints joints = world_.joint_view();
    device_.for_each_lane(
        seats(), CommitJoints<SeatedRecords<kTile>>{world_.view(), joints, joints.joint_of_seat, {seats_}, supports});
  }

  void join_islands(const IslandForest& forest) const {
    if (any()) device_.for_each(joints(), JoinJointedIslands{world_.view(), world_.joint_view(), forest});
  }

  [[nodiscard]] bool any() const { return world_.joints.specs.size() > 0; }

 private:
  static constexpr Index kTile = Device::kTile;

  [[nodiscard]] Count count(Index which, std::size_t most) const {
    return count_of(world_.joints.sizes.span(), which, most);
  }
  [[nodiscard]] Count joints() const { return count(kJointCount, world_.joints.specs.size()); }
  [[nodiscard]] Count seats() const { return count(kSeatCount, world_.joints.joint_of_seat.size()); }

  [[nodiscard]] Count proxies() const { return count(kProxyCount, world_.joints.body_of_proxy.size()); }
  [[nodiscard]] bool any_seated() const { return world_.joints.joint_of_seat.size() > 0; }

  template <class Work>
  void over_colours(Work work) const {
    const JointTiles<kTile> tiles{world_.params.span(), world_.joints.first_seat.span(),
                                  world_.joints.proxies_of_seat.span(), seats_, rows_};
    const bool backwards = work.goes_backwards();
    const std::vector<Index>& lanes = world_.joint_layout.colours;
    auto first = static_cast<Index>(backwards ? world_.joints.first_seat.size() - 1 : 0);
    for (Index done = 0; done < lanes.size(); ++done) {
      const auto colour = static_cast<Index>(backwards ? lanes.size() - 1 - done : done);
      if (backwards) first -= lanes[colour] / kTile;
      device_.for_each_lane(count(kLanesOfColours + colour, lanes[colour]),
                            OverJoints<kTile, Work>{tiles, proxies_, first, work});
      if (!backwards) first += lanes[colour] / kTile;
    }
  }

  Device& device_;
  const WorldBuffers<Device>& world_;
  SeatPools<kTile> seats_;
  Span<float> rows_;
  Span<Twist> proxies_;
  Span<float> origins_;
  ClusterSolver<Device> clusters_;
};

}  // namespace scree::kernels

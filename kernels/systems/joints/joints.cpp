#include "kernels/core/device/target.h"
#include "kernels/solve/system.h"
#include "kernels/systems/joints/clusters/cluster_solver.h"
#include "kernels/systems/joints/commit_joints.h"
#include "kernels/systems/joints/joint_passes.h"
#include "kernels/systems/joints/mechanisms/mechanism_solver.h"

// Joints. Most mechanisms are solved directly. Those that are too dense for that get the sweeps here, and their glued
// pieces move as clusters.
namespace scree::kernels {
namespace {

class JointsSystem final : public System<Target> {
 public:
  using System::System;

  void reserve() override {
    Scratch<Target>& scratch = step_.scratch;
    constexpr Lifetime kSolve{Stage::kSolve, Stage::kCommit};
    constexpr Lifetime kWholeStep{Stage::kBroadPhase, Stage::kCommit};
    const auto& joints = world_.joints;
    const std::size_t seats = joints.joint_of_seat.size();
    scratch.ask(kWholeStep, seats * CoreFields::kCount, seats_.core);
    scratch.ask(kWholeStep, seats * FrameFields::kCount, seats_.frames);
    scratch.ask(kWholeStep, seats * FreeFields::kCount, seats_.free);
    scratch.ask(kSolve, seats * kMostRowFields, rows_);
    scratch.ask(kSolve, joints.body_of_proxy.size() * Proxies<float, NeighbouringProxies>::kParts, proxies_);
    scratch.ask(kSolve, joints.body_of_proxy.size() * OriginFields::kCount, origins_);
    clusters_.ask_for(scratch);
    mechanisms_.ask_for(scratch, step_.capacity);
  }

  void publish() override {
    step_.clusters = clusters_.view();
    step_.mechanisms = mechanisms_.scratch();
  }

  void list_body_data(BodyData<Target>& data) override {
    auto& joints = world_.joints;
    data.add_column(joints.ties_of_body);
    data.add_column(joints.link_of_body, kNoIndex);
    data.add_column(joints.cluster_of_body, kNoIndex);
    data.slots.insert(data.slots.end(), {joints.body_of_member.span(), joints.body_of_link.span(),
                                         joints.body_of_proxy.span(), joints.ties.span()});
  }

  void drive() override {
    const std::size_t members = world_.joints.marks.size();
    if (members == 0) return;
    if (world_.layout.sleep) {
      device_.for_each(count(kMemberAndJointCount, members + world_.joints.specs.size()),
                       WakeMembers{view_, world_.joint_view()});
    }
    device_.for_each(count(kMemberCount, members), ApplyMarks{view_, world_.joint_view()});
  }

  void begin() override {
    if (any_seated()) {
      device_.for_each(seats(), BeginJoints<kTile>{view_, world_.joint_view(), seats_});
      clusters_.find();
    }
    mechanisms_.find_links();
  }

  [[nodiscard]] bool acts_in_substeps() const override { return world_.joints.specs.size() > 0; }
  void lend_masses() override { clusters_.lend_masses(solver_); }

  void begin_solve() override {
    mechanisms_.begin(solver_, clusters_.hefts());
    if (!any_seated()) return;
    device_.for_each_lane(proxies(), NoteOrigins<kTile>{view_.bodies, solver_, world_.joints.body_of_proxy.span(),
                                                        origins_, mechanisms_.scratch().contacts});
  }

  void offer_links(Index done) override { mechanisms_.offer(solver_, done); }

  // Joints have the last word. Contacts that had it would open gaps in them.
  void solve_pass(Index done, PassesDone passes) override {
    if (passes == kBeforePasses) mechanisms_.forecast(solver_, done);
    if (passes == kAfterPasses) mechanisms_.substep(solver_, done);
    if (!any_seated()) return;
    const ProxyExchange<kTile> exchange{solver_, world_.joints.body_of_proxy.span(), origins_};
    device_.for_each_lane(proxies(), TakeProxies<kTile>{exchange, proxies_, passes});
    clusters_.add_strains(passes == kBeforePasses);
    if (passes == kBeforePasses) over_colours(PrepareLine{});
    over_colours(SolveLine{passes == kBeforePasses, passes == kAfterPasses});
    clusters_.fit(solver_, passes == kAfterPasses);
    device_.for_each_lane(proxies(), HandBackProxies<kTile>{exchange, proxies_, passes});
  }

  void end_solve() override {
    clusters_.finish(solver_);
    mechanisms_.finish(solver_);
  }

  void correct_positions() override {
    if (any_seated()) clusters_.mend(solver_);
    mechanisms_.mend(solver_);
  }

  void commit() override {
    if (any_seated()) {
      const Joints joints = world_.joint_view();
      device_.for_each_lane(seats(), CommitJoints<SeatedRecords<kTile>>{
                                         view_, joints, joints.joint_of_seat, {seats_}, step_.graph.contacts});
    }
    mechanisms_.commit(solver_, step_.graph.contacts);
  }

  void join_islands(const IslandForest& forest) override {
    if (acts_in_substeps()) device_.for_each(joints(), JoinJointedIslands{view_, world_.joint_view(), forest});
  }

 private:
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

  const SolverView<kTile>& solver_ = step_.solver;
  SeatPools<kTile> seats_;
  Span<float> rows_;
  Span<Twist> proxies_;
  Span<float> origins_;
  ClusterSolver<Target> clusters_{device_, world_, seats_, proxies_};
  MechanismSolver<Target> mechanisms_{device_, world_};
};

}  // namespace

std::unique_ptr<System<Target>> make_joints(Step<Target>& step) { return std::make_unique<JointsSystem>(step); }

}  // namespace scree::kernels

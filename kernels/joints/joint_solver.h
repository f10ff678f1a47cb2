#pragma once

#include "kernels/joints/commit_joints.h"

namespace scree::kernels {

// The joints' launches in a step. A world without joints has none.
template <class Device>
class JointSolver {
 public:
  JointSolver(Device& device, const WorldBuffers<Device>& world) : device_(device), world_(world) {}

  void ask_for(Scratch<Device>& scratch) {
    constexpr Lifetime kSolve{Period::kSolve};
    const std::size_t joints = world_.joints.specs.size();
    scratch.ask(kSolve, world_.joints.marks.size(), own_.members.now);
    scratch.ask(kSolve, world_.joints.marks.size(), own_.members.velocity, own_.members.velocity_before);
    scratch.ask(kSolve, joints, own_.records);
    scratch.ask(kSolve, joints * JointWork::kRowFloats, own_.rows);
  }

  void apply_marks() const {
    if (world_.joints.marks.size() > 0) device_.for_each(members(), ApplyMarks{world_.view(), world_.joint_view()});
  }

  void begin() const {
    if (any()) device_.for_each(joints(), BeginJoints{work()});
  }

  // Joints have the last word. Contacts that had it would open gaps in them, and closing those sets a vehicle weaving.
  void pass(const SolverView<Device::kTile>& solver, Index contact_passes_done) const {
    if (!any()) return;
    const bool first = contact_passes_done == 0;
    const bool last = contact_passes_done == 2;
    const JointWork view = work();
    device_.for_each(members(), GatherMembers<Device::kTile>{world_.view(), solver, view.members, first, last});
    if (first) each_colour(false, [&](Index batch) { return PrepareJoints{view, solver.params, batch}; });
    each_colour(last, [&](Index batch) { return SolveJoints{view, solver.params, batch, last}; });
    device_.for_each(members(), ScatterMembers<Device::kTile>{solver, view.members});
  }

  void commit(Span<Index> supports) const {
    if (any()) device_.for_each(joints(), CommitJoints{world_.view(), work(), supports});
  }

  void join_islands(const IslandForest& forest) const {
    if (any()) device_.for_each(joints(), JoinJointedIslands{world_.view(), world_.joint_view(), forest});
  }

 private:
  [[nodiscard]] bool any() const { return world_.joints.specs.size() > 0; }
  [[nodiscard]] Count joints() const { return count_of(world_.joints.sizes.span(), 0, world_.joints.specs.size()); }
  [[nodiscard]] Count members() const { return count_of(world_.joints.sizes.span(), 1, world_.joints.marks.size()); }

  [[nodiscard]] JointWork work() const {
    JointWork view = own_;
    view.joints = world_.joint_view();
    view.members.body = view.joints.body_of_member;
    return view;
  }

  template <class MakeKernel>
  void each_colour(bool backwards, MakeKernel kernel_from) const {
    const std::vector<Index>& batches = world_.joint_colours;
    auto first = static_cast<Index>(backwards ? world_.joints.batch_start.size() - 1 : 0);
    for (Index done = 0; done < batches.size(); ++done) {
      const auto colour = static_cast<Index>(backwards ? batches.size() - 1 - done : done);
      if (backwards) first -= batches[colour];
      device_.for_each(count_of(world_.joints.sizes.span(), 2 + colour, batches[colour]), kernel_from(first));
      if (!backwards) first += batches[colour];
    }
  }

  Device& device_;
  const WorldBuffers<Device>& world_;
  JointWork own_;
};

}  // namespace scree::kernels

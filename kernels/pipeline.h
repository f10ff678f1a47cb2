#pragma once

#include <functional>

#include "kernels/broad_phase/broad_phase.h"
#include "kernels/events/event_finder.h"
#include "kernels/flow/flow.h"
#include "kernels/joints/joint_solver.h"
#include "kernels/mechanisms/mechanism_solver.h"
#include "kernels/narrow_phase/narrow_phase.h"
#include "kernels/particles/integrator.h"
#include "kernels/sleep/islands.h"
#include "kernels/solver/solver.h"
#include "kernels/sparse/sparse_solver.h"

namespace scree::kernels {

inline constexpr Index kPhases = 5;  // as StepPhase has them

// A step's launches, and the scratch that they need. host/world/ compiles the launches for CpuDevice and CudaDevice;
// another device needs step.h, and the launches.h of clusters/, mechanisms/ and sparse/.
template <class Device>
class Pipeline {
 public:
  Pipeline(Device& device, WorldBuffers<Device>& world)
      : device_(device),
        world_(world),
        joints_(device, world),
        mechanisms_(device, world),
        sparse_(device, world),
        events_(device, world) {}

  // The phases from `first` up to `end`.
  void record_step(Index first = 0, Index end = kPhases) const;
  // The last of a commit.
  void finish_step() const;
  // Also for a step that is given up, whose scripted bodies then get their old velocities back.
  void end_aims(bool committed) const;
  void wake_disturbed_islands() const;

  // At the start, and whenever bodies have been added or dropped or more room is wanted. If memory runs out the state
  // is kept, and the next call starts over.
  void reserve(const Capacity& capacity) {
    const Layout& layout = world_.layout;
    device_.forget_recording();
    scratch_.release();
    capacity_ = capacity;
    world_.cache.contacts.grow(device_, capacity.contacts);
    world_.cache.points.grow(device_, capacity.points);
    device_.reserve(std::max<std::size_t>(
        {capacity.pairs, std::size_t{capacity.slot_tree} * layout.bodies, std::size_t{capacity.chunks} * kChunk}));
    if (layout.integrates_particles()) integrator_.size_for(device_, world_);
    broad_phase_.ask_for(scratch_, layout, capacity);
    narrow_phase_.ask_for(scratch_, layout, capacity);
    contact_graph_.ask_for(scratch_, layout, capacity, strands());
    solver_.ask_for(scratch_, layout, capacity, strands());
    joints_.ask_for(scratch_);
    mechanisms_.ask_for(scratch_, capacity);
    sparse_.ask_for(scratch_, capacity, round_up(ContactGraphBuilder<Device>::most_rows(capacity), Device::kTile));
    if (layout.sleep) islands_.ask_for(scratch_, layout.bodies);
    events_.ask_for(scratch_, capacity);
    scratch_.allocate(device_);
  }

  // reserve() must come before the next step.
  void release_scratch() { scratch_.release(); }

  // For tools that compare devices stage by stage. The hook may read the device only if no graph is being recorded.
  void after_each_stage(std::function<void(Stage)> hook) { after_stage_ = std::move(hook); }

  [[nodiscard]] WorldView world() const { return world_.view(); }
  [[nodiscard]] SolverView<Device::kTile> solver_view() const { return solver_.view(world(), contact_graph_.graph()); }
  [[nodiscard]] const Layout& layout() const { return world_.layout; }
  [[nodiscard]] Joints joints() const { return world_.joint_view(); }
  [[nodiscard]] const Capacity& capacity() const { return capacity_; }
  [[nodiscard]] const BroadPhase<Device>& broad_phase() const { return broad_phase_; }
  [[nodiscard]] Collisions collisions() const {
    return narrow_phase_.collisions(broad_phase_.grid().probes, broad_phase_.grid().moves);
  }

  // An integrator reads the particles' slots again, and a strand's sums can be taken only once.
  [[nodiscard]] Index strands() const {
    if constexpr (Device::kHasStrands) return world_.layout.integrates_particles() ? 0 : device_.strands();
    return 0;
  }

 private:
  using SolverStep = typename Solver<Device>::Step;

  void drive(const WorldView& world) const;
  void find_pairs(const WorldView& world) const;
  void collide(const WorldView& world) const;
  void solve(const WorldView& world) const;
  void solve_impulses(const SolverStep& solver, const ForceField& field) const;
  void commit(const WorldView& world) const;

  [[nodiscard]] Gates gates() const {
    return {world_.emitters.span(), world_.sinks.span(), world_.sink_tree.span(), world_.flow_counts.span()};
  }
  [[nodiscard]] bool emits() const { return world_.emitters.size() > 0; }
  [[nodiscard]] bool has_scripts() const { return world_.scripts.tracks.size() > 0; }
  [[nodiscard]] Count pairs() const { return count_of(world_.counters.span(), kPairs, capacity_.pairs); }
  [[nodiscard]] Count tracks() const { return count_of(world_.scripts.live.span(), 0, world_.scripts.tracks.size()); }

  Device& device_;
  WorldBuffers<Device>& world_;
  JointSolver<Device> joints_;
  MechanismSolver<Device> mechanisms_;
  SparseSolver<Device> sparse_;
  EventFinder<Device> events_;
  Capacity capacity_;
  Scratch<Device> scratch_;
  BroadPhase<Device> broad_phase_;
  NarrowPhase<Device> narrow_phase_;
  ContactGraphBuilder<Device> contact_graph_;
  Solver<Device> solver_;
  ParticleIntegrator<Device> integrator_;
  Islands<Device> islands_;
  std::function<void(Stage)> after_stage_ = [](Stage) {};
};

}  // namespace scree::kernels

#pragma once

#include <functional>

#include "kernels/broad_phase/broad_phase.h"
#include "kernels/flow/flow.h"
#include "kernels/joints/joint_solver.h"
#include "kernels/narrow_phase/narrow_phase.h"
#include "kernels/particles/integrator.h"
#include "kernels/penalty/penalty.h"
#include "kernels/sleep/islands.h"
#include "kernels/solver/fast_bodies.h"
#include "kernels/solver/solver.h"

namespace scree::kernels {

// One step as a list of launches, and the scratch that they need. It is the same on every device.
template <class Device>
class Pipeline {
 public:
  Pipeline(Device& device, WorldBuffers<Device>& world) : device_(device), world_(world), joints_(device, world) {}

  void record_step() const {
    const WorldView world = world_.view();
    const Layout& layout = world_.layout;
    const Gates gates{world_.emitters.span(), world_.sinks.span(), world_.flow_counts.span()};
    const Count pairs = count_of(world.counters, kPairs, capacity_.pairs);
    const bool emits = gates.emitters.size() > 0;

    device_.begin_stage(Stage::kBroadPhase);
    device_.always(ResumeAfterRedo{world.counters});
    joints_.apply_marks();
    if (layout.sleep) wake_disturbed_islands();
    device_.once(BeginStep{world.counters});
    if (emits) device_.for_each(world.body_count(), PlaceTrials{world, gates});
    if (layout.has_penalty()) record_margin(device_, world, world_.params.span());
    broad_phase_.record(device_, world);
    after_stage_(Stage::kBroadPhase);

    device_.begin_stage(Stage::kNarrowPhase);
    narrow_phase_.record(device_, world, broad_phase_.grid().probes, broad_phase_.grid().moves, broad_phase_.pairs());
    const Collisions found = collisions();
    if (layout.sleep || emits) {
      device_.for_each(pairs, ScreenContacts{world, found});
      device_.once(RestartIfDisturbed{world.counters});
    }
    after_stage_(Stage::kNarrowPhase);

    device_.begin_stage(Stage::kPrepare);
    contact_graph_.record(device_, world, found, layout, capacity_);
    const SolverStep solver(device_, solver_, world, contact_graph_.graph());
    const ForceField field{world, world_.force_view(), layout.first_knot_id};
    const PenaltyStep<Device> penalty{device_, layout, field, solver, found, contact_graph_.graph()};
    layout.has_penalty() ? penalty.prepare_rows() : solver.prepare_rows(found);
    solver.prepare_bodies();
    layout.has_penalty() ? penalty.start_bodies() : solver.warm_start();
    after_stage_(Stage::kPrepare);

    device_.begin_stage(Stage::kSolve);
    layout.has_penalty() ? penalty.solve() : solve_impulses(solver, field);
    after_stage_(Stage::kSolve);

    device_.begin_stage(Stage::kCommit);
    solver.commit_bodies();
    layout.has_penalty() ? penalty.commit_contacts() : solver.commit_contacts(found);
    broad_phase_.commit(device_, world);
    device_.for_each(pairs, IndexContacts{world, found.sides, contact_graph_.graph().contact_of_pair});
    if (gates.counts.size() > 0) {
      device_.for_each(world.body_count(), PassGates{world, gates});
      device_.once(CheckRoster{world.counters, gates});
    }
    joints_.commit(contact_graph_.graph().contacts);
    if (layout.sleep) {
      islands_.record(device_, world, contact_graph_.graph().contacts,
                      [&](const IslandForest& forest) { joints_.join_islands(forest); });
    }
    after_stage_(Stage::kCommit);
    device_.once(EndStep{world.counters});
    device_.end_stages();
  }

  void wake_disturbed_islands() const {
    const WorldView world = world_.view();
    device_.for_each(world.body_count(kWakeBodies), WakeIslands{world});
  }

  // At the start, and whenever bodies have been added or dropped or more room is wanted. If memory runs out the state
  // is kept, and the next call starts over.
  void reserve(const Capacity& capacity) {
    const Layout& layout = world_.layout;
    device_.forget_recording();
    scratch_.release();
    capacity_ = capacity;
    world_.cache.contacts.grow(device_, capacity.contacts);
    world_.cache.points.grow(device_, capacity.points);
    device_.reserve(std::max({Index{1} << layout.hash_bits, capacity.pairs, capacity.slots,
                              ContactGraphBuilder<Device>::most_rows(capacity)}));
    if (layout.integrates_particles()) integrator_.size_for(device_, world_);
    broad_phase_.ask_for(scratch_, layout, capacity);
    narrow_phase_.ask_for(scratch_, layout, capacity);
    contact_graph_.ask_for(scratch_, layout, capacity, strands());
    solver_.ask_for(scratch_, layout, capacity, strands());
    joints_.ask_for(scratch_);
    if (layout.sleep) islands_.ask_for(scratch_, layout.bodies);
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
  [[nodiscard]] Collisions collisions() const { return narrow_phase_.collisions(broad_phase_.grid().probes); }

 private:
  using SolverStep = typename Solver<Device>::Step;

  // An integrator reads the particles' slots again, and a strand's sums can be taken only once.
  [[nodiscard]] Index strands() const {
    if constexpr (Device::kHasStrands) return world_.layout.integrates_particles() ? 0 : device_.strands();
    return 0;
  }

  void solve_impulses(const SolverStep& solver, const ForceField& field) const {
    const Layout& layout = world_.layout;
    const bool integrated = layout.integrates_particles();
    joints_.begin();
    for (Index done = 0; done < layout.substeps; ++done) {
      if (integrated) integrator_.begin_substep(device_, layout, field, solver.view(), done);
      solver.substep(done == 0, done + 1 == layout.substeps, !integrated,
                     [&](Index passes) { joints_.pass(solver.view(), passes); });
    }
    if (integrated) integrator_.catch_up(device_, field, solver.view(), layout.substeps);
    if (layout.any_restitution) solver.bounce();
    if (layout.continuous) set_back_fast_bodies(device_, field.world, solver.view(), collisions());
    solver.clear_starting_overlap();
  }

  Device& device_;
  WorldBuffers<Device>& world_;
  JointSolver<Device> joints_;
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

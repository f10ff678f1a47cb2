#pragma once

#include <functional>

#include "kernels/broad_phase/broad_phase.h"
#include "kernels/flow/flow.h"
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
  Pipeline(Device& device, WorldBuffers<Device>& world)
      : device_(device), world_(world), narrow_phase_(world.layout.any_parts) {}

  void record_step() const {
    const WorldView world = world_.view();
    const Layout& layout = world_.layout;
    const Gates gates{world_.emitters.span(), world_.sinks.span(), world_.flow_counts.span()};
    const bool emits = gates.emitters.size() > 0;

    device_.begin_stage(Stage::kBroadPhase);
    if (layout.sleep) wake_disturbed_islands();
    device_.once(BeginStep{world.counters});
    if (emits) device_.for_each(world.body_count(), PlaceTrials{world, gates});
    if (layout.has_penalty()) record_margin(device_, world, world_.params.span());
    broad_phase_.record(device_, world);
    after_stage_(Stage::kBroadPhase);

    device_.begin_stage(Stage::kNarrowPhase);
    narrow_phase_.record(device_, world, broad_phase_.pairs());
    const Collisions found = narrow_phase_.collisions();
    if (layout.sleep || emits) {
      device_.for_each(count_of(world.counters, kPairs, capacity_.pairs), ScreenContacts{world, found});
      device_.once(RestartIfDisturbed{world.counters});
    }
    after_stage_(Stage::kNarrowPhase);

    device_.begin_stage(Stage::kPrepare);
    contact_graph_.record(device_, world, found, capacity_, first_bin());
    const SolverStep solver(device_, solver_, world, contact_graph_.graph());
    const ForceField field{world, world_.force_view(), layout.first_knot_id};
    const PenaltyStep<Device> penalty{device_, layout, field, solver, found, contact_graph_.graph()};
    solver.prepare_bodies();
    layout.has_penalty() ? penalty.prepare() : solver.prepare_contacts(found);
    after_stage_(Stage::kPrepare);

    device_.begin_stage(Stage::kSolve);
    layout.has_penalty() ? penalty.solve() : solve_impulses(solver, field);
    after_stage_(Stage::kSolve);

    device_.begin_stage(Stage::kCommit);
    solver.commit_bodies();
    layout.has_penalty() ? penalty.commit_contacts() : solver.commit_contacts(found);
    if (gates.counts.size() > 0) {
      device_.for_each(world.body_count(), PassGates{world, gates});
      device_.once(CheckRoster{world.counters, gates});
    }
    if (layout.sleep) islands_.record(device_, world, contact_graph_.graph().slots);
    after_stage_(Stage::kCommit);
    device_.once(EndStep{world.counters});
    device_.end_stages();
  }

  void wake_disturbed_islands() const {
    const WorldView world = world_.view();
    device_.for_each(world.body_count(kWakeBodies), WakeIslands{world});
  }

  // At the start, and whenever bodies have been added or dropped.
  void size_for_bodies() {
    device_.forget_recording();
    const Index bodies = world_.layout.bodies;
    broad_phase_.size_for_bodies(device_, world_.layout);
    contact_graph_.size_for_bodies(device_, bodies);
    solver_.size_for_bodies(device_, bodies);
    if (world_.layout.integrates_particles()) integrator_.size_for(device_, world_);
    if (world_.layout.sleep) islands_.size_for_bodies(device_, bodies);
  }

  // Grows whatever is smaller than `wanted`. If memory runs out the state is kept, and the next call starts over.
  void reserve(const Capacity& wanted) {
    device_.forget_recording();
    grow(capacity_.pairs, wanted.pairs, [&](Index pairs) {
      broad_phase_.size_for_pairs(device_, pairs);
      narrow_phase_.size_for_pairs(device_, pairs);
      contact_graph_.size_for_pairs(device_, pairs);
    });
    grow(capacity_.manifolds, wanted.manifolds, [&](Index n) { narrow_phase_.size_for_manifolds(device_, n); });
    grow(capacity_.contacts, wanted.contacts, [&](Index contacts) {
      contact_graph_.size_for_contacts(device_, contacts);
      solver_.size_for_contacts(device_, contacts, world_.layout.any_surface_effects);
      world_.cache.contacts.grow(device_, contacts);
    });
    grow(capacity_.points, wanted.points, [&](Index n) { world_.cache.points.grow(device_, n); });
    grow(capacity_.row_lines, wanted.row_lines, [&](Index n) { solver_.size_for_rows(device_, n); });
    grow(capacity_.chunks, wanted.chunks, [&](Index n) { contact_graph_.size_for_chunks(device_, n); });
  }

  // For tools that compare devices stage by stage. The hook may read the device only if no graph is being recorded.
  void after_each_stage(std::function<void(Stage)> hook) { after_stage_ = std::move(hook); }

  [[nodiscard]] WorldView world() const { return world_.view(); }
  [[nodiscard]] SolverView<Device::kTile> solver_view() const {
    return SolverStep(device_, solver_, world(), contact_graph_.graph()).view();
  }
  [[nodiscard]] const Capacity& capacity() const { return capacity_; }
  [[nodiscard]] const BroadPhase<Device>& broad_phase() const { return broad_phase_; }
  [[nodiscard]] const NarrowPhase<Device>& narrow_phase() const { return narrow_phase_; }

 private:
  using SolverStep = typename Solver<Device>::Step;

  [[nodiscard]] FirstBin first_bin() const {
    const Layout& layout = world_.layout;
    if (layout.has_penalty()) return FirstBin::kAll;
    return layout.any_particles && !layout.any_surface_effects ? FirstBin::kUnturning : FirstBin::kNone;
  }

  void solve_impulses(const SolverStep& solver, const ForceField& field) const {
    const Layout& layout = world_.layout;
    const bool integrated = layout.integrates_particles();
    for (Index done = 0; done < layout.substeps; ++done) {
      if (integrated) integrator_.begin_substep(device_, layout, field, solver.view(), done);
      solver.substep(done + 1 == layout.substeps, !integrated);
    }
    if (integrated) integrator_.catch_up(device_, field, solver.view(), layout.substeps);
    if (layout.any_restitution) solver.bounce();
    if (layout.continuous) set_back_fast_bodies(device_, field.world, solver.view(), narrow_phase_.collisions());
    solver.clear_starting_overlap();
  }

  template <class Resize>
  static void grow(Index& capacity, Index wanted, Resize resize) {
    if (wanted <= capacity) return;
    capacity = 0;
    resize(wanted);
    capacity = wanted;
  }

  Device& device_;
  WorldBuffers<Device>& world_;
  Capacity capacity_;
  BroadPhase<Device> broad_phase_;
  NarrowPhase<Device> narrow_phase_;
  ContactGraphBuilder<Device> contact_graph_;
  Solver<Device> solver_;
  ParticleIntegrator<Device> integrator_;
  Islands<Device> islands_;
  std::function<void(Stage)> after_stage_ = [](Stage) {};
};

}  // namespace scree::kernels

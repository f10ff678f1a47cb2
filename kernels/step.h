#pragma once

#include "kernels/drive/scripted_bodies.h"
#include "kernels/penalty/penalty.h"
#include "kernels/pipeline.h"
#include "kernels/solver/fast_bodies.h"

// One step as a list of launches. It is the same on every device.
namespace scree::kernels {

template <class Device>
void Pipeline<Device>::record_step(Index first, Index end) const {
  constexpr std::array kParts{&Pipeline::drive, &Pipeline::find_pairs, &Pipeline::collide, &Pipeline::solve,
                              &Pipeline::commit};
  if (first <= 1) device_.begin_stage(Stage::kBroadPhase);  // which is charged for the drive too
  for (Index phase = first; phase < end; ++phase) (this->*kParts[phase])(world_.view());
  device_.end_stages();
}

template <class Device>
void Pipeline<Device>::drive(const WorldView& world) const {
  device_.always(ResumeAfterRedo{world.counters});
  if (has_scripts()) device_.for_each(tracks(), AimScripted{world, world_.script_view()});
  joints_.apply_marks();
  const bool counts_worlds = world.is_packed() || layout().has_penalty();
  together(device_,
           Each{count_of(world.counters, kWakeBodies, layout().sleep ? layout().bodies : 0), WakeIslands{world}},
           Each{count_of(world.counters, kWorlds, counts_worlds ? world.terms.size() : 0),
                ClearWorldCounts{world.world_counts}},
           Then{BeginStep{world.counters}}, broad_phase_.begin());
}

template <class Device>
void Pipeline<Device>::find_pairs(const WorldView& world) const {
  if (emits()) device_.for_each(world.body_count(), PlaceTrials{world, gates()});
  if (layout().has_penalty()) record_margin(device_, world);
  joints_.begin();
  mechanisms_.find_links();
  broad_phase_.record(device_, world);
  after_stage_(Stage::kBroadPhase);
}

template <class Device>
void Pipeline<Device>::collide(const WorldView& world) const {
  device_.begin_stage(Stage::kNarrowPhase);
  narrow_phase_.record(device_, world, broad_phase_.grid().probes, broad_phase_.grid().moves, broad_phase_.pairs());
  if (layout().sleep || emits())
    together(device_, Each{pairs(), ScreenContacts{world, collisions()}}, Then{RestartIfDisturbed{world.counters}});
  after_stage_(Stage::kNarrowPhase);
}

template <class Device>
void Pipeline<Device>::solve(const WorldView& world) const {
  const Collisions found = collisions();
  const bool has_penalty = layout().has_penalty();
  device_.begin_stage(Stage::kPrepare);
  contact_graph_.record(device_, world, found, layout(), capacity_);
  const SolverStep solver(device_, solver_, world, contact_graph_.graph());
  const ForceField field{world, world_.force_view(), layout().first_knot_id};
  const PenaltyStep<Device> penalty{device_, layout(), field, solver, found, contact_graph_.graph()};
  has_penalty ? penalty.prepare_rows() : solver.prepare_rows(found);
  has_penalty ? penalty.start_bodies() : solver.warm_start([&] { joints_.clusters().lend_masses(solver.view()); });
  after_stage_(Stage::kPrepare);

  device_.begin_stage(Stage::kSolve);
  has_penalty ? penalty.solve() : solve_impulses(solver, field);
  after_stage_(Stage::kSolve);
}

template <class Device>
void Pipeline<Device>::solve_impulses(const SolverStep& solver, const ForceField& field) const {
  const Layout& layout = world_.layout;
  const bool integrated = layout.integrates_particles();
  mechanisms_.begin(solver.view(), joints_.clusters().hefts());
  joints_.note_origins(solver.view(), mechanisms_.scratch().contacts);
  const SparseWork<Device::kTile> sparse = sparse_.work(solver.view(), joints_.clusters().view(), mechanisms_.scratch(),
                                                        integrated ? integrator_.phases() : Span<Twist>{});
  sparse_.begin(sparse, collisions(), contact_graph_.graph().pair);
  const bool looped = !integrated && !joints_.any() && !sparse_.any() &&
                      solver.loops_in_one_block(SubstepsInOneBlock<Device::kTile>{
                          solver.view(), solver.row_count(), solver.body_count(), layout.substeps});
  for (Index done = 0; !looped && done < layout.substeps; ++done) {
    if (integrated) integrator_.catch_up(device_, field, solver.view(), done);
    sparse_.carry_burdens(sparse, done);
    sparse_.track(sparse, collisions(), contact_graph_.graph().pair, done);
    mechanisms_.offer(solver.view(), done);
    sparse_.solve_impacts(sparse, done);
    if (integrated) integrator_.propose(device_, layout, field, solver.view());
    solver.substep(done == 0, done + 1 == layout.substeps, !integrated, [&](Index passes) {
      if (passes == kFirstJointPass) mechanisms_.forecast(solver.view(), done);
      if (passes == kLastJointPass) sparse_.solve_burdens(sparse, done);
      if (passes == kLastJointPass) mechanisms_.substep(solver.view(), done);
      joints_.pass(solver.view(), passes);
    });
  }
  if (integrated) integrator_.catch_up(device_, field, solver.view(), layout.substeps);
  joints_.clusters().finish(solver.view());
  mechanisms_.finish(solver.view());
  sparse_.finish(sparse);
  if (layout.continuous) set_back_fast_bodies(device_, field.world, solver.view(), collisions(), layout);
  solver.clear_starting_overlap();
  sparse_.report(sparse);
  joints_.clusters().mend(solver.view());
  mechanisms_.mend(solver.view());
}

template <class Device>
void Pipeline<Device>::commit(const WorldView& world) const {
  const Collisions found = collisions();
  const ContactGraph& graph = contact_graph_.graph();
  const SolverStep solver(device_, solver_, world, graph);
  device_.begin_stage(Stage::kCommit);
  solver.commit_bodies(layout().continuous && layout().has_penalty(), broad_phase_.commit(world),
                       Each{pairs(), IndexContacts{world, found.sides, graph.contact_of_pair}});
  end_aims(true);
  layout().has_penalty() ? commit_penalty_contacts(device_, world, solver, found, graph)
                         : solver.commit_contacts(found);
  if (gates().counts.size() > 0) {
    together(device_, Each{world.body_count(), PassGates{world, gates()}}, Then{CheckGone{world.counters}});
    if (emits())
      device_.for_each(count_of(world.counters, kEmitters, layout().emitters), CheckStock{world.counters, gates()});
  }
  joints_.commit(graph.contacts);
  mechanisms_.commit(solver.view(), graph.contacts);
  if (layout().sleep) {
    islands_.record(device_, world, graph.contacts, [&](const IslandForest& forest) { joints_.join_islands(forest); });
  }
  after_stage_(Stage::kCommit);
  finish_step();
}

template <class Device>
void Pipeline<Device>::finish_step() const {
  events_.record();
  device_.once(EndStep{world_.counters.span()});
}

template <class Device>
void Pipeline<Device>::end_aims(bool committed) const {
  if (has_scripts()) device_.for_each(tracks(), EndAims{world_.view(), world_.script_view(), committed});
}

template <class Device>
void Pipeline<Device>::wake_disturbed_islands() const {
  const WorldView world = world_.view();
  device_.for_each(world.body_count(kWakeBodies), WakeIslands{world});
}

}  // namespace scree::kernels

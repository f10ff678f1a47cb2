#pragma once

#include "kernels/solve/body_passes.h"
#include "kernels/solve/loads.h"
#include "kernels/solve/prepare_bodies.h"
#include "kernels/solve/system.h"

namespace scree::kernels {

// The launches over rows and bodies.
template <class Device>
class Passes {
 public:
  static constexpr Index kTile = Device::kTile;

  // The counters say how many of each the launches cover.
  explicit Passes(const Step<Device>& step, Counter rows = kRows, Counter bodies = kPaddedBodies,
                  Counter chunks = kChunks)
      : step_(step),
        rows_(step.count(rows, step.solver.rows.sides.size())),
        bodies_(step.count(bodies, step.solver.motion.size())),
        chunks_(step.count(chunks, step.graph.chunks.size())) {}

  [[nodiscard]] Count rows() const { return rows_; }
  [[nodiscard]] Count bodies() const { return bodies_; }

  // A kernel on lanes that hands impulses to bodies.
  template <class Kernel>
  [[nodiscard]] EachLane<Kernel> over_thread_partitions(const Kernel& kernel) const {
    return {step_.graph.thread_partitions.over(rows_), kernel};
  }

  template <class Pass>
  [[nodiscard]] EachLane<OverRows<Pass>> over_rows(const Pass& pass) const {
    return over_thread_partitions(OverRows<Pass>{pass});
  }

  // It is recorded only once some body has needed it.
  template <class Slots>
  void sum_chunks(const Slots& slots) const {
    if (chunks_.most > 0) step_.device.for_each(chunks_, SumChunks<Slots>{step_.graph.chunks, slots});
  }

  template <class Pass>
  void over_bodies(const Pass& pass) const {
    sum_chunks(pass.solver.slots);
    step_.device.for_each_lane(bodies_, OverBodies<Pass>{pass});
  }

  [[nodiscard]] EachLane<PrepareBodies<kTile>> prepare_bodies() const { return {bodies_, {step_.view, step_.solver}}; }

  // It has no elements until there has been a load.
  [[nodiscard]] Each<ApplyLoads<kTile>> apply_loads(bool skips_particles) const {
    return {step_.count(kLoadedBodies, step_.view.most_loads()), {step_.view, step_.solver, skips_particles}};
  }

  // Runs loop(block) in place of the substeps, if it can.
  template <class Loop>
  [[nodiscard]] bool loops_in_one_block(const Loop& loop) const {
    return chunks_.most == 0 && step_.view.most_loads() == 0 &&
           in_one_block(step_.device, bodies_.most, rows_.most, loop);
  }

 private:
  const Step<Device>& step_;
  Count rows_;
  Count bodies_;
  Count chunks_;
};

}  // namespace scree::kernels

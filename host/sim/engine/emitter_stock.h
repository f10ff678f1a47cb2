#pragma once

#include <vector>

#include "host/sim/staging/staged_world.h"

namespace scree {

// Makes the bodies that emitters will need, ahead of each batch of steps. They wait in the table until they are due.
class EmitterStock {
 public:
  using Index = kernels::Index;

  EmitterStock(const Model& model, const std::vector<kernels::EmitterGate>& gates);

  // By emitter: the bodies made so far, which is its place in its random stream.
  std::vector<Index> prepared;

  // The most steps, up to `wanted`, whose waiting bodies would cost little beside this many others.
  [[nodiscard]] Index longest_batch(Index wanted, Index bodies) const;
  // Whether a body that is not yet made will be due by the end of this step.
  [[nodiscard]] bool may_run_out(const std::vector<kernels::WorldParams>& worlds, std::uint64_t last_step) const;

  struct Delivery {
    StagedBodies rows;
    std::vector<Index> prepared;
  };
  // For `steps` more steps. Throws RunError if they need more than `room` rows.
  [[nodiscard]] Delivery make(const std::vector<kernels::WorldParams>& worlds, std::uint64_t steps_done, Index steps,
                              const std::vector<Index>& emitted, Index room, BodyPacker& packer) const;

 private:
  // As its own world counts steps.
  [[nodiscard]] std::uint64_t due(std::size_t emitter, Index body) const;
  [[nodiscard]] bool is_due(std::size_t emitter, Index body, const std::vector<kernels::WorldParams>& worlds,
                            std::uint64_t step) const;

  std::vector<ModelEmitter> emitters_;
  std::vector<Index> windows_;
  double dt_;
};

}  // namespace scree

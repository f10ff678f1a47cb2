#pragma once

#include <map>

#include "host/model/model.h"
#include "kernels/lifecycle/edits/body_edit.h"
#include "kernels/lifecycle/edits/restarts.h"

namespace scree {

kernels::Shock make_shock(const Blast& blast, std::uint32_t world);

// The scenes' blasts that are still to come.
class BlastSchedule {
 public:
  explicit BlastSchedule(const Model& model);

  // The steps before the next one, or `latest` if that is sooner.
  [[nodiscard]] std::uint64_t next_step(std::uint64_t latest) const;
  [[nodiscard]] std::vector<kernels::Shock> due(std::uint64_t steps_done) const;
  void drop_due(std::uint64_t steps_done) { coming_.erase(coming_.begin(), coming_.upper_bound(steps_done)); }
  // For worlds that began at these steps.
  void restore(const std::vector<std::uint64_t>& first_steps, std::uint64_t steps_done);
  // By world.
  void follow(const std::vector<kernels::ResetAction>& actions, std::uint64_t steps_done);

 private:
  using Entries = std::multimap<std::uint64_t, kernels::Shock>;  // by the steps before each

  Entries from_the_start_;
  Entries coming_;
};

}  // namespace scree

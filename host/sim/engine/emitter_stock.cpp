#include "host/sim/engine/emitter_stock.h"

#include <fmt/core.h>
#include <algorithm>

#include "scree/error.h"

namespace scree {

namespace {

// A caller who takes one step at a time has them made this many steps ahead.
constexpr kernels::Index kShortestStock = 16;

}  // namespace

EmitterStock::EmitterStock(const Model& model, const std::vector<kernels::EmitterGate>& gates)
    : prepared(gates.size()), emitters_(model.emitters), dt_(model.settings.dt) {
  for (const kernels::EmitterGate& gate : gates) windows_.push_back(gate.window);
}

kernels::Index EmitterStock::longest_batch(Index wanted, Index bodies) const {
  std::uint64_t a_step = 1;
  for (std::size_t i = 0; i < emitters_.size(); ++i) a_step += prepared[i] < emitters_[i].count ? windows_[i] : 0;
  return std::min(wanted, std::max(static_cast<Index>(std::max(bodies / 8, 4096U) / a_step), kShortestStock));
}

bool EmitterStock::may_run_out(const std::vector<kernels::WorldParams>& worlds, std::uint64_t last_step) const {
  for (std::size_t i = 0; i < emitters_.size(); ++i) {
    if (is_due(i, prepared[i], worlds, last_step)) return true;
  }
  return false;
}

EmitterStock::Delivery EmitterStock::make(const std::vector<kernels::WorldParams>& worlds, std::uint64_t steps_done,
                                          Index steps, const std::vector<Index>& emitted, Index room,
                                          BodyPacker& packer) const {
  Delivery made{{}, prepared};
  for (std::size_t i = 0; i < emitters_.size(); ++i) {
    Index& next = made.prepared[i];
    const auto is_needed = [&](std::uint64_t within) {
      return next < emitted[i] + within * windows_[i] && is_due(i, next, worlds, steps_done + within);
    };
    if (!is_needed(steps)) continue;
    for (; is_needed(std::max(steps, kShortestStock)); ++next) {
      if (made.rows.id.size() == room) {
        throw RunError(fmt::format(
            "emitters[{}] would bring the world to more than {} bodies at once; lower its rate, or add a sink", i,
            kMaxBodies));
      }
      packer.add_waiting(emitters_[i].body(next), emitters_[i].first_id + next, due(i, next), made.rows);
    }
  }
  return made;
}

std::uint64_t EmitterStock::due(std::size_t emitter, Index body) const {
  return step_ending_at(emitters_[emitter].start + (body + 0.5) / emitters_[emitter].rate, dt_);
}

bool EmitterStock::is_due(std::size_t emitter, Index body, const std::vector<kernels::WorldParams>& worlds,
                          std::uint64_t step) const {
  const ModelEmitter& own = emitters_[emitter];
  return body < own.count && due(emitter, body) <= step - worlds[own.smallest.front().world].first_step;
}

}  // namespace scree

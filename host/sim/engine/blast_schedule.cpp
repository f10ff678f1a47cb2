#include "host/sim/engine/blast_schedule.h"

#include "host/model/vectors.h"
#include "host/sim/staging/staged_world.h"

namespace scree {

kernels::Shock make_shock(const Blast& blast, std::uint32_t world) {
  return {model::to_glm(blast.position),
          static_cast<float>(blast.radius),
          static_cast<float>(blast.impulse),
          static_cast<float>(blast.speed),
          blast.fades ? 1U : 0U,
          blast.mask,
          world};
}

BlastSchedule::BlastSchedule(const Model& model) {
  std::uint32_t world = 0;
  for (std::uint32_t i = 0; i < model.blasts.size(); ++i) {
    while (world < model.worlds.size() && !model.worlds[world].blasts.holds(i)) ++world;
    const auto& [time, blast] = model.blasts[i];
    from_the_start_.emplace(time > 0 ? step_ending_at(time, model.settings.dt) : 0, make_shock(blast, world));
  }
  coming_ = from_the_start_;
}

std::uint64_t BlastSchedule::next_step(std::uint64_t latest) const {
  return coming_.empty() ? latest : std::min(latest, coming_.begin()->first);
}

std::vector<kernels::Shock> BlastSchedule::due(std::uint64_t steps_done) const {
  std::vector<kernels::Shock> due;
  const auto end = coming_.upper_bound(steps_done);
  for (auto next = coming_.begin(); next != end; ++next) due.push_back(next->second);
  return due;
}

void BlastSchedule::restore(const std::vector<std::uint64_t>& first_steps, std::uint64_t steps_done) {
  coming_.clear();
  for (const auto& [step, shock] : from_the_start_) coming_.emplace(first_steps[shock.world] + step, shock);
  drop_due(steps_done);
}

void BlastSchedule::follow(const std::vector<kernels::ResetAction>& actions, std::uint64_t steps_done) {
  std::erase_if(coming_,
                [&](const auto& entry) { return actions[entry.second.world] != kernels::ResetAction::kGoesOn; });
  for (const auto& [step, shock] : from_the_start_) {
    if (actions[shock.world] == kernels::ResetAction::kRestarts) coming_.emplace(steps_done + step, shock);
  }
}

}  // namespace scree

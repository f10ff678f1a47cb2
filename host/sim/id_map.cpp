#include "host/sim/id_map.h"

#include <fmt/core.h>
#include <algorithm>

#include "host/model/ranges.h"
#include "scree/error.h"

namespace scree {

void IdMap::add(std::uint32_t world, std::uint64_t count) {
  if (count > model::kMaxIds - next_) throw InputError(fmt::format("all {} ids have been used", model::kMaxIds));
  if (count == 0) return;
  std::vector<Run>& runs = runs_[world];
  if (runs.empty() || runs.back().first + runs.back().count != next_) {
    runs.push_back({next_, this->count(world), 0});
    worlds_[next_] = world;
  }
  runs.back().count += static_cast<std::uint32_t>(count);
  next_ += static_cast<std::uint32_t>(count);
}

void IdMap::truncate(std::uint32_t world, std::uint32_t own) {
  std::vector<Run>& runs = runs_[world];
  for (; !runs.empty() && runs.back().own_first >= own; runs.pop_back()) worlds_.erase(runs.back().first);
  if (!runs.empty()) runs.back().count = own - runs.back().own_first;
}

std::optional<std::uint32_t> IdMap::find(std::uint32_t world, std::uint32_t own) const {
  if (own >= count(world)) return std::nullopt;
  const Run& run = *std::prev(std::ranges::upper_bound(runs_[world], own, {}, &Run::own_first));
  return run.first + (own - run.own_first);
}

std::optional<std::uint32_t> IdMap::world_of(std::uint32_t id) const {
  const auto after = worlds_.upper_bound(id);
  if (after == worlds_.begin()) return std::nullopt;
  const std::uint32_t world = std::prev(after)->second;
  const Run& run = run_from(world, id);
  return id - run.first < run.count ? std::optional(world) : std::nullopt;
}

std::uint32_t IdMap::own(std::uint32_t world, std::uint32_t id) const {
  const Run& run = run_from(world, id);
  return run.own_first + (id - run.first);
}

const IdMap::Run& IdMap::run_from(std::uint32_t world, std::uint32_t id) const {
  return *std::prev(std::ranges::upper_bound(runs_[world], id, {}, &Run::first));
}

}  // namespace scree

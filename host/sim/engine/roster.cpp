#include "host/sim/engine/roster.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "scree/error.h"

namespace scree {
namespace {

using kernels::Index;

// Enough that renewals, which copy every body, are rare; few enough that waiting bodies cost a step little.
std::uint64_t stock_of(const kernels::EmitterGate& gate, std::size_t bodies, std::size_t emitters) {
  constexpr std::uint64_t kWindows = 16;
  return std::max<std::uint64_t>(kWindows * gate.window, bodies / 8 / emitters);
}

void renumber(std::vector<kernels::CachedContact>& contacts, const std::vector<Index>& index_of) {
  for (kernels::CachedContact& contact : contacts) {
    contact.key = {index_of[contact.key.a], index_of[contact.key.b], contact.key.parts};
  }
  std::erase_if(contacts, [](const kernels::CachedContact& contact) {
    return contact.key.a == kernels::kNoIndex || contact.key.b == kernels::kNoIndex;
  });
}

}  // namespace

RosterImage RosterKeeper::renewed(RosterImage old, const std::vector<Index>& emitted, Index spares) {
  const BodyImage before = std::exchange(old.bodies, {});
  RosterImage image = std::move(old);
  BodyImage& bodies = image.bodies;
  std::vector<Index> index_of(before.id.size(), kernels::kNoIndex);
  std::size_t next = 0;
  const auto keep_ids_below = [&](std::uint64_t limit) {
    for (; next < before.id.size() && before.id[next] < limit; ++next) {
      if (before.traits[next].has(kernels::kGone) && before.id[next] >= kept_ids_) continue;
      index_of[next] = size_of(bodies.id);
      kernels::each_body_array(
          [&](auto& to, const auto& from) {
            if (!from.empty()) to.push_back(from[next]);
          },
          bodies, before);
    }
  };

  for (std::size_t i = 0; i < emitters_.size(); ++i) {
    const ModelEmitter& emitter = emitters_[i];
    kernels::EmitterGate& gate = image.emitters[i];
    keep_ids_below(std::uint64_t{gate.first_id} + gate.count);
    const std::uint64_t wanted =
        std::min<std::uint64_t>(emitted[i] + stock_of(gate, before.id.size(), emitters_.size()), gate.count);
    if (wanted > gate.prepared &&
        bodies.id.size() + (before.id.size() - next) + (wanted - gate.prepared) > kMaxBodies) {
      throw RunError(fmt::format(
          "emitters[{}] would bring the world to more than {} bodies at once; lower its rate, or add a sink", i,
          kMaxBodies));
    }
    for (; gate.prepared < wanted; ++gate.prepared) {
      const std::uint64_t due = step_ending_at(emitter.start + (gate.prepared + 0.5) / emitter.rate, dt_);
      packer_.add_waiting(emitter.body(gate.prepared), gate.first_id + gate.prepared, due, bodies);
    }
  }
  keep_ids_below(std::uint64_t{kernels::kNoIndex} + 1);
  for (Index spare = spares_; spare < spares; ++spare) packer_.add_spare(next_id_ + spare, bodies);

  for (std::size_t i = 0; i < bodies.island.size(); ++i) {
    bodies.island[i] = bodies.traits[i].has(kernels::kAsleep) ? index_of[bodies.island[i]] : 0;
  }
  for (Index& plane : image.planes) plane = index_of[plane];
  std::erase(image.planes, Index{kernels::kNoIndex});
  for (Index& body : image.knots) body = body == kernels::kNoIndex ? body : index_of[body];
  renumber(image.cache, index_of);
  renumber(image.dormant, index_of);
  return image;
}

}  // namespace scree

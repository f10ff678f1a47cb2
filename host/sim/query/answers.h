#pragma once

#include "host/sim/query/questions.h"

// Puts batches of any size through a caster, a portion at a time, and gives the public answers.
namespace scree::query {

struct Desk {
  Caster* caster;
  std::size_t portion;
  std::uint32_t threads;  // for the host's share of the work
};

// These two throw InputError.
[[nodiscard]] Queries::Hits closest_hits(const Desk& desk, std::span<const Ray> rays);
[[nodiscard]] std::vector<bool> any_hits(const Desk& desk, std::span<const Ray> rays);

[[nodiscard]] Queries::Hits sweep_hits(const Desk& desk, const ShapeBatch& batch);
[[nodiscard]] std::vector<Queries::Ids> overlapped(const Desk& desk, const ShapeBatch& batch);

}  // namespace scree::query

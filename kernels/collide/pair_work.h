#pragma once

#include "kernels/collide/collide.h"
#include "kernels/collide/collisions.h"

namespace scree::kernels {

inline constexpr float kStraightTurn = 0.3F;  // rad: up to this, an arc is near enough to a line
inline constexpr float kShowingTurn = 0.02F;  // rad: the same for a link that bats something

// What the kernels of the narrow phase work on. A place is a position in by_class.
struct PairWork {
  WorldView world;
  Collisions found;
  Span<const Index> by_class;
  // Queues of places, in no fixed order.
  Span<Index> deep;
  Span<Index> turning;
  Span<Polytope::Storage> polytopes;

  [[nodiscard]] SCREE_INLINE Index place_of(PairClass kind, Index i) const {
    return world.counters[kClassStart + static_cast<Index>(kind)] + i;
  }
};

}  // namespace scree::kernels

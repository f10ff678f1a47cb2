#pragma once

#include "kernels/core/base/span.h"
#include "kernels/core/math/scalar.h"

namespace scree::kernels {

enum Calm : Index { kStill, kCreeping, kRattling, kBusy };

// A forest in which a parent has a lower index than its child. The roots come out the same in any order of work.
struct IslandForest {
  Span<Index> parent;
  Span<Index> calm;  // by body
  // By root.
  Span<Index> busy;
  Span<Index> votes;  // a signed sum, which is negative if too many rattle

  [[nodiscard]] SCREE_INLINE Index root_of(Index body) const {
    for (Index above = parent.atomic_load(body); above != body;) {
      const Index next = parent.atomic_load(above);
      if (next != above) parent.atomic_min(body, next);
      body = above;
      above = next;
    }
    return body;
  }

  SCREE_INLINE void join(Index a, Index b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      if (a == b) return;
      const Index high = max(a, b);
      b = min(a, b);
      a = parent.atomic_min(high, b);  // if another thread gave it a parent first, that one is still to be joined
      if (a == high) return;
    }
  }
};

}  // namespace scree::kernels

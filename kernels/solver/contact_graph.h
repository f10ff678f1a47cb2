#pragma once

#include "kernels/solver/slots.h"
#include "kernels/solver/strands.h"

// Who touches whom: a row for each pair that has points, and a place for its impulse on each of its bodies.
namespace scree::kernels {

struct ContactGraph {
  Span<Index> contact_of_pair;  // its position among those that have points, and so in the next cache
  // By row.
  Span<Index> pair;
  Span<Sides> sides;
  Span<Index> slot_of_side;  // two for each
  // By body, padded to whole tiles.
  Span<Index> contacts;
  Span<Index> first_slot;
  Span<SlotRange> chunks;  // in no fixed order
  Strands strands;
};

}  // namespace scree::kernels

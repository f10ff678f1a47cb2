#pragma once

#include "kernels/core/state/bodies.h"

// A structure is the glued part of a dense mechanism. These tables are for finding its joints' loads, and the host
// makes them. Its nodes are its pieces, which lie aggregate by aggregate, and its bonds are the ends of its fixed
// joints, which lie node by node.
namespace scree::kernels {

// Its plan has the aggregates for links.
struct Structure {
  Index plan;
  Index first_aggregate;
  Index first_block;  // among those of all the structures
};

// Some neighbouring nodes. Like the nodes, these end with one that only closes the last range.
struct alignas(8) Aggregate {
  Index structure;
  Index first_node;
};

struct alignas(8) Node {
  Index solver_body;
  Index first_bond;
};

struct alignas(16) BondEnds {
  Index joint_lane;
  Index is_a;
  Index other;  // a node, or kNoIndex
  Index block;  // of the two aggregates, if the other one is eliminated later; else kNoIndex
};

}  // namespace scree::kernels

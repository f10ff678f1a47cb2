#pragma once

#include <array>
#include <optional>
#include <vector>

#include "host/sim/staging/narrowing.h"
#include "kernels/core/state/joints.h"

namespace scree {

// How a mechanism's matrix is factorized.
struct Elimination {
  std::vector<kernels::Index> place_of_link;  // in the order of elimination
  std::vector<kernels::Index> columns;        // each one's first block, and then their number
  std::vector<kernels::Index> rows;           // by block
  std::vector<kernels::Index> updates;        // the block that each two of a column change, in the kernel's order

  // Of two places.
  [[nodiscard]] kernels::Index block_of(kernels::Index a, kernels::Index b) const;
};

// By minimum degree, which takes a tree from its leaves and fills nothing in. `ends` are by joint, and those from
// `links` on are not links. There is none if it would cost more than `affordable` products of two blocks, of which a
// tree has one for each joint.
std::optional<Elimination> plan_elimination(kernels::Index links,
                                            const std::vector<std::array<kernels::Index, 2>>& ends,
                                            std::size_t affordable);

// Adds its tables to the arrays, and returns a plan that has them and no joints.
kernels::MechanismPlan add_elimination(const Elimination& elimination, kernels::JointArrays<HostArray>& arrays);

}  // namespace scree

#pragma once

#include "kernels/core/math/block.h"
#include "kernels/core/state/joints.h"

// A sparse L·D·Lᵀ over blocks of 6×6. A node's diagonal block ends as its own L, with 1/D on the diagonal, and a block
// B below it as B·L⁻ᵀ.
namespace scree::kernels {

// A node has a `diagonal` block and an `unknown`.
template <class N, class D>
struct SparseMatrix {
  const Joints& tables;
  MechanismPlan plan;
  N* nodes;
  Block<D>* blocks;

  // One that the plan has, below the diagonal.
  [[nodiscard]] SCREE_INLINE Block<D>& block_at(Index row, Index column) const {
    const Index* ends = tables.plan_columns.readable(plan.first_column + column, 2);
    return blocks[partition_point(ends[0], ends[1],
                                  [&](Index b) { return tables.plan_rows[plan.first_block + b] < row; })];
  }
};

// In a net of ropes between centres, no link turns another, and most of each product is zero.
template <class D>
SCREE_INLINE bool turns_any(const Block<D>* blocks, Index count) {
  for (Index b = 0; b < count; ++b) {
    for (int i = 3; i < 6; ++i) {
      if (any_lane<D>(dot6(blocks[b].at[i], blocks[b].at[i]) > D(0.0))) return true;
    }
  }
  return false;
}

template <class N, class D>
SCREE_ROUTINE void factorize(const SparseMatrix<N, D>& m) {
  const Index* columns = m.tables.plan_columns.readable(m.plan.first_column, m.plan.links + 1);
  const Index* rows = m.tables.plan_rows.readable(m.plan.first_block, m.plan.blocks);
  Index update = m.plan.first_update;
  for (Index k = 0; k < m.plan.links; ++k) {
    Block<D>& pivots = m.nodes[k].diagonal;
    factorize_block(pivots);
    for (Index b = columns[k]; b < columns[k + 1]; ++b) {
      Block<D>& block = m.blocks[b];
      SCREE_UNROLL
      for (auto& row : block.at) substitute_forward(pivots, row);
      subtract_square(m.nodes[rows[b]].diagonal, block, pivots);
    }
    const Index count = columns[k + 1] - columns[k];
    const bool turns = count < 2 || turns_any(m.blocks + columns[k], count);
    for (Index above = columns[k]; above + 1 < columns[k + 1]; ++above) {
      Block<D> across;
      for (int i = 0; i < 6; ++i) split(column_of(m.blocks[above], i) * pivots.at[i][i], across.at[i]);
      for (Index b = above + 1; b < columns[k + 1]; ++b) {
        Block<D>& target = m.blocks[m.tables.plan_updates[update++]];
        turns ? subtract_product<6>(target, m.blocks[b], across) : subtract_product<4>(target, m.blocks[b], across);
      }
    }
  }
}

// Solves for the nodes' unknowns.
template <class N, class D>
SCREE_ROUTINE void substitute(const SparseMatrix<N, D>& m) {
  const Index* columns = m.tables.plan_columns.readable(m.plan.first_column, m.plan.links + 1);
  const Index* rows = m.tables.plan_rows.readable(m.plan.first_block, m.plan.blocks);
  for (Index k = 0; k < m.plan.links; ++k) {
    N& node = m.nodes[k];
    Spatial<D> own = forward(node.diagonal, node.unknown);
    node.unknown = own;
    for (Index b = columns[k]; b < columns[k + 1]; ++b)
      m.nodes[rows[b]].unknown = m.nodes[rows[b]].unknown - passed_on(m.blocks[b], node.diagonal, own);
  }
  for (Index k = m.plan.links; k-- > 0;) {
    N& node = m.nodes[k];
    Spatial<D> left = node.unknown;
    for (Index b = columns[k]; b < columns[k + 1]; ++b)
      left = left - passed_back(m.blocks[b], m.nodes[rows[b]].unknown);
    node.unknown = backward(node.diagonal, left);
  }
}

template <class D>
SCREE_INLINE void set_column(Block<D>& block, int j, const Spatial<D>& column) {
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) block.at[i][j] = column[i];
}

SCREE_INLINE Index pairs_among(Index count) { return (count * count - count) / 2; }

// One row of the inverse's blocks among a column's `count` nodes, times their unknowns. `update` is the column's first.
template <class N, class D>
SCREE_INLINE Spatial<D> product_among(const SparseMatrix<N, D>& m, const Index* rows, Index count, Index update,
                                      Index b) {
  Spatial<D> sum = symmetric_product(m.nodes[rows[b]].diagonal, m.nodes[rows[b]].unknown);
  for (Index c = 0; c < count; ++c) {
    if (c == b) continue;
    const Index pair = pairs_among(count) - pairs_among(count - min(b, c)) + max(b, c) - min(b, c) - 1;
    const Block<D>& between = m.blocks[m.tables.plan_updates[update + pair]];
    const Spatial<D>& unknown = m.nodes[rows[c]].unknown;
    sum = sum + (c < b ? product(between, unknown) : passed_back(between, unknown));
  }
  return sum;
}

// From the factor to the same blocks of the inverse, by Takahashi's equations. It uses up the unknowns.
template <class N, class D>
SCREE_ROUTINE void invert(const SparseMatrix<N, D>& m) {
  const Index* columns = m.tables.plan_columns.readable(m.plan.first_column, m.plan.links + 1);
  const Index* rows = m.tables.plan_rows.readable(m.plan.first_block, m.plan.blocks);
  Index update = m.plan.first_update;
  for (Index k = 0; k < m.plan.links; ++k) update += pairs_among(columns[k + 1] - columns[k]);
  for (Index k = m.plan.links; k-- > 0;) {
    const Index count = columns[k + 1] - columns[k];
    Block<D>* below = m.blocks + columns[k];
    update -= pairs_among(count);
    Block<D>& own = m.nodes[k].diagonal;
    for (Index b = 0; b < count; ++b) {
      for (auto& row : below[b].at) split(backward(own, joined(row)), row);
    }
    Block<D> inverse;
    for (int j = 0; j < 6; ++j) split(solved(own, unit<D>(j)), inverse.at[j]);
    for (int j = 0; j < 6; ++j) {
      for (Index b = 0; b < count; ++b) m.nodes[rows[columns[k] + b]].unknown = column_of(below[b], j);
      for (Index b = 0; b < count; ++b) {
        Spatial<D> sum = product_among(m, rows + columns[k], count, update, b);
        for (int i = j; i < 6; ++i) inverse.at[i][j] = inverse.at[i][j] + dot(column_of(below[b], i), sum);
        set_column(below[b], j, sum * D(-1.0));
      }
    }
    own = inverse;
  }
}

}  // namespace scree::kernels

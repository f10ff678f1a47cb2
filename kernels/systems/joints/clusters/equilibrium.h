#pragma once

#include "kernels/systems/joints/cholesky.h"
#include "kernels/systems/joints/clusters/cluster_solver.h"

// Finds the displacements of a structure's nodes at which its springs bear given loads, by conjugate gradients. The
// preconditioner adds each node's own answer to that of the aggregates, which are rigid and are solved directly. So a
// load crosses the whole structure in one round.
namespace scree::kernels {

inline constexpr Index kMostLoadRounds = 200;

// A bond that bears load in this step.
struct alignas(16) Spring {
  Wide3<float> arm;
  float linear;  // these two are its stiffness
  Wide3<float> other_arm;
  float angular;
  Index other;  // a node, or kNoIndex
  Index bond;
  Index spares[2]{};

  [[nodiscard]] SCREE_INLINE Resistance<double> stiffness() const {
    return {uniform(double{linear}), uniform(double{angular})};
  }

  // When motion_of(node) gives a node's.
  template <class MotionOf>
  [[nodiscard]] SCREE_INLINE Spatial<double> load(const Spatial<double>& own, MotionOf motion_of) const {
    Spatial<double> strain = own.at(doubled(arm));
    if (other != kNoIndex) strain = strain - motion_of(other).at(doubled(other_arm));
    return {strain.linear * double{linear}, strain.angular * double{angular}};
  }
};

struct NodeState {
  Index springs;  // from its first bond on. One with none takes no part.
  Index aggregate;
  Wide3<double> place;     // from its aggregate's first node that has springs
  Spatial<double> ground;  // a stiffness along and about each axis
  Spatial<double> displacement;
  Spatial<double> residual;
  Spatial<double> work;  // its own answer to the residual, or the springs' to the direction
  Block<double> pivots;

  [[nodiscard]] SCREE_INLINE Resistance<double> grounding() const {
    return {{ground.linear, {}}, {ground.angular, {}}};
  }
};

struct AggregateState {
  Block<double> diagonal;
  Spatial<double> unknown;
  Spatial<double> residual;
  double sum;     // of its nodes' products
  double energy;  // of its last loads
};

// Squares are in the preconditioner's norm.
struct StructureState {
  double square;  // of the residual, or 0 once it is small enough
  double enough;
  double kept;  // the share of the last direction in the next
  double stride;
};

struct Equilibrium {
  static constexpr Weight kWeight = Weight::kHeavy;

  Joints tables;
  StructureScratch scratch;
  Counters counters;

  [[nodiscard]] SCREE_INLINE StructureState& structure(Index i) const { return *scratch.structures.writable(i, 1); }
  [[nodiscard]] SCREE_INLINE AggregateState& aggregate(Index i) const { return *scratch.aggregates.writable(i, 1); }
  [[nodiscard]] SCREE_INLINE const StructureState& structure_of(Index aggregate) const {
    return *scratch.structures.readable(tables.aggregates[aggregate].structure, 1);
  }

  // visit(index, node) for those that take part.
  template <class Visit>
  SCREE_INLINE void each_node(Index aggregate, Visit visit) const {
    for (Index i = tables.aggregates[aggregate].first_node; i < tables.aggregates[aggregate + 1].first_node; ++i) {
      if (scratch.nodes.readable(i, 1)->springs > 0) visit(i, *scratch.nodes.writable(i, 1));
    }
  }

  template <class Visit>
  SCREE_INLINE void each_spring(Index node, Index count, Visit visit) const {
    const Spring* springs = scratch.springs.readable(tables.nodes[node].first_bond, count);
    for (Index k = 0; k < count; ++k) visit(springs[k]);
  }

  // Does change(index, node), and then takes the aggregate's residuals.
  template <class Change>
  SCREE_INLINE void renew(Index index, Change change) const {
    Spatial<double> residual{};
    double sum = 0;
    each_node(index, [&](Index i, NodeState& node) {
      change(i, node);
      node.work = solved(node.pivots, node.residual);
      residual = residual + node.residual.from(node.place);
      sum += dot(node.work, node.residual);
    });
    AggregateState& own = aggregate(index);
    own.unknown = own.residual = residual;
    own.sum = sum;
  }
};

struct OpenStructures : Equilibrium {
  SCREE_HD void operator()() const {
    if (counters[kGluedSolverBodies] == 0) return;
    counters.set(kGluedNodes, tables.sizes[kNodeCount]);
    counters.set(kOpenAggregates, tables.sizes[kAggregateCount]);
    counters.set(kOpenStructures, tables.sizes[kStructureCount]);
  }
};

// Over aggregates. Each makes its own column.
struct AssembleAggregates : Equilibrium {
  SCREE_HD void operator()(Index index) const {
    const Structure whole = tables.structures[tables.aggregates[index].structure];
    const Index column = tables.plans[whole.plan].first_column + index - whole.first_aggregate;
    for (Index b = tables.plan_columns[column]; b < tables.plan_columns[column + 1]; ++b)
      scratch.blocks.set(whole.first_block + b, {});
    Block<double>& diagonal = aggregate(index).diagonal;
    diagonal = {};
    for (Index i = tables.aggregates[index].first_node; i < tables.aggregates[index + 1].first_node; ++i) {
      const NodeState& node = *scratch.nodes.readable(i, 1);
      if (node.springs == 0) continue;
      add_resistance(diagonal, node.grounding(), node.place);
      each_spring(i, node.springs, [&](const Spring& spring) { add(spring, node, whole, diagonal); });
    }
    for (int i = 0; i < 6; ++i) diagonal.at[i][i] = diagonal.at[i][i] > 0 ? diagonal.at[i][i] * (1 + 1e-14) : 1;
  }

 private:
  SCREE_INLINE void add(const Spring& spring, const NodeState& node, const Structure& whole,
                        Block<double>& diagonal) const {
    const NodeState* other = spring.other != kNoIndex ? scratch.nodes.readable(spring.other, 1) : nullptr;
    if (other != nullptr && other->aggregate == node.aggregate) return;
    const Wide3<double> arm = node.place + doubled(spring.arm);
    add_resistance(diagonal, spring.stiffness(), arm);
    if (other == nullptr || other->aggregate < node.aggregate) return;
    Block<double>& block = *scratch.blocks.writable(whole.first_block + tables.bonds[spring.bond].block, 1);
    spread<false>(spring.stiffness(), other->place + doubled(spring.other_arm), arm,
                  [&](int i, int j, double value) { block.at[i][j] -= value; });
  }
};

// Over structures.
struct SolveAggregates : Equilibrium {
  SCREE_HD void operator()(Index index) const {
    constexpr double kTolerance = 1e-4;  // of the loads
    const bool first = counters[kLoadRounds] == 0;
    StructureState& own = structure(index);
    if (!first && own.square == 0) return;
    const Structure whole = tables.structures[index];
    const MechanismPlan plan = tables.plans[whole.plan];
    const SparseMatrix<AggregateState, double> matrix{tables, plan,
                                                      scratch.aggregates.writable(whole.first_aggregate, plan.links),
                                                      scratch.blocks.writable(whole.first_block, plan.blocks)};
    double square = 0;
    double energy = 0;
    for (Index i = 0; i < plan.links; ++i) {
      square += matrix.nodes[i].sum;
      energy += matrix.nodes[i].energy;
    }
    if (square > 0) {
      if (first) factorize(matrix);
      substitute(matrix);
      for (Index i = 0; i < plan.links; ++i) square += dot(matrix.nodes[i].unknown, matrix.nodes[i].residual);
    }
    if (first) own.enough = kTolerance * kTolerance * max(energy, square);
    own.kept = first ? 0 : square / own.square;
    own.square = square > own.enough ? square : 0;
    if (own.square > 0) counters.atomic_max(kLoadRoundsWanted, counters[kLoadRounds] + 1);
  }
};

struct PlanRound : Equilibrium {
  SCREE_HD void operator()() const {
    const Index next = counters[kLoadRounds] + 1;
    counters.set(kLoadRounds, next);
    if (counters[kLoadRoundsWanted] == next && next <= kMostLoadRounds) return;
    counters.set(kOpenAggregates, 0);
    counters.set(kOpenStructures, 0);
  }
};

// Over aggregates, like the next.
struct TurnDirections : Equilibrium {
  SCREE_HD void operator()(Index index) const {
    const StructureState whole = structure_of(index);
    if (whole.square == 0) return;
    const Spatial<double> rigid = scratch.aggregates.readable(index, 1)->unknown;
    each_node(index, [&](Index i, const NodeState& node) {
      scratch.directions.set(i, node.work + rigid.at(node.place) + scratch.directions[i] * whole.kept);
    });
  }
};

struct StretchSprings : Equilibrium {
  SCREE_HD void operator()(Index index) const {
    if (structure_of(index).square == 0) return;
    const auto direction_of = [&](Index node) { return scratch.directions[node]; };
    double sum = 0;
    each_node(index, [&](Index i, NodeState& node) {
      const Spatial<double> own = direction_of(i);
      Spatial<double> load{node.ground.linear * own.linear, node.ground.angular * own.angular};
      each_spring(i, node.springs, [&](const Spring& spring) {
        load = load + spring.load(own, direction_of).from(doubled(spring.arm));
      });
      node.work = load;
      sum += dot(load, own);
    });
    aggregate(index).sum = sum;
  }
};

// Over structures.
struct FindStride : Equilibrium {
  SCREE_HD void operator()(Index index) const {
    const Structure whole = tables.structures[index];
    double curvature = 0;
    for (Index i = 0; i < tables.plans[whole.plan].links; ++i)
      curvature += scratch.aggregates.readable(whole.first_aggregate + i, 1)->sum;
    structure(index).stride = curvature > 0 ? structure(index).square / curvature : 0;
  }
};

// Over aggregates.
struct Descend : Equilibrium {
  SCREE_HD void operator()(Index index) const {
    const StructureState whole = structure_of(index);
    if (whole.square == 0) return;
    renew(index, [&](Index i, NodeState& node) {
      node.displacement = node.displacement + scratch.directions[i] * whole.stride;
      node.residual = node.residual - node.work * whole.stride;
    });
  }
};

}  // namespace scree::kernels

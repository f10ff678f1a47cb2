#include "host/sim/joints/structure_plan.h"

#include <map>
#include <numeric>

#include "host/sim/joints/mechanism_plan.h"

namespace scree {
namespace {

using Edge = std::array<kernels::Index, 2>;

// A mechanism's fixed joints, and its pieces as those come to them. An end that is no piece is kNoIndex.
struct GlueGraph {
  std::vector<kernels::Index> joint_lanes;
  std::vector<Edge> ends;
  std::vector<kernels::Index> solver_bodies;  // by piece
};

// Joins each aggregate to the neighbour that it has the most joints with, one that is still single if it can. Returns
// how many are left.
kernels::Index pair_up(const std::vector<Edge>& edges, kernels::Index count, std::vector<kernels::Index>& of_piece) {
  std::vector<std::map<kernels::Index, kernels::Index>> joints_with(count);
  for (const auto& [a, b] : edges) {
    ++joints_with[a][b];
    ++joints_with[b][a];
  }
  std::vector<kernels::Index> merged(count, kernels::kNoIndex);
  kernels::Index left = 0;
  for (kernels::Index own = 0; own < count; ++own) {
    if (merged[own] != kernels::kNoIndex) continue;
    const auto best = std::ranges::max_element(joints_with[own], {}, [&](const auto& entry) {
      return std::pair(merged[entry.first] == kernels::kNoIndex, entry.second);
    });
    const kernels::Index other = best != joints_with[own].end() ? best->first : own;
    if (merged[other] == kernels::kNoIndex) merged[other] = left++;
    merged[own] = merged[other];
  }
  for (kernels::Index& aggregate : of_piece) aggregate = merged[aggregate];
  return left;
}

// With aggregates so large that they cost less than the pieces do. `of_piece` gets each one's place in the plan.
Elimination aggregate(const GlueGraph& graph, std::vector<kernels::Index>& of_piece) {
  const std::size_t affordable = std::max<std::size_t>(4000, graph.ends.size());
  of_piece.resize(graph.solver_bodies.size());
  std::iota(of_piece.begin(), of_piece.end(), 0);
  for (kernels::Index count = size_of(of_piece);;) {
    std::vector<Edge> edges;
    for (const auto& [a, b] : graph.ends) {
      if (std::max(a, b) != kernels::kNoIndex && of_piece[a] != of_piece[b])
        edges.push_back({of_piece[a], of_piece[b]});
    }
    const bool may_do = edges.empty() || 16 * std::size_t{count} <= affordable;
    if (std::optional<Elimination> plan = may_do ? plan_elimination(count, edges, affordable) : std::nullopt) {
      for (kernels::Index& own : of_piece) own = plan->place_of_link[own];
      return *std::move(plan);
    }
    count = pair_up(edges, count, of_piece);
  }
}

void add_structure(const GlueGraph& graph, kernels::JointArrays<HostArray>& arrays, kernels::JointLayout& layout) {
  std::vector<kernels::Index> of_piece;
  const Elimination elimination = aggregate(graph, of_piece);
  std::vector<kernels::Index> order(of_piece.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](kernels::Index piece) { return of_piece[piece]; });
  std::vector<kernels::Index> node_of_piece(order.size());
  for (kernels::Index i = 0; i < order.size(); ++i) node_of_piece[order[i]] = size_of(arrays.nodes) + i;

  std::vector<std::vector<kernels::BondEnds>> bonds(order.size());
  for (std::size_t j = 0; j < graph.ends.size(); ++j) {
    for (const kernels::Index is_a : {0U, 1U}) {
      const kernels::Index own = graph.ends[j][1 - is_a];
      const kernels::Index other = graph.ends[j][is_a];
      if (own == kernels::kNoIndex) continue;
      kernels::BondEnds& bond =
          bonds[own].emplace_back(kernels::BondEnds{graph.joint_lanes[j], is_a, kernels::kNoIndex, kernels::kNoIndex});
      if (other == kernels::kNoIndex) continue;
      bond.other = node_of_piece[other];
      if (of_piece[other] > of_piece[own]) bond.block = elimination.block_of(of_piece[own], of_piece[other]);
    }
  }

  const kernels::Index first_aggregate = size_of(arrays.aggregates);
  for (const kernels::Index piece : order) {
    if (first_aggregate + of_piece[piece] == arrays.aggregates.size())
      arrays.aggregates.push_back({size_of(arrays.structures), size_of(arrays.nodes)});
    arrays.nodes.push_back({graph.solver_bodies[piece], size_of(arrays.bonds)});
    arrays.bonds.insert(arrays.bonds.end(), bonds[piece].begin(), bonds[piece].end());
  }
  arrays.structures.push_back({size_of(arrays.plans), first_aggregate, layout.structure_blocks});
  arrays.plans.push_back(add_elimination(elimination, arrays));
  layout.structure_blocks += arrays.plans.back().blocks;
}

}  // namespace

void plan_structures(const std::vector<MechanismJoints>& dense, const std::vector<bool>& is_moved,
                     kernels::JointArrays<HostArray>& arrays, kernels::JointLayout& layout) {
  std::vector<kernels::Index> lane_of_joint(arrays.ends.size());
  for (kernels::Index joint_lane = 0; joint_lane < arrays.joint_of_lane.size(); ++joint_lane) {
    if (arrays.joint_of_lane[joint_lane] != kernels::kNoIndex)
      lane_of_joint[arrays.joint_of_lane[joint_lane]] = joint_lane;
  }
  std::vector<kernels::Index> piece_of_member(is_moved.size(), kernels::kNoIndex);
  for (const MechanismJoints& joints : dense) {
    GlueGraph graph;
    const auto piece_of = [&](kernels::Index member, kernels::Index solver_body) {
      if (is_moved[member] && piece_of_member[member] == kernels::kNoIndex) {
        piece_of_member[member] = size_of(graph.solver_bodies);
        graph.solver_bodies.push_back(solver_body);
      }
      return piece_of_member[member];
    };
    for (const kernels::Index joint : joints) {
      if (arrays.specs[joint].kind != kernels::JointKind::kFixed) continue;
      const kernels::LaneBodies solver_bodies = arrays.bodies_of_lane[lane_of_joint[joint]];
      graph.joint_lanes.push_back(lane_of_joint[joint]);
      graph.ends.push_back({piece_of(arrays.ends[joint].member_a, solver_bodies.a),
                            piece_of(arrays.ends[joint].member_b, solver_bodies.b)});
    }
    if (!graph.solver_bodies.empty()) add_structure(graph, arrays, layout);
  }
  if (arrays.structures.empty()) return;
  arrays.aggregates.push_back({size_of(arrays.structures), size_of(arrays.nodes)});
  arrays.nodes.push_back({kernels::kNoIndex, size_of(arrays.bonds)});
}

}  // namespace scree

#pragma once

#include "kernels/core/device/scratch.h"
#include "kernels/core/math/doubles.h"
#include "kernels/solve/coupling/clusters.h"
#include "kernels/solve/solver_view.h"
#include "kernels/systems/joints/joint_lanes.h"

// A cluster is the pieces of a dense mechanism that closed, fixed joints lead to. It moves as one rigid body.
namespace scree::kernels {

struct ClusterSum;
struct Spring;
struct NodeState;
struct AggregateState;
struct StructureState;
template <class D>
struct Block;

struct StructureScratch {
  Span<Spring> springs;  // by bond
  Span<NodeState> nodes;
  Span<Spatial<double>> directions;  // by node
  Span<AggregateState> aggregates;
  Span<StructureState> structures;
  Span<Block<double>> blocks;
};

// The launches for clusters. A world with no glue in a dense mechanism has none.
template <class Device>
class ClusterSolver {
 public:
  using View = SolverView<Device::kTile>;

  ClusterSolver(Device& device, const WorldBuffers<Device>& world, const JointLanePools<Device::kTile>& joint_lanes,
                const Span<Twist>& solver_bodies)
      : device_(device), world_(world), joint_lanes_(joint_lanes), solver_bodies_(solver_bodies) {}

  void ask_for(Scratch<Device>& scratch);

  // Before the search for pairs, which leaves out those within a cluster.
  void find() const;
  // Before masses are split over contacts.
  void lend_masses(const View& solver) const;
  [[nodiscard]] Span<const float> hefts() const { return clusters_.heft_of_body; }
  [[nodiscard]] const Clusters& view() const { return clusters_; }
  // Before and after a sweep over the joints.
  void add_strains(bool first) const;
  void fit(const View& solver, bool last) const;
  // After the substeps.
  void finish(const View& solver) const;
  // After all else that moves bodies.
  void mend(const View& solver) const;

 private:
  [[nodiscard]] std::size_t most_pieces() const {
    return world_.joints.cluster_of_body.size() > 0 ? world_.joints.body_of_solver_body.size() : 0;
  }
  // These are 0 in a step with no cluster.
  [[nodiscard]] Count count(Counter which, std::size_t most) const {
    return count_of(world_.counters.span(), which, most);
  }
  [[nodiscard]] Count pieces() const { return count(kGluedSolverBodies, most_pieces()); }
  [[nodiscard]] Count glued_joint_lanes() const { return count(kGluedJointLanes, world_.joints.joint_of_lane.size()); }
  [[nodiscard]] auto fitting() const;
  void find_loads() const;

  Device& device_;
  const WorldBuffers<Device>& world_;
  const JointLanePools<Device::kTile>& joint_lanes_;
  const Span<Twist>& solver_bodies_;
  Clusters clusters_;
  Span<ClusterSum> sums_;
  StructureScratch structures_;
};

}  // namespace scree::kernels

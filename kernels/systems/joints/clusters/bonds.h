#pragma once

#include "kernels/core/state/whole_mass.h"
#include "kernels/systems/joints/clusters/equilibrium.h"
#include "kernels/systems/joints/clusters/glue.h"

// A few sweeps carry a load only a few pieces. As the step ends, a cluster that has not been struck gets the loads that
// springs in its joints' places would have. They are found as a change of the last step's, in the poses of its start.
namespace scree::kernels {

template <Index kTile>
struct Bonds : Glue<kTile> {
  Equilibrium all;

  // On a.
  [[nodiscard]] SCREE_INLINE Spatial<double> last_load(Index joint_lane, Index root) const {
    if (this->clusters.noted(root, Note::kUnsteady) != 0) return {};
    const JointRecord& record = this->record_of(joint_lane);
    return {widen<double>(record.force), widen<double>(record.torque)};
  }

  // The ratio of its load to what breaks it.
  [[nodiscard]] SCREE_INLINE float overload(Index i) const {
    const JointLane<TiledRow<float, kTile>> joint_lane = this->joint_lanes.template at<float>(i);
    const JointSpec& spec = this->spec_of(i);
    return max(length_of(joint_lane.core.get3(CoreFields::kForce)) / max(spec.break_force, kTiny),
               length_of(joint_lane.frames.get3(FrameFields::kTorque)) / max(spec.break_torque, kTiny));
  }
};

// Over aggregates.
template <Index kTile>
struct LoadNodes : Bonds<kTile> {
  static constexpr Weight kWeight = Weight::kHeavy;

  SCREE_HD void operator()(Index index) const {
    const Joints& tables = this->joints;
    Index origin = kNoIndex;
    double energy = 0;
    for (Index i = tables.aggregates[index].first_node; i < tables.aggregates[index + 1].first_node; ++i) {
      NodeState& node = *this->all.scratch.nodes.writable(i, 1);
      node.aggregate = index;
      node.springs = 0;
      const Index solver_body = tables.nodes[i].solver_body;
      if (this->clusters.piece(solver_body).first == kNoIndex) continue;
      node.residual = node.displacement = {};
      node.pivots = {};
      for (Index bond = tables.nodes[i].first_bond; bond < tables.nodes[i + 1].first_bond; ++bond) {
        if (this->is_calm(tables.bonds[bond].joint_lane)) energy += add_spring(i, bond, node);
      }
      if (node.springs == 0) continue;
      const Index body = tables.body_of_solver_body[solver_body];
      if (origin == kNoIndex) origin = body;
      node.place = widen<double>(this->world.bodies.position[body].xyz()) -
                   widen<double>(this->world.bodies.position[origin].xyz());
      add_body(solver_body, body, node);
      this->all.scratch.directions.set(i, {});
    }
    this->all.aggregate(index).energy = energy;
    this->all.renew(index, [](Index, NodeState& node) { factorize_block(node.pivots); });
  }

 private:
  // Returns its half of the last load's energy.
  SCREE_INLINE double add_spring(Index i, Index bond, NodeState& node) const {
    const Joints& tables = this->joints;
    const BondEnds ends = tables.bonds[bond];
    const JointLane<TiledRow<float, kTile>> joint_lane = this->joint_lanes.template at<float>(ends.joint_lane);
    const Piece& piece = this->clusters.piece(tables.nodes[i].solver_body);
    const Arms<float> arms = this->pose_of(ends.joint_lane).arms();
    // That of a face of a cube with this radius.
    const float radius = this->least(tables.bodies_of_lane[ends.joint_lane], &Shape::bounding_radius);
    const bool moves =
        ends.other != kNoIndex && this->clusters.piece(tables.nodes[ends.other].solver_body).first != kNoIndex;
    const Spring spring{.arm = ends.is_a != 0 ? arms.a : arms.b,
                        .linear = joint_lane.core.get(CoreFields::kGlued),
                        .other_arm = ends.is_a != 0 ? arms.b : arms.a,
                        .angular = joint_lane.frames.get(FrameFields::kGlued) * (radius * radius / 9),
                        .other = moves ? ends.other : Index{kNoIndex},
                        .bond = bond};
    this->all.scratch.springs.set(tables.nodes[i].first_bond + node.springs++, spring);
    add_resistance(node.pivots, spring.stiffness(), doubled(spring.arm));

    // The sweeps' load is a mean, over which the cluster has turned.
    const WideQuat<float> back = WideQuat<float>{-piece.turn.v, piece.turn.w + 1}.normalized();
    const Spatial<float> swept{back.rotate(joint_lane.core.get3(CoreFields::kForce)),
                               back.rotate(joint_lane.frames.get3(FrameFields::kTorque))};
    const Spatial<double> last = this->last_load(ends.joint_lane, piece.root);
    node.residual = node.residual + (doubled(swept) - last).from(doubled(spring.arm)) * (ends.is_a != 0 ? 1.0 : -1.0);
    return 0.5 * (dot(last.linear, last.linear) / spring.linear + dot(last.angular, last.angular) / spring.angular);
  }

  // Its strain is what the sweeps have left. A cluster that nothing holds has loads that balance, and its root is held
  // only so that the displacements are definite.
  SCREE_INLINE void add_body(Index solver_body, Index body, NodeState& node) const {
    constexpr double kBarely = 1e-9;
    const Piece& piece = this->clusters.piece(solver_body);
    const WideQuat<float> back = piece.turn.inverse();
    const Spatial<float> strain{back.rotate(piece.strain.linear), back.rotate(piece.strain.angular)};
    node.residual =
        node.residual - whole_mass(this->world, body) * doubled(strain) * (1.0 / this->world.params.readable(0, 1)->dt);
    const bool is_pinned = solver_body == piece.root && this->clusters.noted(solver_body, Note::kAnchored) == 0;
    const double pin = is_pinned ? (this->clusters.noted(solver_body, Note::kLocked) != 0 ? kBarely : 1) : 0;
    const auto holding = [&](Index lock, int axis) {
      const Wide3<double> locked = widen<double>(Vec3(1) - this->world.bodies.traits[body].unlocked(lock));
      return (locked + widen<double>(Vec3(1)) * pin) * node.pivots.at[axis][axis];
    };
    node.ground = {holding(kLockedAlong, 0), holding(kLockedAbout, 3)};
    add_resistance(node.pivots, node.grounding(), {});
  }
};

// Over nodes. They are also the next step's warm start.
template <Index kTile>
struct RecordLoads : Bonds<kTile> {
  SCREE_HD void operator()(Index i) const {
    const auto state_of = [&](Index node) { return this->all.scratch.nodes.readable(node, 1); };
    const Piece& piece = this->clusters.piece(this->joints.nodes[i].solver_body);
    this->all.each_spring(i, state_of(i)->springs, [&](const Spring& spring) {
      const BondEnds ends = this->joints.bonds[spring.bond];
      if (ends.is_a == 0 && spring.other != kNoIndex) return;
      const Spatial<double> change =
          spring.load(state_of(i)->displacement, [&](Index other) { return state_of(other)->displacement; });
      const Spatial<double> load =
          this->last_load(ends.joint_lane, piece.root) + change * (ends.is_a != 0 ? 1.0 : -1.0);
      const WideQuat<double> turn = doubled(piece.turn).normalized();
      const Wide3<float> force = rounded(turn.rotate(load.linear));
      const Wide3<float> torque = rounded(turn.rotate(load.angular));
      const float h = this->world.params.readable(0, 1)->substep;
      const JointLane<TiledRow<float, kTile>> joint_lane = this->joint_lanes.template at<float>(ends.joint_lane);
      joint_lane.core.set(CoreFields::kForce, force);
      joint_lane.core.set(CoreFields::kPush, force * h);
      joint_lane.frames.set(FrameFields::kTorque, torque);
      joint_lane.frames.set(FrameFields::kTwist, torque * h);
      this->clusters.raise(piece.root, Note::kOverload, this->overload(ends.joint_lane));
    });
  }
};

// Over joint lanes.
template <Index kTile>
struct BreakOverloaded : Bonds<kTile> {
  SCREE_HD void operator()(Index i) const {
    if (!this->is_calm(i)) return;
    const float worst = this->clusters.number(this->clusters.root_of(this->joints.bodies_of_lane[i]), Note::kOverload);
    if (worst > 1 && this->overload(i) > max(kNearlyAsOverloaded * min(worst, kHuge), 1.0F))
      this->joint_lanes.template at<float>(i).core.set(CoreFields::kKind, CoreFields::kJustBroken);
  }
};

}  // namespace scree::kernels

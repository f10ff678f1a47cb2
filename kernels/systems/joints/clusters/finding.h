#pragma once

#include "kernels/systems/joints/clusters/glue.h"

// The kernels that find the clusters as a step begins, and take pieces out of them within it.
namespace scree::kernels {

// Over solver bodies.
struct ClearClusters {
  Joints joints;
  Clusters clusters;

  SCREE_HD void operator()(Index solver_body) const {
    if (joints.body_of_solver_body[solver_body] != kNoIndex)
      joints.cluster_of_body.set(joints.body_of_solver_body[solver_body], Index{kNoIndex});
    clusters.forest.parent.set(solver_body, solver_body);
    for (Index k = 0; k < static_cast<Index>(Note::kCount); ++k)
      clusters.notes.set(Clusters::at(solver_body, static_cast<Note>(k)), 0);
    clusters.anchors.set(solver_body, Index{kNoIndex});
  }
};

// Over joint lanes. A joint that is open is left to close.
template <Index kTile>
struct JoinClusters : Glue<kTile> {
  SCREE_HD void operator()(Index i) const {
    constexpr float kClosed = 0.005F;  // widths, and rad
    if (!this->is_fixed(i)) return;
    const LaneBodies ends = this->joints.bodies_of_lane[i];
    const JointPose<float> pose = this->pose_of(i);
    if (!(length_of(pose.gap()) < kClosed * this->least(ends, &Shape::width) &&
          length_of(pose.misalignment()) < kClosed))
      return;
    this->joint_lanes.template at<float>(i).core.set(CoreFields::kGlued, 1.0F);
    this->world.counters.atomic_max(kGluedSolverBodies, this->joints.sizes[kSolverBodyCount]);
    this->world.counters.atomic_max(kGluedJointLanes, this->joints.sizes[kJointLaneCount]);
    const bool moves_a = this->has(ends.a, kDynamicBody);
    const bool moves_b = this->has(ends.b, kDynamicBody);
    if (moves_a) note_strength(ends.a, this->spec_of(i));
    if (moves_b) note_strength(ends.b, this->spec_of(i));
    if (moves_a && moves_b) return this->clusters.forest.join(ends.a, ends.b);
    this->clusters.anchors.atomic_min(moves_a ? ends.a : ends.b, moves_a ? ends.b : ends.a);
  }

 private:
  SCREE_INLINE void note_strength(Index solver_body, const JointSpec& spec) const {
    const float radius = this->world.shape_of(this->joints.body_of_solver_body[solver_body]).bounding_radius;
    this->clusters.raise(solver_body, Note::kGrip, min(spec.break_force, spec.break_torque / radius));
    if (spec.break_force < kHuge) this->clusters.raise(solver_body, Note::kBestForce, spec.break_force);
    if (spec.break_torque < kHuge) this->clusters.raise(solver_body, Note::kBestTorque, spec.break_torque);
  }
};

// Over solver bodies.
struct KeyPieces {
  Clusters clusters;

  SCREE_HD void operator()(Index solver_body) const {
    clusters.keys.set(solver_body,
                      std::uint64_t{clusters.forest.root_of(solver_body)} << clusters.solver_body_bits | solver_body);
  }
};

// Over the sorted keys.
struct PlacePieces {
  WorldView world;
  Span<const Index> body_of_solver_body;
  Clusters clusters;

  SCREE_HD void operator()(Index position) const {
    const auto root_at = [&](Index at) { return static_cast<Index>(clusters.sorted[at] >> clusters.solver_body_bits); };
    const Index root = root_at(position);
    const Index solver_body = clusters.solver_body_at(position);
    Piece piece{.turn = {{}, 1},
                .first = partition_point(0, position, [&](Index at) { return root_at(at) < root; }),
                .end = partition_point(position, world.counters[kGluedSolverBodies],
                                       [&](Index at) { return root_at(at) == root; })};
    if (piece.end - piece.first == 1 && clusters.anchors[solver_body] == kNoIndex) {
      piece.first = kNoIndex;
    } else {
      const Index body = body_of_solver_body[solver_body];
      const WideTwist<float> velocity = widen(world.bodies.velocity[body]);
      piece.before = {velocity.linear, velocity.angular};
      piece.place = widen(offset_between(world.bodies, body_of_solver_body[root], body));
      piece.root = root;
      world.exclusions.cluster.set(body, root);
      clusters.solver_body_of_body.set(body, solver_body);
      if (clusters.anchors[solver_body] != kNoIndex) clusters.raise(root, Note::kAnchored);
      if (world.bodies.traits[body].has(7 * kLockedAlong | 7 * kLockedAbout)) clusters.raise(root, Note::kLocked);
    }
    clusters.pieces.set(solver_body, piece);
  }
};

// Over joint lanes. A joint that is open within a cluster cannot close, and must not strain to.
template <Index kTile>
struct GlueJoints : Glue<kTile> {
  SCREE_HD void operator()(Index i) const {
    const JointLane<TiledRow<float, kTile>> joint_lane = this->joint_lanes.template at<float>(i);
    if (joint_lane.core.get(CoreFields::kKind) == CoreFields::kIdle) return;
    const Clusters& all = this->clusters;
    const LaneBodies ends = this->joints.bodies_of_lane[i];
    if (!this->is_fixed(i)) {
      for (const Index solver_body : {ends.a, ends.b}) {
        if (all.piece(solver_body).first == kNoIndex) continue;
        all.raise(solver_body, Note::kHung);
        all.notes.atomic_add(Clusters::at(all.piece(solver_body).root, Note::kHangers), 1);
      }
      return;
    }
    const Index root = all.root_of(ends);
    if (joint_lane.core.get(CoreFields::kGlued) == 0 &&
        (root == kNoIndex || all.piece(ends.a).root != all.piece(ends.b).root))
      return;
    const auto best = [&](Note note) { return max(all.number(ends.a, note), all.number(ends.b, note)); };
    const JointSpec& spec = this->spec_of(i);
    const float share = share_of_stiffness(spec.break_force, best(Note::kBestForce));
    joint_lane.core.set(CoreFields::kGlued, share);
    joint_lane.frames.set(FrameFields::kGlued,
                          min(share_of_stiffness(spec.break_torque, best(Note::kBestTorque)), share));

    const StepParams& params = *this->world.params.readable(0, 1);
    const JointRecord& record = this->record_of(i);
    if (record.push != record.force * params.substep) all.raise(root, Note::kUnsteady);
    if (jolt(ends, joint_lane.core.get3(CoreFields::kOffset)) * params.substep_rate > best(Note::kGrip))
      all.raise(root, Note::kStruck);
  }

 private:
  // The impulse that makes the lighter body keep up with the other, if one has been given a velocity of its own.
  [[nodiscard]] SCREE_INLINE float jolt(LaneBodies ends, const Wide3<float>& offset) const {
    float inverse_mass = 0;
    const auto velocity_of = [&](Index solver_body) {
      if (!this->has(solver_body, kMovingBody)) return Spatial<float>{};
      const Index body = this->joints.body_of_solver_body[solver_body];
      if (this->has(solver_body, kDynamicBody))
        inverse_mass = max(this->world.bodies.inverse_mass[body].w, inverse_mass);
      const WideTwist<float> velocity = widen(this->world.bodies.velocity[body]);
      return Spatial<float>{velocity.linear, velocity.angular};
    };
    const Spatial<float> of_a = velocity_of(ends.a);
    const Spatial<float> of_b = velocity_of(ends.b);
    const Spatial<float> apart = this->has(ends.a, kDynamicBody) ? of_a - of_b.at(offset) : of_a.at(-offset) - of_b;
    return (length_of(apart.linear) + length_of(apart.angular) * this->least(ends, &Shape::width)) / inverse_mass;
  }
};

// Over joint lanes, after a substep's last sweep.
template <Index kTile>
struct LoosenPieces {
  Span<const LaneBodies> bodies_of_lane;
  JointLanePools<kTile> joint_lanes;
  Clusters clusters;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const TiledRow<T, kTile> core = joint_lanes.template at<T>(i).core;
    const MaskOf<T> broken = core.get(CoreFields::kKind) == T(CoreFields::kJustBroken);
    if (!any_lane<T>(broken)) return;
    each_lane_where<T>(both(broken, core.get(CoreFields::kGlued) > T(0.0F)), [&](Index lane) { loosen(i + lane); });
  }

 private:
  // Two pieces' contact is not found until the next step. Till then a stop between their centres stands in for it.
  SCREE_APART void loosen(Index i) const {
    const LaneBodies ends = bodies_of_lane[i];
    clusters.raise(clusters.root_of(ends), Note::kStruck);
    // One that has been lent mass would be thrown about by its contacts or its other joints.
    for (const Index solver_body : {ends.a, ends.b}) {
      if (clusters.piece(solver_body).heft == 1 && clusters.noted(solver_body, Note::kHung) == 0)
        clusters.raise(solver_body, Note::kLoose);
    }
    const JointLane<TiledRow<float, kTile>> joint_lane = joint_lanes.template at<float>(i);
    joint_lane.core.set(CoreFields::kGlued, 0.0F);
    if (clusters.piece(ends.a).root != clusters.piece(ends.b).root) return;
    const Wide3<float> apart = joint_lane.core.get3(CoreFields::kOffset);
    const float distance = max(length_of(apart), kTiny);
    joint_lane.core.set(CoreFields::kKind, as_number(JointKind::kTether));
    joint_lane.core.set(CoreFields::kCracked, 1.0F);
    joint_lane.core.set(CoreFields::kAnchorA, Wide3<float>{});
    joint_lane.core.set(CoreFields::kAnchorB, Wide3<float>{});
    joint_lane.core.set(CoreFields::kBreakForce, kHuge);
    for (Index field = 0; field < FreeFields::kCount; ++field) joint_lane.free.set(field, 0.0F);
    joint_lane.free.set(FreeFields::kLower, distance);
    joint_lane.free.set(FreeFields::kUpper, kHuge);
    joint_lane.free.set(FreeFields::kLimit, max(dot(joint_lane.core.get3(CoreFields::kPush), apart) / distance, 0.0F));
  }
};

}  // namespace scree::kernels

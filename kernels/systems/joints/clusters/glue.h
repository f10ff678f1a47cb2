#pragma once

#include "kernels/systems/joints/clusters/cluster_solver.h"
#include "kernels/systems/joints/joint_pose.h"
#include "kernels/systems/joints/members.h"

namespace scree::kernels {

// What the kernels over a dense mechanism's fixed joints ask about them. Poses are as the step began.
template <Index kTile>
struct Glue {
  WorldView world;
  Joints joints;
  JointLanePools<kTile> joint_lanes;
  Clusters clusters;

  [[nodiscard]] SCREE_INLINE const JointSpec& spec_of(Index joint_lane) const {
    return *joints.specs.readable(joints.joint_of_lane[joint_lane], 1);
  }
  [[nodiscard]] SCREE_INLINE const JointRecord& record_of(Index joint_lane) const {
    return *joints.records.readable(joints.joint_of_lane[joint_lane], 1);
  }
  [[nodiscard]] SCREE_INLINE bool is_fixed(Index joint_lane) const {
    return joint_lanes.template at<float>(joint_lane).core.get(CoreFields::kKind) == as_number(JointKind::kFixed);
  }

  // Whether it is glued in a cluster that has not been struck.
  [[nodiscard]] SCREE_INLINE bool is_calm(Index joint_lane) const {
    return is_fixed(joint_lane) && joint_lanes.template at<float>(joint_lane).core.get(CoreFields::kGlued) > 0 &&
           clusters.noted(clusters.root_of(joints.bodies_of_lane[joint_lane]), Note::kStruck) == 0;
  }

  [[nodiscard]] SCREE_INLINE JointPose<float> pose_of(Index i) const {
    const JointLane<TiledRow<float, kTile>> joint_lane = joint_lanes.template at<float>(i);
    const LaneBodies ends = joints.bodies_of_lane[i];
    return {{joint_lane.core.get3(CoreFields::kAnchorA), joint_lane.frames.get4(FrameFields::kFrameA)},
            {joint_lane.core.get3(CoreFields::kAnchorB), joint_lane.frames.get4(FrameFields::kFrameB)},
            joint_lane.core.get3(CoreFields::kOffset),
            stance_of(ends.a),
            stance_of(ends.b)};
  }

  [[nodiscard]] SCREE_INLINE bool has(Index solver_body, BodyFlag flag) const {
    const Index body = joints.body_of_solver_body[solver_body];
    return body != kNoIndex && world.bodies.traits[body].has(flag);
  }

  // The lesser of its dynamic bodies'.
  [[nodiscard]] SCREE_INLINE float least(LaneBodies ends, float Shape::*size) const {
    const auto of = [&](Index solver_body) {
      return has(solver_body, kDynamicBody) ? world.shape_of(joints.body_of_solver_body[solver_body]).*size : kHuge;
    };
    return min(of(ends.a), of(ends.b));
  }

 private:
  [[nodiscard]] SCREE_INLINE Stance<float> stance_of(Index solver_body) const {
    const Index body = unless_gone(world.bodies, joints.body_of_solver_body[solver_body]);
    return {{}, body != kNoIndex ? widen(world.bodies.orientation[body].quat()) : WideQuat<float>{{}, 1}};
  }
};

}  // namespace scree::kernels

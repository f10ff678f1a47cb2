#pragma once

#include "kernels/systems/joints/clusters/cluster_solver.h"
#include "kernels/systems/joints/joint_pose.h"

namespace scree::kernels {

// What the kernels over a dense mechanism's fixed joints ask about them. Poses are as the step began.
template <Index kTile>
struct Glue {
  WorldView world;
  Joints joints;
  SeatPools<kTile> seats;
  Clusters clusters;

  [[nodiscard]] SCREE_INLINE const JointSpec& spec_of(Index seat) const {
    return *joints.specs.readable(joints.joint_of_seat[seat], 1);
  }
  [[nodiscard]] SCREE_INLINE const JointRecord& record_of(Index seat) const {
    return *joints.records.readable(joints.joint_of_seat[seat], 1);
  }
  [[nodiscard]] SCREE_INLINE bool is_fixed(Index seat) const {
    return seats.template at<float>(seat).core.get(CoreFields::kKind) == as_number(JointKind::kFixed);
  }

  // Whether it is glued in a cluster that has not been struck.
  [[nodiscard]] SCREE_INLINE bool is_calm(Index seat) const {
    return is_fixed(seat) && seats.template at<float>(seat).core.get(CoreFields::kGlued) > 0 &&
           clusters.noted(clusters.root_of(joints.proxies_of_seat[seat]), Note::kStruck) == 0;
  }

  [[nodiscard]] SCREE_INLINE JointPose<float> pose_of(Index i) const {
    const Seat<TiledRow<float, kTile>> seat = seats.template at<float>(i);
    const SeatProxies ends = joints.proxies_of_seat[i];
    return {{seat.core.get3(CoreFields::kAnchorA), seat.frames.get4(FrameFields::kFrameA)},
            {seat.core.get3(CoreFields::kAnchorB), seat.frames.get4(FrameFields::kFrameB)},
            seat.core.get3(CoreFields::kOffset),
            stance_of(ends.a),
            stance_of(ends.b)};
  }

  [[nodiscard]] SCREE_INLINE bool has(Index proxy, BodyFlag flag) const {
    const Index body = joints.body_of_proxy[proxy];
    return body != kNoIndex && world.bodies.traits[body].has(flag);
  }

  // The lesser of its dynamic bodies'.
  [[nodiscard]] SCREE_INLINE float least(SeatProxies ends, float Shape::*size) const {
    const auto of = [&](Index proxy) {
      return has(proxy, kDynamicBody) ? world.shape_of(joints.body_of_proxy[proxy]).*size : kHuge;
    };
    return min(of(ends.a), of(ends.b));
  }

 private:
  [[nodiscard]] SCREE_INLINE Stance<float> stance_of(Index proxy) const {
    const Index body = joints.body_of_proxy[proxy];
    return {{}, body != kNoIndex ? widen(world.bodies.orientation[body].quat()) : WideQuat<float>{{}, 1}};
  }
};

}  // namespace scree::kernels

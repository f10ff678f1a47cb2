#pragma once

#include "kernels/systems/joints/joint_line.h"
#include "kernels/systems/joints/solver_body_exchange.h"

// Gauss-Seidel over joints, between the Jacobi passes over contacts. Jacobi would carry a load one link a pass.
namespace scree::kernels {

template <Index kTile>
struct JointTiles {
  Span<const StepParams> params;
  Span<const Index> starts;
  Span<const LaneBodies> bodies_of_lane;
  JointLanePools<kTile> joint_lanes;
  Span<float> rows;  // by joint lane

  [[nodiscard]] SCREE_INLINE Index joint_lane(Index tile, Index lane, Index lines_done, bool backwards) const {
    return lane + (backwards ? starts[tile + 1] - (lines_done + 1) * kTile : starts[tile] + lines_done * kTile);
  }
  [[nodiscard]] SCREE_INLINE Index lines(Index tile) const { return (starts[tile + 1] - starts[tile]) / kTile; }
};

// Over the lanes of one colour's tiles.
template <Index kTile, class Work>
struct OverJoints {
  JointTiles<kTile> tiles;
  Span<Twist> solver_bodies;
  Index first_tile;
  Work work;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const Index tile = first_tile + i / kTile;
    const Index lines = tiles.lines(tile);
    for (Index done = 0; done < lines; ++done) {
      const Index joint_lane = tiles.joint_lane(tile, i % kTile, done, work.goes_backwards());
      const LaneBodies* ends = tiles.bodies_of_lane.readable(joint_lane, Lanes<T>::kWidth);
      for (KindsAmong<T> kinds(tiles.joint_lanes.template at<T>(joint_lane).core.get(CoreFields::kKind)); kinds.any();
           kinds.next()) {
        const MaskOf<T> lanes = kinds.lanes();
        JointLine<T, kTile> line{tiles.joint_lanes.template at<T>(joint_lane, lanes),
                                 {{tiles.rows, 0, kMostRowFields, joint_lane}, lanes},
                                 {solver_bodies, {ends}},
                                 {solver_bodies, {ends}},
                                 lanes,
                                 *tiles.params.readable(0, 1)};
        with_form(kinds.kind(), work, line);
      }
    }
  }
};

}  // namespace scree::kernels

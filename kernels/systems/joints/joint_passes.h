#pragma once

#include "kernels/systems/joints/joint_line.h"
#include "kernels/systems/joints/proxy_exchange.h"

// Gauss-Seidel over joints, between the Jacobi passes over contacts. Jacobi would carry a load one link a pass.
namespace scree::kernels {

template <Index kTile>
struct JointTiles {
  Span<const StepParams> params;
  Span<const Index> starts;
  Span<const SeatProxies> proxies_of_seat;
  SeatPools<kTile> seats;
  Span<float> rows;  // by seat

  [[nodiscard]] SCREE_INLINE Index seat(Index tile, Index lane, Index lines_done, bool backwards) const {
    return lane + (backwards ? starts[tile + 1] - (lines_done + 1) * kTile : starts[tile] + lines_done * kTile);
  }
  [[nodiscard]] SCREE_INLINE Index lines(Index tile) const { return (starts[tile + 1] - starts[tile]) / kTile; }
};

// Over the lanes of one colour's tiles.
template <Index kTile, class Work>
struct OverJoints {
  JointTiles<kTile> tiles;
  Span<Twist> proxies;
  Index first_tile;
  Work work;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const Index tile = first_tile + i / kTile;
    const Index lines = tiles.lines(tile);
    for (Index done = 0; done < lines; ++done) {
      const Index seat = tiles.seat(tile, i % kTile, done, work.goes_backwards());
      const SeatProxies* ends = tiles.proxies_of_seat.readable(seat, Lanes<T>::kWidth);
      for (KindsAmong<T> kinds(tiles.seats.template at<T>(seat).core.get(CoreFields::kKind)); kinds.any();
           kinds.next()) {
        const MaskOf<T> lanes = kinds.lanes();
        JointLine<T, kTile> line{tiles.seats.template at<T>(seat, lanes),
                                 {{tiles.rows, 0, kMostRowFields, seat}, lanes},
                                 {proxies, {ends}},
                                 {proxies, {ends}},
                                 lanes,
                                 *tiles.params.readable(0, 1)};
        with_form(kinds.kind(), work, line);
      }
    }
  }
};

}  // namespace scree::kernels

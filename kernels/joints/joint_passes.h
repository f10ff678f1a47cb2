#pragma once

#include "kernels/joints/joint_line.h"
#include "kernels/joints/proxy_exchange.h"

// Gauss-Seidel over joints, between the Jacobi passes over contacts. Jacobi would carry a load one link a pass.
namespace scree::kernels {

template <Index kTile>
struct JointTiles {
  Span<const StepParams> params;
  Span<const JointTile> starts;
  Span<const SeatProxies> proxies_of_seat;
  SeatPools<kTile> seats;
  Span<float> rows;  // by seat

  [[nodiscard]] SCREE_INLINE Index seat(Index tile, Index lane, Index lines_done, bool backwards) const {
    return lane + (backwards ? starts[tile + 1].first_seat - (lines_done + 1) * kTile
                             : starts[tile].first_seat + lines_done * kTile);
  }
  [[nodiscard]] SCREE_INLINE Index lines(Index tile) const {
    return (starts[tile + 1].first_seat - starts[tile].first_seat) / kTile;
  }

  template <class T, class ProxiesA, class ProxiesB, class Work>
  SCREE_INLINE void take_line(Index seat, const TiledRow<T, kTile>& row_fields, const ProxiesA& a, const ProxiesB& b,
                              Work work) const {
    for (KindsAmong<T> kinds(seats.template at<T>(seat).core.get(CoreFields::kKind)); kinds.any(); kinds.next()) {
      const MaskOf<T> lanes = kinds.lanes();
      JointLine<T, kTile, ProxiesA, ProxiesB> line{
          seats.template at<T>(seat, lanes), {row_fields, lanes}, a, b, lanes, *params.readable(0, 1)};
      with_form(kinds.kind(), work, line);
    }
  }
};

// Over the lanes of one colour's tiles, which share their proxies.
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
      tiles.template take_line<T>(seat, {tiles.rows, 0, kMostRowFields, seat},
                                  SharedProxies<T, ProxiesOfSeats<&SeatProxies::a>>(proxies, {ends}),
                                  SharedProxies<T, ProxiesOfSeats<&SeatProxies::b>>(proxies, {ends}), work);
    }
  }
};

// Over the lanes of the tiles that own their proxies. Each lane is a whole mechanism, with its exchange.
template <Index kTile>
struct OverLikeJoints {
  JointTiles<kTile> tiles;
  ProxyExchange<kTile> exchange;
  Span<float> proxies;
  Span<const float> flags_of_mechanisms;
  Index pass;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const T flags = Lanes<T>::load(flags_of_mechanisms, i);
    if (!any_lane<T>(Lanes<T>::has(flags, kDynamicBody))) return;
    // Nothing comes between the passes of mechanisms without contacts, so all are done while they are in the cache.
    const bool touched = any_lane<T>(Lanes<T>::has(flags, kTouched));
    if (!touched && pass != kFirstJointPass) return;
    const Index tile = i / kTile;
    const Index last_pass = touched ? pass : Index{kLastJointPass};
    Room room{tiles.rows, 0, proxies, 0};
    if constexpr (Lanes<T>::kWidth > 1) {
      // Their rows and proxies then need not last, and on a CPU's stack they are never written to memory.
      [[maybe_unused]] alignas(64) float stack[kStackFloats];
      const JointTile first = tiles.starts[tile];
      const JointTile end = tiles.starts[tile + 1];
      const std::size_t row_floats = std::size_t{end.first_seat - first.first_seat} * kMostRowFields;
      const std::size_t proxy_floats =
          std::size_t{end.first_owned - first.first_owned} * OwnedProxies<T, kTile>::kFields;
      if (!touched && row_floats + proxy_floats <= kStackFloats) {
        room = {{stack, row_floats}, first.first_seat, {stack + row_floats, proxy_floats}, first.first_owned};
      }
      take_mechanisms<T>(room, tile, i % kTile, last_pass);
    } else {
      take_mechanisms<T>(room, tile, i % kTile, last_pass);
    }
  }

 private:
  static constexpr std::size_t kStackFloats = 24576;  // for about 30 joints a mechanism

  // Where the rows and the proxies lie, and the first of each that is there.
  struct Room {
    Span<float> rows;
    Index first_seat;
    Span<float> proxies;
    Index first_proxy;

    template <class T>
    [[nodiscard]] SCREE_INLINE OwnedProxies<T, kTile> at(Index proxy) const {
      return {proxies, proxy - first_proxy};
    }
  };

  template <class T>
  SCREE_INLINE void take_mechanisms(const Room& room, Index tile, Index lane, Index last_pass) const {
    const Index first = tiles.starts[tile].first_owned + lane;
    const Index end = tiles.starts[tile + 1].first_owned;
    for (Index proxy = first; proxy < end; proxy += kTile)
      exchange.template take<T>(room.template at<T>(proxy), proxy, pass);
    if (pass == kFirstJointPass) sweep<T>(room, tile, lane, PrepareLine{});
    for (Index now = pass; now <= last_pass; ++now) sweep<T>(room, tile, lane, SolveLine{now == kLastJointPass});
    for (Index proxy = first; proxy < end; proxy += kTile)
      exchange.template hand_back<T>(room.template at<T>(proxy), proxy, last_pass);
  }

  template <class T, class Work>
  SCREE_INLINE void sweep(const Room& room, Index tile, Index lane, Work work) const {
    const Index lines = tiles.lines(tile);
    for (Index done = 0; done < lines; ++done) {
      const Index seat = tiles.seat(tile, lane, done, work.goes_backwards());
      const SeatProxies ends = tiles.proxies_of_seat[seat];
      tiles.template take_line<T>(seat, {room.rows, 0, kMostRowFields, seat - room.first_seat},
                                  room.template at<T>(ends.a), room.template at<T>(ends.b), work);
    }
  }
};

}  // namespace scree::kernels

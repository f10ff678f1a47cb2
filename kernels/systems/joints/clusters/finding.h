#pragma once

#include "kernels/systems/joints/clusters/glue.h"

// The kernels that find the clusters as a step begins, and take pieces out of them within it.
namespace scree::kernels {

// Over proxies.
struct ClearClusters {
  Joints joints;
  Clusters clusters;

  SCREE_HD void operator()(Index proxy) const {
    if (joints.body_of_proxy[proxy] != kNoIndex)
      joints.cluster_of_body.set(joints.body_of_proxy[proxy], Index{kNoIndex});
    clusters.forest.parent.set(proxy, proxy);
    for (Index k = 0; k < static_cast<Index>(Note::kCount); ++k)
      clusters.notes.set(Clusters::at(proxy, static_cast<Note>(k)), 0);
    clusters.anchors.set(proxy, Index{kNoIndex});
  }
};

// Over seats. A joint that is open is left to close.
template <Index kTile>
struct JoinClusters : Glue<kTile> {
  SCREE_HD void operator()(Index i) const {
    constexpr float kClosed = 0.005F;  // widths, and rad
    if (!this->is_fixed(i)) return;
    const SeatProxies ends = this->joints.proxies_of_seat[i];
    const JointPose<float> pose = this->pose_of(i);
    if (!(length_of(pose.gap()) < kClosed * this->least(ends, &Shape::width) &&
          length_of(pose.misalignment()) < kClosed))
      return;
    this->seats.template at<float>(i).core.set(CoreFields::kGlued, 1.0F);
    this->world.counters.atomic_max(kGluedProxies, this->joints.sizes[kProxyCount]);
    this->world.counters.atomic_max(kGluedSeats, this->joints.sizes[kSeatCount]);
    const bool moves_a = this->has(ends.a, kDynamicBody);
    const bool moves_b = this->has(ends.b, kDynamicBody);
    if (moves_a) note_strength(ends.a, this->spec_of(i));
    if (moves_b) note_strength(ends.b, this->spec_of(i));
    if (moves_a && moves_b) return this->clusters.forest.join(ends.a, ends.b);
    this->clusters.anchors.atomic_min(moves_a ? ends.a : ends.b, moves_a ? ends.b : ends.a);
  }

 private:
  SCREE_INLINE void note_strength(Index proxy, const JointSpec& spec) const {
    const float radius = this->world.shape_of(this->joints.body_of_proxy[proxy]).bounding_radius;
    this->clusters.raise(proxy, Note::kGrip, min(spec.break_force, spec.break_torque / radius));
    if (spec.break_force < kHuge) this->clusters.raise(proxy, Note::kBestForce, spec.break_force);
    if (spec.break_torque < kHuge) this->clusters.raise(proxy, Note::kBestTorque, spec.break_torque);
  }
};

// Over proxies.
struct KeyPieces {
  Clusters clusters;

  SCREE_HD void operator()(Index proxy) const {
    clusters.keys.set(proxy, std::uint64_t{clusters.forest.root_of(proxy)} << clusters.proxy_bits | proxy);
  }
};

// Over the sorted keys.
struct PlacePieces {
  WorldView world;
  Span<const Index> body_of_proxy;
  Clusters clusters;

  SCREE_HD void operator()(Index position) const {
    const auto root_at = [&](Index at) { return static_cast<Index>(clusters.sorted[at] >> clusters.proxy_bits); };
    const Index root = root_at(position);
    const Index proxy = clusters.proxy_at(position);
    Piece piece{
        .turn = {{}, 1},
        .first = partition_point(0, position, [&](Index at) { return root_at(at) < root; }),
        .end = partition_point(position, world.counters[kGluedProxies], [&](Index at) { return root_at(at) == root; })};
    if (piece.end - piece.first == 1 && clusters.anchors[proxy] == kNoIndex) {
      piece.first = kNoIndex;
    } else {
      const Index body = body_of_proxy[proxy];
      const WideTwist<float> velocity = widen(world.bodies.velocity[body]);
      piece.before = {velocity.linear, velocity.angular};
      piece.place = widen(offset_between(world.bodies, body_of_proxy[root], body));
      piece.root = root;
      world.ties.cluster.set(body, root);
      clusters.proxy_of_body.set(body, proxy);
      if (clusters.anchors[proxy] != kNoIndex) clusters.raise(root, Note::kAnchored);
      if (world.bodies.traits[body].has(7 * kLockedAlong | 7 * kLockedAbout)) clusters.raise(root, Note::kLocked);
    }
    clusters.pieces.set(proxy, piece);
  }
};

// Over seats. A joint that is open within a cluster cannot close, and must not strain to.
template <Index kTile>
struct GlueJoints : Glue<kTile> {
  SCREE_HD void operator()(Index i) const {
    const Seat<TiledRow<float, kTile>> seat = this->seats.template at<float>(i);
    if (seat.core.get(CoreFields::kKind) == CoreFields::kIdle) return;
    const Clusters& all = this->clusters;
    const SeatProxies ends = this->joints.proxies_of_seat[i];
    if (!this->is_fixed(i)) {
      for (const Index proxy : {ends.a, ends.b}) {
        if (all.piece(proxy).first == kNoIndex) continue;
        all.raise(proxy, Note::kHung);
        all.notes.atomic_add(Clusters::at(all.piece(proxy).root, Note::kHangers), 1);
      }
      return;
    }
    const Index root = all.root_of(ends);
    if (seat.core.get(CoreFields::kGlued) == 0 &&
        (root == kNoIndex || all.piece(ends.a).root != all.piece(ends.b).root))
      return;
    const auto best = [&](Note note) { return max(all.number(ends.a, note), all.number(ends.b, note)); };
    const JointSpec& spec = this->spec_of(i);
    const float share = share_of_stiffness(spec.break_force, best(Note::kBestForce));
    seat.core.set(CoreFields::kGlued, share);
    seat.frames.set(FrameFields::kGlued, min(share_of_stiffness(spec.break_torque, best(Note::kBestTorque)), share));

    const StepParams& params = *this->world.params.readable(0, 1);
    const JointRecord& record = this->record_of(i);
    if (record.push != record.force * params.substep) all.raise(root, Note::kUnsteady);
    if (jolt(ends, seat.core.get3(CoreFields::kOffset)) * params.substep_rate > best(Note::kGrip))
      all.raise(root, Note::kStruck);
  }

 private:
  // The impulse that makes the lighter body keep up with the other, if one has been given a velocity of its own.
  [[nodiscard]] SCREE_INLINE float jolt(SeatProxies ends, const Wide3<float>& offset) const {
    float inverse_mass = 0;
    const auto velocity_of = [&](Index proxy) {
      if (!this->has(proxy, kMovingBody)) return Spatial<float>{};
      const Index body = this->joints.body_of_proxy[proxy];
      if (this->has(proxy, kDynamicBody)) inverse_mass = max(this->world.bodies.inverse_mass[body].w, inverse_mass);
      const WideTwist<float> velocity = widen(this->world.bodies.velocity[body]);
      return Spatial<float>{velocity.linear, velocity.angular};
    };
    const Spatial<float> of_a = velocity_of(ends.a);
    const Spatial<float> of_b = velocity_of(ends.b);
    const Spatial<float> apart = this->has(ends.a, kDynamicBody) ? of_a - of_b.at(offset) : of_a.at(-offset) - of_b;
    return (length_of(apart.linear) + length_of(apart.angular) * this->least(ends, &Shape::width)) / inverse_mass;
  }
};

// Over seats, after a substep's last sweep.
template <Index kTile>
struct LoosenPieces {
  Span<const SeatProxies> proxies_of_seat;
  SeatPools<kTile> seats;
  Clusters clusters;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const TiledRow<T, kTile> core = seats.template at<T>(i).core;
    const MaskOf<T> broken = core.get(CoreFields::kKind) == T(CoreFields::kJustBroken);
    if (!any_lane<T>(broken)) return;
    each_lane_where<T>(both(broken, core.get(CoreFields::kGlued) > T(0.0F)), [&](Index lane) { loosen(i + lane); });
  }

 private:
  // Two pieces' contact is not found until the next step. Till then a stop between their centres stands in for it.
  SCREE_APART void loosen(Index i) const {
    const SeatProxies ends = proxies_of_seat[i];
    clusters.raise(clusters.root_of(ends), Note::kStruck);
    // One that has been lent mass would be thrown about by its contacts or its other joints.
    for (const Index proxy : {ends.a, ends.b}) {
      if (clusters.piece(proxy).heft == 1 && clusters.noted(proxy, Note::kHung) == 0)
        clusters.raise(proxy, Note::kLoose);
    }
    const Seat<TiledRow<float, kTile>> seat = seats.template at<float>(i);
    seat.core.set(CoreFields::kGlued, 0.0F);
    if (clusters.piece(ends.a).root != clusters.piece(ends.b).root) return;
    const Wide3<float> apart = seat.core.get3(CoreFields::kOffset);
    const float distance = max(length_of(apart), kTiny);
    seat.core.set(CoreFields::kKind, as_number(JointKind::kTether));
    seat.core.set(CoreFields::kCracked, 1.0F);
    seat.core.set(CoreFields::kAnchorA, Wide3<float>{});
    seat.core.set(CoreFields::kAnchorB, Wide3<float>{});
    seat.core.set(CoreFields::kBreakForce, kHuge);
    for (Index field = 0; field < FreeFields::kCount; ++field) seat.free.set(field, 0.0F);
    seat.free.set(FreeFields::kLower, distance);
    seat.free.set(FreeFields::kUpper, kHuge);
    seat.free.set(FreeFields::kLimit, max(dot(seat.core.get3(CoreFields::kPush), apart) / distance, 0.0F));
  }
};

}  // namespace scree::kernels

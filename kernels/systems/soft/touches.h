#pragma once

#include "kernels/systems/soft/bulge.h"
#include "kernels/systems/soft/contact_law.h"
#include "kernels/systems/soft/pieces.h"

// A touch keeps its normal and weights until its two sides have gone some way, and is then located again.
namespace scree::kernels::soft {

// A touch's key has 8 times a face or a hold, plus one of these.
enum Feature : Index { kCorner = 0, kEdge = 3, kInside = 6, kHold = 7 };
inline constexpr Index kBulge = 0xFFFFFF;  // in place of the piece's corner
inline constexpr float kSlack = 0.3F;      // radii of travel, after which a touch is located again

SCREE_INLINE float share_of_step(const WorldView& world, const SoftPlan& plan) {
  return plan.step_share + (plan.round_start + plan.elapsed) / world.params.readable(0, 1)->dt;
}

// A face as a body sees it.
struct PlacedFace {
  const SoftWork& work;
  const SoftFace& face;
  Index number;
  Index slot;
  FinePoint centre;
  Mat3 corners;

  SCREE_INLINE PlacedFace(const SoftWork& all, Index index, const PlacedBody& body)
      : work(all), face(all.face(index)), number(index), slot(body.body), centre(body.centre) {
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) corners[k] = work.place(face.points[k]) - centre;
  }

  [[nodiscard]] SCREE_INLINE Foot foot_of(const Piece& piece, Index feature, Index corner, float far) const {
    if (feature < kEdge) return piece.foot_at_point(corners[static_cast<int>(feature)]);
    if (corner == kBulge) return foot_of_bulge(piece, feature, piece.side_to(corners * Vec3(1.0F / 3)));
    if (feature == kInside) {
      const Vec3 under = piece.corner(corner, corners);
      return piece.foot_on_face(corners, under, Piece::nearest_to(corners, under));
    }
    const auto k = static_cast<int>(feature - kEdge);
    const Vec3 wings[2] = {corners[(k + 2) % 3], work.place(face.wings[k]) - centre};
    return piece.foot_on_edge(corners[k], corners[(k + 1) % 3], wings, 0.02F * work.kind(face.owner).radius, far);
  }

  // It counts only where the face looks at a flat side of the piece.
  [[nodiscard]] SCREE_OUT_OF_LINE Foot foot_of_bulge(const Piece& piece, Index feature, Vec3 up) const {
    const Vec3 sagittas = work.model.sagittas[number].xyz();
    const float facing = clamp(-4 * dot(triangle_normal(corners), up) - 2.2F, 1e-3F, 1.0F);
    const Vec3 heights = up * ahead() / facing;
    const auto edge = static_cast<int>(feature - kEdge);
    const Vec3 weights =
        feature == kInside ? lowest_of_face(sagittas, heights) : lowest_of_edge(sagittas, heights, edge);
    Foot foot = piece.foot_at_point(corners * weights);
    foot.weights = feature == kInside ? weights : Vec3(weights[edge], weights[(edge + 1) % 3], 0);
    foot.bulge = bulge_at(sagittas, weights) * facing * max(40 * dot(foot.gap.outward, up) - 39, 0.0F);
    return foot;
  }

 private:
  // The corners, a little more than halfway to when a touch is next located. One that lagged would drive a ball on.
  [[nodiscard]] SCREE_INLINE Mat3 ahead() const {
    Mat3 velocities;
    float fastest = kTiny;
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) {
      velocities[k] = work.velocities[face.points[k]].xyz() - at_arm(spatial(work.body_motion[slot]), corners[k]);
      fastest = max(length_squared(velocities[k]), fastest);
    }
    return corners +
           velocities * (0.6F * max(work.plan().h, kSlack * work.kind(face.owner).radius / sqrt(2 * fastest)));
  }
};

// Writes where a touch is, from its links and its last normal.
struct Locator {
  const WorldView& world;
  const SoftWork& work;
  const PlacedBody& body;
  const Twist& drift;
  Index row;

  SCREE_OUT_OF_LINE void put(const Piece& piece, Foot foot) const {
    const SoftRow<float> fields = work.touch<float>(row);
    const float radius = fields.get(ContactFields::kRadius);
    WallGap& gap = foot.gap;
    // What has gone through a thin piece keeps its side, and so is brought back.
    const Vec3 last = narrow(fields.get3(ContactFields::kNormal));
    const Vec3 point = point_at(foot.weights, body.centre);
    if (dot(gap.outward, last) < (foot.is_inner ? 0 : -0.5F) || (piece.is_facet() && gap.distance < 1e-3F * radius)) {
      gap = {last, piece.height_of(point, last)};
      foot.tilt = 0;
    }
    // Else it would trip on the seams of a floor.
    const Vec3 before = gap.outward;
    if (narrow(fields.get3(ContactFields::kForce)) == Vec3(0) && foot.bulge <= 0 &&
        piece.glides(velocity_at(foot.weights, point), 0.8F * radius, gap) && dot(before, gap.outward) < 0.999F)
      foot.tilt = 1;
    const Vec3 arm = point - gap.outward * gap.distance;
    gap.distance -= max(foot.bulge, 0.0F);
    const Vec3 belt = body.turn * world.surface_of(body.body).belt;
    fields.set(ContactFields::kNormal, widen(gap.outward));
    fields.set(TouchFields::kRelief, relief_of(foot.tilt, radius));
    const float tolerance = kSlack * radius + sqrt(0.05F * radius * piece.rounding());
    const bool is_steady = piece.is_plane() && foot.bulge < 0 && work.proxies.readable(body.body, 1)->swing == 0;
    fields.set(TouchFields::kSlack, is_steady ? kHuge : max(tolerance, 0.5F * (gap.distance - radius)));
    place(foot.weights, arm, gap.outward * gap.distance,
          belt - gap.outward * dot(belt, gap.outward) + piece.travel_at(arm) / world.params.readable(0, 1)->dt);
  }

  SCREE_INLINE void put(const SoftHold& hold) const {
    const SoftRow<float> fields = work.touch<float>(row);
    const Vec3 arm = body.turn * hold.arm;
    fields.set(TouchFields::kRelief, 0.0F);
    fields.set(TouchFields::kSlack,
               sqrt(0.02F * fields.get(ContactFields::kRadius) * length(arm)) + work.kind(hold.owner).radius);
    place(Vec3(1, 0, 0), arm, point_at(Vec3(1, 0, 0), body.centre) - arm, Vec3(0));
  }

 private:
  [[nodiscard]] SCREE_INLINE Vec3 point_at(Vec3 weights, const FinePoint& from) const {
    Vec3 sum(0);
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) sum += (work.place(work.link(work.first_touch + row, k)) - from) * weights[k];
    return sum;
  }

  // Against the body.
  [[nodiscard]] SCREE_INLINE Vec3 velocity_at(Vec3 weights, Vec3 point) const {
    Vec3 sum = -at_arm(spatial(work.body_motion[body.body]), point);
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) sum += work.velocities[work.link(work.first_touch + row, k)].xyz() * weights[k];
    return sum;
  }

  SCREE_INLINE void place(Vec3 weights, Vec3 arm, Vec3 apart, Vec3 sliding) const {
    const SoftRow<float> fields = work.touch<float>(row);
    const Vec3 reference = work.place(work.link(work.first_touch + row, 0)).value;
    fields.set(TouchFields::kWeights, widen(weights));
    fields.set(TouchFields::kReference, widen(reference));
    fields.set(TouchFields::kArm, widen(arm));
    fields.set(TouchFields::kSliding, widen(sliding));
    fields.set(TouchFields::kOffset, widen(apart - point_at(weights, {reference}) + at_arm(spatial(drift), arm) +
                                           sliding * work.plan().elapsed));
  }
};

// Over touches.
struct SolveTouches {
  const WorldView& world;
  const SoftWork& work;
  bool solves;  // else it only shows its last force

  template <class T>
  SCREE_INLINE void run(Index row) const {
    const SoftRow<T> fields = work.touch<T>(row);
    each_lane_where<T>(fields.get(TouchFields::kSlack) < T(0.0F), [&](Index lane) { locate(row + lane); });
    const Index contact = work.first_touch + row;
    const auto links = [&](Index k) { return links_of<T>(work.links, contact, ContactLinks::kCount, k); };
    const WideTwist<T> body = gather_twists<T>(work.body_motion, links(ContactLinks::kBody));
    const WideTwist<T> drift = gather_twists<T>(work.body_drift, links(ContactLinks::kBody));
    const Wide3<T> weights = fields.get3(TouchFields::kWeights);
    const Wide3<T> arm = fields.get3(TouchFields::kArm);
    const Wide3<T> sliding = fields.get3(TouchFields::kSliding);
    const SoftPlan& plan = work.plan();
    const T radius = fields.get(ContactFields::kRadius);
    Contact<T> now{work, fields, fields.get3(ContactFields::kNormal),
                   -(body.linear + cross(body.angular, arm) + sliding)};
    now.of_body = fields.get(TouchFields::kRootMobility) * body.first_spare;
    now.is_hold = fields.get(TouchFields::kIsHold) > T(0.0F);
    now.error =
        fields.get3(TouchFields::kOffset) - (drift.linear + cross(drift.angular, arm) + sliding * T(plan.elapsed));
    now.cushion =
        select(fields.get(TouchFields::kRelief) > T(1e-4F) * radius, T(0.0F), fields.get(TouchFields::kCushion));
    now.strength = select(fields.get(TouchFields::kYields) > T(0.0F), T(plan.strength), now.strength);
    T fastest(0.0F);
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const WideTwist<T> place = gather_twists<T>(work.places, links(k));
      const WideQuat<T> motion = gather_quads<T>(work.velocities, links(k));
      now.error = now.error + (place.linear - fields.get3(TouchFields::kReference) + place.angular) * weights[k];
      now.velocity = now.velocity + motion.v * weights[k];
      now.crowding = now.crowding + motion.w * weights[k];
      fastest = max(dot(motion.v - body.linear, motion.v - body.linear), fastest);
    }
    now.distance =
        select(now.is_hold, radius * radius / (radius + T(0.2F) * length_of(now.error)), dot(now.error, now.normal));
    now.gap = now.distance - radius + fields.get(TouchFields::kRelief);
    now.solve(contact, 0.25F, solves);
    store_quads(work.weights, contact, weights * select(fields.get(ContactFields::kShare) > T(0.0F), T(1.0F), T(0.0F)),
                T(0.0F));
    if (!solves) return;
    const T swing = fields.get(TouchFields::kSwing);
    const T speed = sqrt(T(2.0F) * (fastest + dot(sliding, sliding) + dot(body.angular, body.angular) * swing * swing));
    fields.add(TouchFields::kSlack, speed * T(-plan.h));
    fields.set(TouchFields::kImpulse,
               fields.get3(TouchFields::kImpulse) + fields.get3(ContactFields::kForce) * T(plan.h));
  }

 private:
  SCREE_OUT_OF_LINE void locate(Index row) const {
    const Index slot = work.link(work.first_touch + row, ContactLinks::kBody);
    const SoftKey key = work.keys[work.first_touch + row];
    const auto feature = static_cast<Index>(key.first);
    const Twist drift = work.body_drift[slot];
    const PlacedBody body(world, work, slot, drift);
    const Locator locator{world, work, body, drift, row};
    if (feature % 8 == kHold) return locator.put(work.model.holds[feature / 8]);
    const Piece piece(world.shapes, body, static_cast<Index>(key.second), share_of_step(world, work.plan()));
    locator.put(piece,
                PlacedFace(work, feature / 8, body).foot_of(piece, feature % 8, key.first >> 32U & 0xFFFFFFU, kHuge));
  }
};

// Over the touches that a round keeps. Their places count from the start of a round, so those that move are located
// anew.
struct RenewTouches {
  WorldView world;
  SoftWork work;

  SCREE_HD void operator()(Index row) const {
    const SoftRow<float> fields = work.touch<float>(row);
    fields.set(TouchFields::kImpulse, widen(Vec3(0)));
    if (world.bodies.traits[work.link(work.first_touch + row, ContactLinks::kBody)].has(kMovingBody) ||
        narrow(fields.get3(TouchFields::kSliding)) != Vec3(0))
      fields.set(TouchFields::kSlack, -1.0F);
  }
};

// Over chunks of touches. Those that lie together mostly have one body, so they share an atomic addition.
template <class Work>
struct PushBodies {
  static constexpr Weight kWeight = Weight::kMiddling;

  Work work;
  bool is_of_dynamic;  // those get the last substep's impulses, and the others the round's

  SCREE_HD void operator()(Index chunk) const {
    Index body = kNoIndex;
    Whole sums[kProxySums] = {};
    const auto flush = [&] {
      SCREE_UNROLL
      for (Index k = 0; k < kProxySums; ++k) {
        if (sums[k] != 0) work.sums.atomic_add(std::size_t{body} * kProxySums + k, sums[k]);
        sums[k] = 0;
      }
    };
    const Index end = min((chunk + 1) * kTouchesInAChunk, work.counts[kTouches]);
    for (Index row = chunk * kTouchesInAChunk; row < end; ++row) {
      const SoftRow<float> fields = work.template touch<float>(row);
      const float root = fields.get(TouchFields::kRootMobility);
      if ((root > 0) != is_of_dynamic || (is_of_dynamic && fields.get(ContactFields::kShare) == 0)) continue;
      const Index own = work.link(work.first_touch + row, ContactLinks::kBody);
      if (own != body) flush();
      body = own;
      const Proxy& proxy = *work.proxies.readable(body, 1);
      const Wide3<float> linear =
          (is_of_dynamic ? fields.get3(ContactFields::kForce) * work.plan().h : fields.get3(TouchFields::kImpulse)) *
          -proxy.unit;
      const Wide3<float> angular = cross(fields.get3(TouchFields::kArm), linear) * (1 / proxy.radius);
      SCREE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        sums[axis] += to_whole(linear[axis]);
        sums[3 + axis] += to_whole(angular[axis]);
      }
      sums[6] += to_whole(fields.get(ContactFields::kShare) * root * proxy.share_unit);
    }
    flush();
  }
};

}  // namespace scree::kernels::soft

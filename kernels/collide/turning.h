#pragma once

#include "kernels/collide/pair_work.h"
#include "kernels/core/state/body_rotor.h"

// The solver moves a contact's points in straight lines. Where a body turns far in a step, that would let it sweep
// through what it should strike, and strike what it should miss. Such a pair is followed along its true arcs.
namespace scree::kernels {

// rad in a step, leaving out what only turns a round shape within itself.
SCREE_INLINE float outward_turn(const WorldView& world, Index body, const Collider& piece, Index part) {
  if (!world.bodies.traits[body].has(kMovingBody)) return 0;
  const Vec3 turn = world.bodies.velocity[body].angular.xyz() * world.params[0].dt;
  const ShapeKind kind = part == kNoIndex ? piece.shape.kind : ShapeKind::kCompound;
  if (kind == ShapeKind::kSphere || kind == ShapeKind::kPlane) return 0;
  return length(kind == ShapeKind::kCapsule || kind == ShapeKind::kCylinder ? cross(turn, piece.rotation[2]) : turn);
}

// A body is tracked through the substeps, unless even one of those turns it far.
SCREE_INLINE bool outruns_substeps(const WorldView& world, Index body) {
  return length(world.bodies.velocity[body].angular.xyz()) * world.params[0].substep > kStraightTurn;
}

SCREE_INLINE bool turns_far(const WorldView& world, Sides sides, Pieces pieces, const PlacedPair& pair) {
  // Parts are knocked off their arcs too often to be ruled out by them. They are tracked instead.
  const auto is_tracked = [&](Index body) { return !world.links.has(body) && !outruns_substeps(world, body); };
  const bool has_parts = pieces.a != kNoIndex || (pieces.b != kNoIndex && pair.b.shape.kind != ShapeKind::kTriangle);
  if (has_parts && pair.b.shape.kind != ShapeKind::kTriangle && is_tracked(sides.a) && is_tracked(sides.b) &&
      world.bodies.traits[pieces.a != kNoIndex ? sides.a : sides.b].has(kDynamicBody))
    return false;
  // A link is never tracked, and a bat would send a ball off as it faced when the step began.
  const auto turns = [&](Index body, const Collider& piece, Index part, const Collider& other, const Reach& its) {
    const bool bats = world.links.has(body) && !world.links.has(body == sides.a ? sides.b : sides.a) &&
                      length(its.travel) > other.shape.width;
    return outward_turn(world, body, piece, part) > (bats ? kShowingTurn : kStraightTurn);
  };
  return world.params[0].continuous != 0 && (turns(sides.a, pair.a, pieces.a, pair.b, pair.reach.b) ||
                                             turns(sides.b, pair.b, pieces.b, pair.a, pair.reach.a));
}

SCREE_INLINE bool is_slender(const Rotor<float>& rotor) { return largest(narrow(rotor.root_moments)) > 2; }

SCREE_INLINE void hold_back(const WorldView& world, Index body, float share) {
  if (world.bodies.traits[body].has(kDynamicBody | kOnTrial)) world.held_back.atomic_max(body, bit_cast<Index>(share));
}

// A manifold holds the end of a rod that is touching. The step is cut short before the other end can come round.
SCREE_INLINE void limit_turn_in_contact(const WorldView& world, Index body, const Collider& piece, Index part,
                                        Vec3 normal) {
  constexpr float kMostTurn = 1;  // rad
  const float turn = min(length(cross(world.bodies.velocity[body].angular.xyz(), normal)) * world.params[0].dt,
                         outward_turn(world, body, piece, part));
  if (turn > kMostTurn && !world.links.has(body) && outruns_substeps(world, body) && is_slender(rotor_of(world, body)))
    hold_back(world, body, 1 - kMostTurn / turn);
}

// One side of a pair in free flight.
class Arc {
 public:
  SCREE_INLINE Arc(const WorldView& world, Index body, const Collider& piece, Vec3 offset, Index part,
                   const Reach* retried)
      : start_(piece),
        offset_(offset),
        velocity_(world.bodies.traits[body].has(kMovingBody) ? world.bodies.velocity[body] : Twist{}),
        rotor_(rotor_of(world, body)),
        spin_(widen(velocity_.angular.xyz())),
        turn_(outward_turn(world, body, piece, part)) {
    if (retried != nullptr && retried->retry_travel != retried->travel)
      velocity_.linear = pack(retried->retry_travel / world.params[0].dt);
  }

  SCREE_INLINE void advance(float seconds) {
    if (turn_ > 0) spin_ = rotor_.advance(spin_, seconds);
    time_ += seconds;
  }

  [[nodiscard]] SCREE_INLINE Mat3 rotation() const {
    const WideQuat<float> turn = rotor_.turn_in_world();
    return glm::mat3_cast(Quat(turn.w, narrow(turn.v)));
  }

  // `offset` goes from the body's centre to the piece's.
  SCREE_INLINE void pose(Collider& piece, Vec3& offset) const {
    const Mat3 turned = rotation();
    offset = turned * offset_;
    piece.position = start_.position + (offset - offset_) + velocity_.linear.xyz() * time_;
    piece.rotation = turned * start_.rotation;
    if (piece.shape.kind == ShapeKind::kTriangle) piece.shape.size = turned * start_.shape.size;
  }

  // m/s: no point of the piece moves faster along the direction.
  [[nodiscard]] SCREE_INLINE float speed_along(Vec3 direction) const {
    const float radius = turn_ > 0 ? length(offset_) + start_.shape.swing_radius() : 0.0F;
    return dot(velocity_.linear.xyz(), direction) + length(cross(narrow(rotor_.true_spin(spin_)), direction)) * radius;
  }

  [[nodiscard]] SCREE_INLINE float spin() const { return turn_ > 0 ? length(velocity_.angular.xyz()) : 0.0F; }
  [[nodiscard]] SCREE_INLINE Vec3 velocity_at(Vec3 arm) const {
    return velocity_.linear.xyz() + cross(velocity_.angular.xyz(), arm);
  }

  // The solver keeps a body's inertia as it lay at the start of the step, which is no use for a rod that has turned.
  [[nodiscard]] SCREE_INLINE bool has_outturned_its_inertia(float dt) const {
    return is_slender(rotor_) && turn_ * time_ > kStraightTurn * dt;
  }

 private:
  Collider start_;
  Vec3 offset_;
  Twist velocity_;
  Rotor<float> rotor_;
  Wide3<float> spin_;
  float turn_;
  float time_ = 0;
};

// Conservative advancement. A pair that meets gets the manifold of that moment, with the gaps that the solver's
// straight lines will close just then. Where that cannot work, both bodies stop there for the rest of the step, at full
// speed.
struct CollideTurning {
  static constexpr Weight kWeight = Weight::kMiddling;

  PairWork work;

  SCREE_HD void operator()(Index i) const {
    const Index place = work.turning[i];
    const Index index = work.by_class[place];
    Manifold manifold{};
    for (bool retry_travel = false;
         !follow(work.found.sides[index], work.found.pieces_of(index), retry_travel, manifold);)
      retry_travel = true;
    work.found.put(index, place, manifold);
  }

 private:
  static constexpr int kMostRounds = 64;
  static constexpr float kLongestTurn = 0.5F;  // rad, in a round

  // False if they do not meet, and the travels of their retries are still to be followed.
  SCREE_INLINE bool follow(Sides sides, Pieces pieces, bool retry_travel, Manifold& manifold) const {
    const WorldView& world = work.world;
    const float dt = world.params[0].dt;
    PlacedPair pair = place_pair<true>(world, sides, pieces);
    const Mat3 mesh_rotation = pair.neighbours.rotation;
    Arc a(world, sides.a, pair.a, pair.offset_a, pieces.a, retry_travel ? &pair.reach.a : nullptr);
    Arc b(world, sides.b, pair.b, pair.offset_b, pieces.b, retry_travel ? &pair.reach.b : nullptr);
    const float skin = pair.reach.skin();
    Separation apart{};
    float time = 0;
    for (int round = 0; round <= kMostRounds; ++round) {
      apart = separate_any(pair.a, pair.b);
      if (apart.distance < 0.5F * skin || round == kMostRounds) break;
      const float closing = max(a.speed_along(apart.normal) + b.speed_along(-apart.normal), kTiny);
      const float safe = min((apart.distance - 0.1F * skin) / closing, kLongestTurn / max(a.spin(), b.spin()));
      if (time + safe >= dt) return retry_travel || !pair.reach.has_retry_travel();
      time += safe;
      a.advance(safe);
      b.advance(safe);
      a.pose(pair.a, pair.offset_a);
      b.pose(pair.b, pair.offset_b);
    }
    // A link cannot stop by itself.
    const bool has_link = world.links.has(sides.a) || world.links.has(sides.b);
    if (!has_link && ((a.has_outturned_its_inertia(dt) && outruns_substeps(world, sides.a)) ||
                      (b.has_outturned_its_inertia(dt) && outruns_substeps(world, sides.b)))) {
      hold_back(world, sides.a, 1 - time / dt);
      hold_back(world, sides.b, 1 - time / dt);
      return true;
    }
    pair.neighbours.rotation = b.rotation() * mesh_rotation;
    manifold = points_of_any(pair, apart, max(apart.distance, 0.0F) + pair.reach.slack());
    const Basis<float> basis = basis_about(widen(manifold.normal));
    for (Manifold::Point& point : manifold.points) {
      const Vec3 offset = narrow(basis.first * point.u + basis.second * point.v);
      const Vec3 velocity = a.velocity_at(manifold.arm_a + offset) - b.velocity_at(manifold.arm_b + offset);
      point.separation += max(dot(velocity, manifold.normal), 0.0F) * time;
    }
    return true;
  }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/collide/collide.h"
#include "kernels/collide/pair_work.h"
#include "kernels/systems/contacts/toi_clamps.h"

// Contacts are a forecast. This checks the outcome against the true geometry: a small ball at the centre of each fast
// piece must not have met anything immovable. So no centre crosses a surface, and the next step pushes it back the
// right way.
namespace scree::kernels {

// Without kAnyShape it takes only spheres and planes, and needs no stack for GJK.
template <Index kTile, bool kAnyShape>
struct SweepCores {
  WorldView world;
  SolverView<kTile> solver;
  Collisions found;
  Span<Index> walls;
  bool first;

  SCREE_HD void operator()(Index index) const {
    const Sides sides = found.sides[index];
    const BodyTraits a = world.bodies.traits[sides.a];
    const BodyTraits b = world.bodies.traits[sides.b];
    if (a.has(kYielding) == b.has(kYielding)) return;
    const bool a_moves = a.has(kYielding);
    const Index body = a_moves ? sides.a : sides.b;
    if (walls.atomic_load(body) == kSlow || !may_set_back(world, body)) return;
    // A body whose patches were kept was at rest. If a blow takes its centre as far as the mesh, the step is done
    // again. A solid has no core, and a mesh that deforms is no longer where it was.
    if (found.pieces_of(index).is_patch() || world.shape_of(sides.b).surface_travel() > 0) return;

    const PlacedPair pair = place_pair<kAnyShape>(world, sides, found.pieces_of(index));
    const Collider& piece = a_moves ? pair.a : pair.b;
    Collider wall = a_moves ? pair.b : pair.a;
    const Index wall_body = a_moves ? sides.b : sides.a;
    const Vec3 offset = a_moves ? pair.offset_a : pair.offset_b;
    const Vec3 own_way = solver.drift[body].linear.xyz() + (turned(body, offset, false) - offset);
    // As seen from the wall, if that moves too.
    const Vec3 from_wall = piece.position - (wall.position - (a_moves ? pair.offset_b : pair.offset_a));
    const bool wall_moves = world.bodies.traits[wall_body].has(kMovingBody);
    const Vec3 way =
        wall_moves ? turned(wall_body, from_wall + own_way - solver.drift[wall_body].linear.xyz(), true) - from_wall
                   : own_way;

    const Collider centre{piece.shapes,
                          {Vec3(0), ShapeKind::kSphere, 0, piece.shape.width, piece.shape.width, 1, 0, 0, 0, 0},
                          Mat3(1),
                          piece.position};
    Separation now = separation(centre, wall);
    if (!(now.distance > kInside * piece.shape.width)) return;
    const float radius = min(kCore * piece.shape.width, kShrink * now.distance);
    now.distance -= radius;
    const Vec3 start = wall.position;
    const Approach hit = approach_along<true>(now, -way, radius, [&](Vec3 shift, Vec3 /*hint*/) {
      wall.position = start + shift;
      Separation later = separation(centre, wall);
      later.distance -= radius;
      return later;
    });
    const float closing = dot(way, hit.separation.normal);
    if (!hit.meets || !(closing > 0)) return;
    wall.position = start - way;
    if (!wall_moves) {
      walls.atomic_max(body, kNoIndex);
    } else if (may_carry(wall_body, centre, wall, hit.separation.normal, radius)) {
      walls.atomic_max(body, world.order.rank_of(wall_body) + 1);
    } else if (!first || !(dot(own_way, hit.separation.normal) > 0.5F * closing)) {
      return;  // holding a body back is no help against a wall that is coming at it, or a second time
    }
    set_back(world, body, max(1 - length(hit.shift) / length(way), 0.0F));
    if (first) enable_toi_clamps(world.counters);
  }

 private:
  static constexpr float kCore = 0.15F;    // widths
  static constexpr float kShrink = 0.7F;   // of its distance, for a centre that is already that near
  static constexpr float kInside = 1e-4F;  // widths: a centre this near has no side to keep to

  static SCREE_INLINE Separation separation(const Collider& centre, const Collider& wall) {
    if constexpr (kAnyShape) return separate_any(centre, wall);
    return wall.shape.kind == ShapeKind::kPlane ? separate_from_plane(centre, wall) : separate_round(centre, wall);
  }

  // A turning wall would strike again what it had carried. So the centre must end in or behind the face that it met,
  // and not have gone round an edge, as off a paddle's tip.
  [[nodiscard]] SCREE_INLINE bool may_carry(Index wall_body, const Collider& centre, const Collider& wall_at_end,
                                            Vec3 normal, float radius) const {
    constexpr float kSameFace = 0.99F;
    const float turn = length(solver.drift[wall_body].angular.xyz());
    if (turn == 0 || turn > kStraightTurn) return turn == 0;
    const Separation end = separation(centre, wall_at_end);
    return end.distance < radius || abs(dot(end.normal, normal)) > kSameFace;
  }

  [[nodiscard]] SCREE_INLINE Vec3 turned(Index body, Vec3 point, bool back) const {
    if (point == Vec3(0)) return point;
    const WideQuat<float> turn = solver.template rotor<float>(body).turn_in_world();
    return narrow((back ? turn.inverse() : turn).rotate(widen(point)));
  }
};

}  // namespace scree::kernels

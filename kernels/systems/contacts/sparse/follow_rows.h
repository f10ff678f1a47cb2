#pragma once

#include "kernels/collide/solid/patch_set.h"
#include "kernels/collide/turning.h"
#include "kernels/solve/deforming.h"
#include "kernels/systems/contacts/sparse/blows.h"
#include "kernels/systems/contacts/sparse/tracked_bodies.h"

// A tracked row keeps its place and its number of points. It is collided again once its bodies have moved a quarter of
// a width, and between those times its points are carried along. While it is far apart it is *parked*, and left alone.
namespace scree::kernels {

// Over the tracked rows.
template <Index kTile>
struct FollowRows : Tracking<kTile> {
  static constexpr Weight kWeight = Weight::kMiddling;

  using Motion = RowMotion;
  using Tracking<kTile>::world;
  using Tracking<kTile>::solver;

  Collisions found;
  Span<const Index> pair_of_row;
  Index done;  // substeps
  bool opening = done == 0;

  SCREE_HD void operator()(Index place) const {
    TrackedRow& own = *this->tracked.writable(place, 1);
    const Sides sides = solver.rows.sides[own.row];
    const Twist a = this->velocity_of(sides.a);
    const Twist b = this->velocity_of(sides.b);
    const Motion motion = this->motion_of(own, a, b);
    if (own.role != kNoPatch) {
      follow_patch(own, motion);
    } else {
      own.moved += own.weight == 0 ? motion.swing - dot(motion.travel, own.parting) : motion.most();
      if (own.weight == 0 && own.clearance > 0 && own.moved + motion.most() < own.clearance) return;
      if (own.weight == 0 || own.is_steady != 0 || opening || is_stale(own)) follow(own, motion);
    }
    if (own.weight == 0) return;
    own.weight = presses(own, a, b, motion) ? kPressingWeight : 1;
    for (const Index body : {sides.a, sides.b}) {
      if (this->is_tracked(body)) this->weights.atomic_add(body, own.weight);
    }
  }

 private:
  // Or will in this substep. A row that has parted loses its warm start. It might be split more softly than when it was
  // loaded, and would then give back more than it took.
  [[nodiscard]] SCREE_INLINE bool presses(const TrackedRow& own, const Twist& a, const Twist& b,
                                          const Motion& motion) const {
    const RowFields at{solver.rows.bin_of(own.row)};
    bool is_loaded = false;
    for (Index j = 0; j < at.points(); ++j)
      is_loaded = is_loaded || solver.rows.template fields<float>(own.row, at.bin).get(at.solved(j)) > 0;
    if (!is_loaded && own.gaps[0] > own.moved + motion.most()) return false;
    const OneRow<kTile> row(solver, own.row);
    const Wide3<float> drift = row.lift_of(solver.drift);
    const Wide3<float> way = row.patch.relative(widen(a), widen(b)).lift * world.params.readable(0, 1)->substep;
    const float ahead = row.least_gap(drift + way);
    if (!is_loaded || !(ahead > kParted * own.width && ahead > row.least_gap(drift))) return is_loaded || ahead < 0;
    for (Index j = 0; j < at.points(); ++j) restart_impulse(row.fields, at, j, {}, opening);
    return false;
  }

  // Two spheres are quick to collide.
  static SCREE_INLINE bool is_stale(const TrackedRow& own) {
    return own.moved > (own.swing_radii[0] + own.swing_radii[1] > 0 ? 0.25F : 0.02F) * own.width;
  }

  static SCREE_INLINE float near_of(const TrackedRow& own, const Motion& motion) {
    return kNear * own.width + 2 * motion.most();
  }

  SCREE_OUT_OF_LINE void follow(TrackedRow& own, const Motion& motion) const {
    const OneRow<kTile> row(solver, own.row);
    const bool is_loaded = row.load() > 0;
    if (row.fields.get(RowFields::kInitialPenetration) > 0) return;
    const bool on_mesh = world.shape_of(row.sides.b).kind == ShapeKind::kMesh;
    if (opening && own.moved < kHuge && !is_loaded && !on_mesh && own.gaps[0] > near_of(own, motion)) {
      own.clearance = own.gaps[0] - 0.5F * kNear * own.width;
      own.parting = narrow(row.patch.basis.normal);
      return park(own, row);
    }
    if (own.weight > 0 && own.is_steady == 0 && !is_stale(own)) return;
    // A body that is being crushed would come out on the other side if collided again, or left by a turning wall.
    const bool is_crushed = row.least_gap(row.lift_of(solver.drift)) < -0.5F * own.width;
    if (is_crushed && !turns_gently(row.sides.a) && !turns_gently(row.sides.b)) return;
    const Poses now = this->poses_of(own.row, done);
    const Pieces pieces = found.pieces_of(pair_of_row[own.row]);
    const Shape a = piece_of(row.sides.a, pieces.a);
    const Shape b = piece_of(row.sides.b, pieces.b);
    // A mesh's patch, and the tile that a body is leaving, stand for more than their own pieces.
    const bool must_carry =
        on_mesh || (is_on_seam(row.sides) && own.weight > 0 && own.gaps[0] < kSkinShare * own.width);
    const bool rolls = a.kind == ShapeKind::kCylinder || b.kind == ShapeKind::kCylinder || b.is_round();

    Manifold manifold{};
    bool is_carried = false;
    const bool is_due = rolls || own.weight == 0 || is_stale(own);
    const bool collides = is_due && !is_crushed && (on_mesh || !must_carry);
    // Its manifold, which then cannot be carried.
    const bool is_of_later = own.moved >= kHuge && !(is_crushed && own.gaps[0] < 0);
    if (is_stale(own) && !is_of_later) own.moved = 0;
    if (collides && collide(own, row, now, pieces, motion, is_loaded, manifold)) {
      own.moved = 0;
      if (manifold.count == 0) return park(own, row);
    } else if (own.weight == 0 || (rolls && !is_crushed) || is_of_later) {
      own.clearance = 0;
      return;
    } else {
      is_carried = true;
      manifold = carried(own, row, now, a.rounding);
    }
    // The chord of a rider's circle is at right angles to its radius of half a substep later.
    if (motion.is_on_turntable)
      manifold.arm_b -= (motion.travel - manifold.normal * dot(motion.travel, manifold.normal)) * 0.5F;
    write(own, row, now, manifold, is_carried);
    own.splits[0] = 0;
    own.weight = 1;
  }

  // RenewPatches has been before.
  SCREE_OUT_OF_LINE void follow_patch(TrackedRow& own, const Motion& motion) const {
    const bool is_new = own.moved + motion.most() > own.clearance;
    own.moved = (is_new ? 0 : own.moved) + motion.most();
    const Index pair = pair_of_row[own.row];
    if (is_new) {
      own.role = found.stored(pair).on_face;
      own.clearance = found.stored(pair).dip;
    }
    if (own.role == kIdle ? own.weight == 0 : !is_new && (own.is_steady == 0 || own.role == kRolling || opening))
      return;
    const OneRow<kTile> row(solver, own.row);
    if (row.fields.get(RowFields::kInitialPenetration) > 0) return;
    if (own.role == kIdle) return park(own, row);
    const Poses now = this->poses_of(own.row, done);
    write(own, row, now, is_new ? found.stored(pair) : carried(own, row, now, 0), !is_new);
    own.splits[0] = 0;
    own.weight = 1;
  }

  static constexpr Index kPressingWeight = 16;
  static constexpr float kNear = 0.2F;  // widths
  static constexpr float kFar = 1;      // beyond that, a bound on the gap will do
  static constexpr float kDeepest = 0.1F;
  static constexpr float kParted = 2e-3F;

  // A faster one's manifolds are those of a later moment.
  [[nodiscard]] SCREE_INLINE bool turns_gently(Index body) const {
    return (world.notes[body] & kTurntable) != 0 &&
           length(world.bodies.velocity[body].angular.xyz()) * world.params.readable(0, 1)->dt <= kStraightTurn;
  }

  [[nodiscard]] SCREE_INLINE bool is_on_seam(Sides sides) const {
    const auto slides = [&](Index body, Index other) {
      return (world.notes[body] & kFirstNotes) == kOnSeam && !this->is_dynamic(other);
    };
    return slides(sides.a, sides.b) || slides(sides.b, sides.a);
  }

  // A patch on a face stands for its plane. False if it is on an edge, or on another level than its first triangle.
  SCREE_INLINE bool to_plane(const TrackedRow& own, const OneRow<kTile>& row, Pieces pieces, Collider& mesh) const {
    constexpr float kNearlyFace = 0.998F;
    if (pieces.is_kept_patch()) return false;
    const Mat3 corners = corners_of(world.shapes, pieces.b);
    const Vec3 face = triangle_normal(corners);
    const Quat back = conjugate(own.orientations[1].quat());
    const float cosine = dot(face, back * narrow(row.patch.basis.normal));
    const float height = dot(face, back * narrow(row.patch.arm_b) - corners[0] * mesh.shape.scale);
    if (!(abs(cosine) > kNearlyFace && abs(height) < kDeepest * own.width)) return false;
    mesh = {mesh.shapes,
            {face * -sign(cosine), ShapeKind::kPlane, 0, 0, 0, 1, 0, 0, 0, 0},
            mesh.rotation,
            mesh.to_world(corners[0] * mesh.shape.scale)};
    return true;
  }

  [[nodiscard]] SCREE_INLINE Shape piece_of(Index body, Index piece) const {
    const Shape whole = world.shape_of(body);
    if (whole.kind != ShapeKind::kCompound) return whole;
    return world.shapes.table[world.shapes.parts.readable(whole.first_part() + piece, 1)->shape].scaled(whole.scale);
  }

  // False if they overlap too deeply to tell. A manifold with no points is for parking.
  SCREE_INLINE bool collide(TrackedRow& own, const OneRow<kTile>& row, const Poses& now, Pieces pieces,
                            const Motion& motion, bool is_loaded, Manifold& manifold) const {
    PlacedPair pair = this->placed(row.sides, now, pieces);
    const bool on_mesh = pair.b.shape.kind == ShapeKind::kMesh;
    if (on_mesh && !to_plane(own, row, pieces, pair.b)) return false;
    pair.offset_b = pair.b.position - now.offset;
    pair.reach.a.swing = motion.swing;
    const float width = own.width;
    const float near = near_of(own, motion);

    Separation apart{};
    const Vec3 start = pair.b.position;
    const Vec3 normal = own.weight == 0 ? own.parting : narrow(row.patch.basis.normal);
    Vec3 out(0);
    if (!separate_near(pair.a, pair.b, normal, is_loaded ? kHuge : near + kFar * width, apart)) {
      // For a thin part even a slight overlap is deep. It is measured from outside.
      out = normal * (kDeepest * width - min(row.least_gap(row.lift_of(solver.drift)), 0.0F));
      pair.b.position = start + out;
      if (own.weight == 0 || !separate_near(pair.a, pair.b, normal, kHuge, apart)) return false;
    }
    const Approach outside{apart, -dot(out, apart.normal), out, true};
    apart.distance += outside.closed;
    // It then hangs over the face's edge.
    if (on_mesh && own.weight > 0 && apart.distance < min(own.gaps[0], 0.0F) - kDeepest * width - motion.most())
      return false;
    own.clearance = apart.distance - 0.5F * kNear * width;
    own.parting = apart.normal;
    if (apart.distance > near && !is_loaded) return true;
    Approach decisive = outside;
    if (pair.b.shape.kind != ShapeKind::kPlane && out == Vec3(0)) {
      decisive = approach_along<false>(apart, motion.travel, width, [&](Vec3 shift, Vec3 hint) {
        pair.b.position = start + shift;
        Separation later{};
        separate_near(pair.a, pair.b, hint, kHuge, later);  // they are still apart
        return later;
      });
    }
    pair.b.position = start + decisive.shift;
    manifold = points_of<PairClass::kConvex>(pair, decisive.separation, max(decisive.separation.distance, 0.0F) + near);
    for (Manifold::Point& point : manifold.points) point.separation += decisive.closed;
    return manifold.count > 0;
  }

  static SCREE_OUT_OF_LINE bool separate_near(const Collider& a, const Collider& b, Vec3 hint, float enough,
                                              Separation& result) {
    const PairClass kind = class_of(a.shape.kind, b.shape.kind);
    if (kind == PairClass::kPlane) return separate<PairClass::kPlane>(a, b, hint, enough, result);
    if (kind == PairClass::kRound) return separate<PairClass::kRound>(a, b, hint, enough, result);
    if (kind == PairClass::kSphereAndSolid) return separate<PairClass::kSphereAndSolid>(a, b, hint, enough, result);
    return separate_shallow(a, b, hint, enough, result) || separate_shallow(a, b, Vec3(0), enough, result);
  }

  // The points of a's core move with it, and the plane with b. A patch may have it the other way round.
  [[nodiscard]] SCREE_INLINE Manifold carried(const TrackedRow& own, const OneRow<kTile>& row, const Poses& now,
                                              float rounding) const {
    const WideQuat<float> turn_a = now.orientations[0] * widen(own.orientations[0].quat()).inverse();
    const WideQuat<float> turn_b = now.orientations[1] * widen(own.orientations[1].quat()).inverse();
    const Basis<float>& old = row.patch.basis;
    const bool is_of_a = own.role == kNormalOfA;
    const Basis<float> basis = basis_about(widen(normalize(narrow((is_of_a ? turn_a : turn_b).rotate(old.normal)))));
    const Wide3<float> core = row.patch.arm_a - old.normal * rounding;
    const Wide3<float> swing = turn_a.displacement(core);
    const Wide3<float> between = old.normal * (own.gaps[0] + rounding);
    // Any point of the plane would do. This is the one under a's, without the rider's lead.
    const Wide3<float> on_b = core + between - widen(now.offset - (now.shift - own.shift));
    const float gap = own.gaps[0] + dot(between, basis.normal - old.normal) +
                      dot(widen(now.shift - own.shift) + turn_b.displacement(on_b) - swing, basis.normal);
    const Wide3<float> arm = is_of_a ? on_b + turn_b.displacement(on_b) + widen(now.offset) - basis.normal * gap
                                     : core + swing + basis.normal * rounding;
    Manifold manifold{narrow(basis.normal),
                      row.at.points(),
                      narrow(arm),
                      narrow(arm + basis.normal * gap) - now.offset,
                      {{0, 0, gap}}};
    SCREE_UNROLL
    for (Index j = 1; j < kMaxPoints; ++j) {
      if (j >= manifold.count) continue;
      const Offset<float> at = row.offset(j);
      const float way = is_of_a ? -1 : 1;
      const Wide3<float> along = basis.from_world(
          (is_of_a ? turn_b : turn_a).rotate(old.to_world({way * (own.gaps[0] - own.gaps[j]), at.u, at.v})));
      const bool is_spare = at.u == 0 && at.v == 0;
      manifold.points[j] = is_spare ? Manifold::Point{0, 0, gap + (own.gaps[j] - own.gaps[0])}
                                    : Manifold::Point{along.y, along.z, gap - way * along.x};
    }
    return manifold;
  }

  SCREE_INLINE void park(TrackedRow& own, const OneRow<kTile>& row) const {
    if (own.weight == 0) return;
    own.weight = 0;
    for (Index j = 0; j < row.at.points(); ++j) {
      row.fields.set(row.at.separation(j), kOutOfReach);
      restart_impulse(row.fields, row.at, j, {}, opening);
    }
    if (solver.has_effects()) renew_effects(own.row, Vec3(0));
  }

  SCREE_INLINE void renew_effects(Index index, Vec3 moment) const {
    const OneRow<kTile> row(solver, index);
    const Outlook outlook{row.lift_of(solver.drift), row.lift_of(solver.motion), world.params.readable(0, 1)->substep};
    prepare_effects(world, row.sides, row.fields, row.at, row.patch.basis, outlook, moment,
                    solver.template effects<float>(index).fields);
    add_deforming(world, solver, index);
  }

  // Each old point gives its impulse to the nearest new one.
  SCREE_INLINE void write(TrackedRow& own, const OneRow<kTile>& row, const Poses& now, Manifold manifold,
                          bool is_carried) const {
    const TiledRow<float, kTile>& fields = row.fields;
    const RowFields at = row.at;
    const Basis<float>& old = row.patch.basis;
    const Basis<float> basis = basis_about(widen(manifold.normal));
    const Index count = min(manifold.count, at.points());
    const bool keeps_impulses =
        is_carried && dot(old.first, basis.first) > 0.99F && dot(old.second, basis.second) > 0.99F;
    Wide3<float> impulses[kMaxPoints] = {};
    float summed = 0;
    for (Index j = 0; j < at.points(); ++j) {
      summed += fields.get(at.summed_load(j));
      if (keeps_impulses) continue;
      const Offset<float> offset = row.offset(j);
      const Wide3<float> place =
          basis.from_world(row.patch.arm_a + old.to_world({0, offset.u, offset.v}) - widen(manifold.arm_a));
      const auto distance_to = [&](Index k) {
        return length_squared(Vec3(manifold.points[k].u - place.y, manifold.points[k].v - place.z, 0));
      };
      Index nearest = 0;
      for (Index k = 1; k < count; ++k) nearest = distance_to(k) < distance_to(nearest) ? k : nearest;
      impulses[nearest] = impulses[nearest] + basis.from_world(old.to_world(applied_impulse(fields, at, j, opening)));
    }
    const Wide3<float> whole =
        basis.from_world(old.to_world({summed, fields.get(at.summed_sliding()), fields.get(at.summed_sliding() + 1)}));
    fields.set(at.summed_sliding(), whole.y);
    fields.set(at.summed_sliding() + 1, whole.z);

    fields.set(RowFields::kNormal, basis.normal);
    if (at.bin != kSphereBin) {
      fields.set(RowFields::kArms, widen(manifold.arm_a));
      fields.set(RowFields::kArms + 3, widen(manifold.arm_b));
    }
    const Wide3<float> drift = OneRow<kTile>(solver, own.row).lift_of(solver.drift);
    const bool is_same = dot(old.normal, basis.normal) > kSameNormal;
    for (Index j = 0; j < at.points(); ++j) {
      const Manifold::Point point =
          j < count ? manifold.points[j] : Manifold::Point{0, 0, manifold.points[0].separation + own.width};
      if (j > 0) fields.set(at.offset(j), Wide3<float>{point.u, point.v, 0});
      own.gaps[j] = point.separation;
      fields.set(at.separation(j), point.separation - row.offset(j).normal_part(drift));
      const Wide3<float> impulse{max(impulses[j].x, 0.0F), impulses[j].y, impulses[j].z};
      if (!keeps_impulses)
        restart_impulse(fields, at, j,
                        is_same ? within_cone(impulse, fields.get(RowFields::kFriction)) : Wide3<float>{}, opening);
      if (summed > 0) fields.set(at.summed_load(j), fields.get(at.summed_load(j)) * (max(whole.x, 0.0F) / summed));
    }
    for (Index j = count; j < at.points(); ++j) {
      fields.add(at.summed_load(0), fields.get(at.summed_load(j)));
      fields.set(at.summed_load(j), 0.0F);
    }
    if (solver.has_effects()) {
      const Wide3<float> moment = solver.template effects<float>(own.row).fields.get3(EffectFields::kMoment);
      renew_effects(own.row, narrow(old.to_world({moment.z, moment.x, moment.y})));
    }
    for (Index side = 0; side < 2; ++side)
      own.orientations[side] = pack(narrow(now.orientations[side].v), now.orientations[side].w);
    own.shift = now.shift;
    own.shift_of_a = solver.drift[row.sides.a].linear.xyz();
  }
};

}  // namespace scree::kernels

#pragma once

#include "kernels/solver/solver_view.h"

// Once a step: from manifolds to the solver's records.
namespace scree::kernels {

SCREE_INLINE Vec3 arm_to(const Patch<float>& patch, const Offset<float>& at) {
  return narrow(patch.arm_a + patch.basis.first * at.u + patch.basis.second * at.v);
}

SCREE_INLINE float smaller_width(const WorldView& world, Index a, Index b) {
  const float width_a = world.shape_of(a).width;
  const float width_b = world.shape_of(b).width;
  return width_b > 0 ? min(width_a, width_b) : width_a;
}

template <Index kTile>
struct PrepareRows {
  WorldView world;
  Collisions found;
  ContactGraph graph;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index row) const {
    solver.rows.dispatch(row, [&](auto points) { prepare<decltype(points)::value>(row); });
  }

 private:
  template <Index kPoints>
  SCREE_INLINE void prepare(Index row) const {
    const Rows<kTile>& rows = solver.rows;
    const TiledRow<float, kTile> fields = rows.template fields<float>(row, kPoints);
    const Index rank = rows.rank_of(row, kPoints);
    if (rank == kNoIndex) return solver.pad(row, kPoints);
    const Index contact = graph.by_bin[rank];
    const Index pair = graph.pair[contact];
    const Sides sides = found.sides[pair];
    const BodyTraits a = world.bodies.traits[sides.a];
    const BodyTraits b = world.bodies.traits[sides.b];
    rows.links.set(row, graph.links(world, contact, sides));

    const Manifold manifold = found.manifold(world, pair);
    const Patch<float> patch{basis_about(widen(manifold.normal)), widen(manifold.arm_a), widen(manifold.arm_b)};
    const OldContacts earlier = found.old_contacts(world, pair);
    const CachedContact old = earlier.at(earlier.first);
    const Surface surface_a = world.surfaces[a.surface];
    const Surface surface_b = world.surfaces[b.surface];
    const float friction = sqrt(surface_a.friction * surface_b.friction);
    const float restitution = max(surface_a.restitution, surface_b.restitution);
    fields.set(RowFields::kNormal, patch.basis.normal);
    fields.set(RowFields::kArmA, patch.arm_a);
    fields.set(RowFields::kArmB, patch.arm_b);
    fields.set(RowFields::kFriction, friction);
    fields.set(RowFields::kDebt,
               debt<kPoints>(sides, manifold, a.has(kFreshBody) || b.has(kFreshBody) ? kHuge : old.debt));
    fields.set(RowFields::kRestitution,
               restitution > 0 && may_bounce<kPoints>(sides, manifold, patch) ? restitution : 0);

    const bool same = dot(old.normal, manifold.normal) > kSameNormal;
    if (solver.has_effects()) {
      prepare_effects(world, sides, manifold, patch.basis, same ? old.moment : Vec3(0),
                      solver.template effects<float>(row).fields);
    }

    Vec3 carried[kPoints];
    for (Index j = 0; j < kPoints; ++j) carried[j] = Vec3(0);
    if (same) carry_impulses<kPoints>(old, earlier.list.points, manifold, patch, carried);
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const Index point = RowFields{kPoints}.point(j);
      const Wide3<float> impulse = widen(carried[j]);
      const Wide3<float> start = within_cone<float>({max(dot(impulse, patch.basis.normal), 0.0F),
                                                     dot(impulse, patch.basis.first), dot(impulse, patch.basis.second)},
                                                    friction);
      fields.set(point + RowFields::kSeparation, manifold.points[j].separation);
      fields.set(point + RowFields::kSolved, start);
      if constexpr (kPoints > 1) {
        fields.set(point + RowFields::kOffset, manifold.points[j].u);
        fields.set(point + RowFields::kOffset + 1, manifold.points[j].v);
      }
    }
  }

  // Each old point gives its impulse to the nearest new one.
  template <Index kPoints>
  static SCREE_INLINE void carry_impulses(const CachedContact& old, Span<const CachedPoint> points,
                                          const Manifold& manifold, const Patch<float>& patch, Vec3* carried) {
    for (Index k = 0; k < old.points; ++k) {
      const CachedPoint point = points[old.first_point + k];
      const Wide3<float> offset = widen(point.arm) - patch.arm_a;
      const float u = dot(offset, patch.basis.first);
      const float v = dot(offset, patch.basis.second);
      Index nearest = 0;
      float least = kHuge;
      SCREE_UNROLL
      for (Index j = 0; j < kPoints; ++j) {
        const float squared = length_squared(Vec3(manifold.points[j].u - u, manifold.points[j].v - v, 0));
        nearest = squared < least ? j : nearest;
        least = min(squared, least);
      }
      SCREE_UNROLL
      for (Index j = 0; j < kPoints; ++j) carried[j] += j == nearest ? point.impulse : Vec3(0);
    }
  }

  template <Index kPoints>
  [[nodiscard]] SCREE_INLINE float debt(Sides sides, const Manifold& manifold, float most) const {
    if (most == 0) return 0;
    float overlap = 0;
    for (Index j = 0; j < kPoints; ++j) overlap = max(-manifold.points[j].separation, overlap);
    const float owed = min(overlap, most);
    if (owed < kLeastDebt * smaller_width(world, sides.a, sides.b)) return 0;
    world.counters.atomic_max(kAnyDebt, 1);
    return owed;
  }

  // A cheap test that spares resting contacts the impact pass.
  template <Index kPoints>
  [[nodiscard]] SCREE_INLINE bool may_bounce(Sides sides, const Manifold& manifold, const Patch<float>& patch) const {
    const StepParams params = world.params[0];
    const Wide3<float> lift =
        patch.relative(widen(world.bodies.velocity[sides.a]), widen(world.bodies.velocity[sides.b])).lift;
    const float gain = 3 * params.fall / params.dt;
    bool fast = false;
    for (Index j = 0; j < kPoints; ++j) {
      const float speed = -Offset<float>{manifold.points[j].u, manifold.points[j].v}.normal_part(lift);
      fast = fast || (speed > 0 && speed + gain > params.bounce_threshold);
    }
    if (fast) world.counters.atomic_max(kAnyImpact, 1);
    return fast;
  }
};

}  // namespace scree::kernels

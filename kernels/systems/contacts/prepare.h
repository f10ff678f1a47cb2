#pragma once

#include "kernels/collide/kept.h"
#include "kernels/solve/solver_view.h"

// Once a step: from manifolds and their earlier contacts to the solver's rows.
namespace scree::kernels {

template <Index kTile>
struct PrepareRows {
  WorldView world;
  Collisions found;
  ContactGraph graph;
  SolverView<kTile> solver;

  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    constexpr RowFields kAt{kBin};
    const T zero(0.0F);
    const TiledRow<T, kTile> fields = solver.rows.template fields<T>(row, kBin);
    const Index* pairs = graph.pair.readable(row, Lanes<T>::kWidth);
    const Sides* sides = graph.sides.readable(row, Lanes<T>::kWidth);
    // Each half is a CollisionProxy's friction, restitution, lever and most initial penetration.
    const WideTwist<T> finish = Lanes<T>::gather(
        [&](Index lane) { return Lanes<T>::join(proxy(sides[lane].a).finish(), proxy(sides[lane].b).finish()); });
    const T friction =
        world.has_own_mixtures() ? fields.get(RowFields::kFriction) : sqrt(finish.linear.x * finish.angular.x);
    fields.set(RowFields::kFriction, friction);
    if constexpr (kBin == kSphereBin) {
      copy_touches(pairs, fields);
      fields.set(RowFields::kArms, finish.linear.z);
      fields.set(RowFields::kArms + 1, finish.angular.z);
    } else {
      copy_manifolds<kBin>(pairs, fields);
    }
    const Patch<T> patch = Patch<T>::load(fields, kBin);

    Index olds[Lanes<T>::kWidth];
    for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) olds[lane] = found.forerunner[pairs[lane]];
    const MaskOf<T> has_old = !lanes_with<T>(kNoIndex, [&](Index lane) { return olds[lane]; });
    MaskOf<T> same = has_old;
    T old_penetration = zero;
    Wide3<T> carried[kAt.points()] = {};
    if (any_lane<T>(has_old)) {
      const BorrowedPlaces<T> own(olds, has_old);
      const auto old_contact = [&](Index lane) { return world.old_contact(own.places[lane]); };
      const WideTwist<T> old =
          gather_part<T>(0, old_contact);  // its second half is the normal and the initial penetration
      same = both(has_old, dot(old.angular, patch.basis.normal) > T(kSameNormal));
      old_penetration = select(has_old, old.second_spare, zero);
      if constexpr (kAt.points() == 1) {
        carried[0] = gather_part<T>(1, old_contact).linear;
      } else {
        carry_points<kBin>(own.places, fields, patch, basis_about(old.angular), carried);
      }
    }
    for (Index j = 0; j < kAt.points(); ++j) {
      const Wide3<T> local = select(same, patch.basis.from_world(carried[j]), widen<T>(Vec3(0)));
      const Wide3<T> start = within_cone<T>({max(local.x, zero), local.y, local.z}, friction);
      fields.set(kAt.solved(j), start);
      if constexpr (!kSavesBytes<kTile>) fields.set(kAt.applied(j), start);
    }
    for (Index field = kAt.summed_load(0); (!kSavesBytes<kTile> || solver.adds_early) && field < kAt.count(); ++field)
      fields.set(field, zero);

    const T most_initial_penetration = max(max(finish.first_spare, finish.second_spare), old_penetration);
    fields.set(RowFields::kInitialPenetration, any_lane<T>(most_initial_penetration > zero)
                                                   ? initial_penetration(sides, fields, kAt, most_initial_penetration)
                                                   : zero);
    const T restitution =
        world.has_own_mixtures() ? fields.get(RowFields::kRestitution) : max(finish.linear.y, finish.angular.y);
    fields.set(RowFields::kRestitution, restitution);
    if (any_lane<T>(restitution > zero)) world.counters.atomic_max(kAnyImpact, 1);
  }

 private:
  [[nodiscard]] SCREE_INLINE const CollisionProxy& proxy(Index body) const { return *found.proxies.readable(body, 1); }

  template <class T>
  SCREE_INLINE void copy_touches(const Index* pairs, const TiledRow<T, kTile>& fields) const {
    const WideTwist<T> touch = Lanes<T>::gather([&](Index lane) {
      const Float4* own = found.touch.readable(pairs[lane], 1);
      return Lanes<T>::join(own, own);
    });
    fields.set(RowFields::kNormal, touch.linear);
    fields.set(RowFields{kSphereBin}.separation(0), touch.first_spare);
  }

  template <Index kBin, class T>
  SCREE_INLINE void copy_manifolds(const Index* pairs, const TiledRow<T, kTile>& fields) const {
    const MaskOf<T> kept = lanes_with<T>(kKeptManifold, [&](Index lane) { return found.manifold_index[pairs[lane]]; });
    const bool any_new = any_lane<T>(!kept);
    if (any_new) store<kBin, T>(gather_manifolds<T, kBin>(BorrowedPlaces<T>(pairs, !kept).places), fields);
    if (!any_lane<T>(kept)) return;
    const WideManifold<T, kBin> moved = moved_manifolds<T, kBin>(world, found, BorrowedPlaces<T>(pairs, kept).places);
    any_new ? store<kBin, T>(moved, MaskedRow<T, kTile>(fields, kept)) : store<kBin, T>(moved, fields);
  }

  template <class T, Index kBin>
  [[nodiscard]] SCREE_INLINE WideManifold<T, kBin> gather_manifolds(const Index* pairs) const {
    const auto manifold = [&](Index lane) { return found.manifolds.readable(found.manifold_index[pairs[lane]], 1); };
    const WideTwist<T> head = gather_part<T>(0, manifold);
    const WideTwist<T> middle = gather_part<T>(1, manifold);
    WideManifold<T, kBin> result{head.linear,
                                 head.angular,
                                 {head.second_spare, middle.linear.x, middle.linear.y},
                                 {{T(0.0F), T(0.0F), middle.angular.x}}};
    if constexpr (kBin > 1) result.points[1] = {middle.angular.y, middle.angular.z, middle.second_spare};
    if constexpr (kBin > 2) {
      const WideTwist<T> tail = gather_part<T>(2, manifold);
      result.points[2] = tail.linear;
      if constexpr (kBin > 3) result.points[3] = {tail.first_spare, tail.angular.x, tail.angular.y};
    }
    return result;
  }

  template <Index kBin, class T, class Row>
  static SCREE_INLINE void store(const WideManifold<T, kBin>& manifold, const Row& fields) {
    constexpr RowFields kAt{kBin};
    fields.set(RowFields::kNormal, manifold.normal);
    fields.set(RowFields::kArms, manifold.arm_a);
    fields.set(RowFields::kArms + 3, manifold.arm_b);
    fields.set(kAt.separation(0), manifold.points[0].z);
    // A later point's u, v and separation follow each other in the row too.
    SCREE_UNROLL
    for (Index j = 1; j < kBin; ++j) fields.set(kAt.offset(j), manifold.points[j]);
  }

  // Each old point gives its impulse to the nearest new one.
  template <Index kBin, class T>
  SCREE_INLINE void carry_points(const Index* olds, const TiledRow<T, kTile>& fields, const Patch<T>& patch,
                                 const Basis<T>& old_basis, Wide3<T>* carried) const {
    const Wide3<T> none = widen<T>(Vec3(0));
    const CachedPoint* firsts[Lanes<T>::kWidth];
    Index counts[Lanes<T>::kWidth];
    Index most = 0;
    for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) {
      counts[lane] = world.old_contact(olds[lane])->points.count();
      firsts[lane] = world.old_point(olds[lane], 0, counts[lane]);
      most = max(counts[lane], most);
    }
    const T count = Lanes<T>::collect([&](Index lane) { return static_cast<float>(static_cast<int>(counts[lane])); });
    for (Index k = 0; k < most; ++k) {
      // The arm and the separation, then the impulse.
      const WideTwist<T> old = gather_part<T>(0, [&](Index lane) { return firsts[lane] + min(k, counts[lane] - 1); });
      const Wide3<T> place = patch.basis.from_world(old.linear - patch.arm_a);
      T distances[kBin];
      T least(kHuge);
      SCREE_UNROLL
      for (Index j = 0; j < kBin; ++j) {
        const Offset<T> at = load_offset(fields, RowFields{kBin}, j);
        distances[j] = (at.u - place.y) * (at.u - place.y) + (at.v - place.z) * (at.v - place.z);
        least = min(distances[j], least);
      }
      Wide3<T> left = select(T(static_cast<float>(k)) < count, old.angular, none);
      SCREE_UNROLL
      for (Index j = 0; j < kBin; ++j) {
        const Wide3<T> given = select(distances[j] > least, none, left);
        carried[j] = carried[j] + given;
        left = left - given;
      }
    }
    SCREE_UNROLL
    for (Index j = 0; j < kBin; ++j) carried[j] = old_basis.to_world(carried[j]);
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE T initial_penetration(const Sides* sides, const TiledRow<T, kTile>& fields, RowFields at,
                                                   T most) const {
    T overlap(0.0F);
    for (Index j = 0; j < at.points(); ++j) overlap = max(-fields.get(at.separation(j)), overlap);
    const T width =
        Lanes<T>::collect([&](Index lane) { return smaller_width(proxy(sides[lane].a), proxy(sides[lane].b)); });
    const T owed = flushed(min(overlap, most), width * T(kLeastInitialPenetration));
    if (any_lane<T>(owed > T(0.0F))) world.counters.atomic_max(kAnyInitialPenetration, 1);
    return owed;
  }
};

// Before PrepareRows.
template <Index kTile>
struct LookUpMixtures {
  WorldView world;
  ContactGraph graph;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index row) const {
    const Mixture mixture = world.mixture_of(graph.sides[row]);
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, solver.rows.bin_of(row));
    fields.set(RowFields::kFriction, mixture.friction);
    fields.set(RowFields::kRestitution, mixture.restitution);
  }
};

template <Index kTile>
struct PrepareEffects {
  WorldView world;
  Collisions found;
  ContactGraph graph;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index row) const {
    const RowFields at{solver.rows.bin_of(row)};
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, at.bin);
    const Wide3<float> normal = fields.get3(RowFields::kNormal);
    const Index old = found.forerunner[graph.pair[row]];
    const bool same = old != kNoIndex && dot(world.old_contact(old)->normal, narrow(normal)) > kSameNormal;
    const Patch<float> patch = Patch<float>::load(fields, at.bin);
    const Outlook outlook{{}, solver.relative(world.bodies.velocity, row, patch).lift, world.params[0].dt};
    prepare_effects(world, graph.sides[row], fields, at, patch.basis, outlook, same ? world.old_moment(old) : Vec3(0),
                    solver.template effects<float>(row).fields);
  }
};

}  // namespace scree::kernels

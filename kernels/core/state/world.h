#pragma once

#include "kernels/core/shapes/shape.h"
#include "kernels/core/state/body_order.h"
#include "kernels/core/state/contact_cache.h"
#include "kernels/core/state/counters.h"
#include "kernels/core/state/forces.h"
#include "kernels/core/state/joints.h"
#include "kernels/core/state/params.h"
#include "kernels/core/state/paths.h"
#include "kernels/core/state/periodic_cell.h"
#include "kernels/core/state/regions.h"
#include "kernels/core/state/senses.h"
#include "kernels/core/state/world_params.h"

namespace scree::kernels {

// What a step has found out about a body. The first three exclude each other, and the later wins.
enum BodyNote : Index {
  kCruising = 1,    // see cruising.h
  kThreatened = 2,  // it was, but may be struck
  kOnSeam = 3,      // see flush.h
  kFirstNotes = 3,
  kJointed = 4,
  kPartner = 8,    // of a link
  kArriving = 16,  // it is fast, and in the open
  kTracked = 32,   // its contacts are brought up to date between substeps
  kNewlyTracked = 64,
  kSteady = 128,     // they are before every one
  kRenewed = 256,    // its inertia has just been
  kTurntable = 512,  // a kinematic body or a link that turns, or a hurried body that cannot be tracked
  kTaut = 1024,      // a load pulls on it, or rocks it
  kLanded = 2048,    // on the ground, with no bounce
  kHurried = 4096,   // see collide_solids.h
};

// All that outlasts a step, and the notes on bodies that its stages share, as kernels see them.
struct WorldView {
  Span<const StepParams> params;
  Counters counters;
  Bodies bodies;
  BodyOrder order;
  Shapes shapes;
  Span<const Surface> surfaces;
  Span<const PairRule> pair_rules;
  Span<const Index> planes;   // the bodies that are planes
  ContactList cache;          // of the last step
  Span<Index> first_contact;  // by body: the first in the cache of which it is the lower one; anything if there is none
  ContactList dormant;        // of sleeping bodies, as they last were
  // By body, for a step that is done again: where it went last time, then a margin for its further strays. Else zero.
  Span<Float4> retry_travel;
  // By body, the bits of a float: the share of this step that it sits out. For one on trial, any share bars it.
  Span<Index> held_back;
  Span<Index> notes;  // by body
  Span<Vec3> bends;   // by body: from where it began the step to its farthest bounce. Empty if nothing can bounce.
  PairKeys keys;
  JoinedPairs exclusions;
  LinkIndex links;
  Span<WorldParams> world_params;
  Span<Index> world_counts;      // kWorldCounts for each
  Span<PeriodicCell> cell;       // one, or none
  Span<BodyExchange> exchanges;  // by body; empty without liquids and deformables

  [[nodiscard]] SCREE_INLINE bool is_packed() const { return world_params.size() > 1; }
  [[nodiscard]] SCREE_INLINE Index world_of(Index body) const { return bodies.traits.readable(body, 1)->world; }
  [[nodiscard]] SCREE_INLINE const WorldParams& params_of(Index world) const {
    return *world_params.readable(world, 1);
  }
  // The steps that it has done.
  [[nodiscard]] SCREE_INLINE std::uint64_t age_of(Index world) const {
    return steps_done(counters) - params_of(world).first_step;
  }

  [[nodiscard]] SCREE_INLINE bool has_loads() const { return counters[kLoadedBodies] != 0; }
  // The force and the torque from the user, liquids and deformables. Only if it has_loads().
  [[nodiscard]] SCREE_INLINE Twist load_on(Index body) const {
    if (exchanges.size() == 0) return bodies.load[body];
    const BodyExchange& own = *exchanges.readable(body, 1);
    const Twist coupled{pack(own.liquid_load.linear.xyz() + own.soft_load.linear.xyz()),
                        pack(own.liquid_load.angular.xyz() + own.soft_load.angular.xyz())};
    if (bodies.load.size() == 0) return coupled;
    const Twist given = bodies.load[body];
    return {pack(given.linear.xyz() + coupled.linear.xyz()), pack(given.angular.xyz() + coupled.angular.xyz())};
  }
  [[nodiscard]] std::size_t most_loads() const { return std::max(bodies.load.size(), exchanges.size()); }

  [[nodiscard]] SCREE_INLINE Vec3 bend_of(Index body) const { return bends.size() > 0 ? bends[body] : Vec3(0); }

  // For a state that is no longer finite.
  SCREE_INLINE void blame(Index body) const {
    counters.atomic_max(kFaultyBody, ~bodies.id[body]);
    if (is_packed()) world_counts.atomic_max(world_of(body) * kWorldCounts + kWorldFault, ~bodies.id[body]);
  }

  // Adds to the pairs or the pieces of a body's world, and returns whether they are within its own limit.
  SCREE_INLINE bool charge(Index body, WorldCount which, Index count) const {  // NOLINT(modernize-use-nodiscard)
    if (!is_packed() || count == 0) return true;
    const Index world = world_of(body);
    if (world_counts.atomic_add(world * kWorldCounts + which, count) + count <= params_of(world).max_pairs) return true;
    counters.atomic_max(kAnyCrowdedWorld, 1);
    return false;
  }

  [[nodiscard]] SCREE_INLINE Index id_at_rank(Index rank) const { return bodies.id[order.at_rank(rank)]; }

  // kNoIndex unless a body with this id exists. No rank is above its id, and until a body is dropped they are equal.
  [[nodiscard]] SCREE_INLINE Index find_body(Index id) const {
    const Index count = counters[kBodies];
    const Index rank = id < count && id_at_rank(id) == id
                           ? id
                           : partition_point(0, min(id, count), [&](Index i) { return id_at_rank(i) < id; });
    if (rank == count || id_at_rank(rank) != id) return kNoIndex;
    return bodies.traits[order.at_rank(rank)].exists() ? order.at_rank(rank) : Index{kNoIndex};
  }

  [[nodiscard]] SCREE_INLINE Shape shape_of(Index body) const {
    return shapes.table[bodies.traits[body].shape].scaled(bodies.position[body].w);
  }

  [[nodiscard]] SCREE_INLINE const Float4* principal_axes(Index body) const {
    const BodyTraits traits = bodies.traits[body];
    return shapes.principal_axes.readable(traits.has(kOwnAxes) ? shapes.table.size() : traits.shape, 1);
  }

  [[nodiscard]] SCREE_INLINE const Surface& surface_of(Index body) const {
    return *surfaces.readable(bodies.traits.readable(body, 1)->surface, 1);
  }

  // Else every pair is a Mixture::of() its surfaces.
  [[nodiscard]] SCREE_INLINE bool has_own_mixtures() const {
    return pair_rules.size() + bodies.robot_traits.size() > 0;
  }

  // Null if they have none.
  [[nodiscard]] SCREE_INLINE const PairRule* rule_for(const Surface& a, const Surface& b) const {
    const std::uint64_t key = PairKeys{32}.key(a.material, b.material);
    const auto rules = static_cast<Index>(pair_rules.size());
    const Index at = partition_point(0, rules, [&](Index i) { return pair_rules.readable(i, 1)->materials < key; });
    return at < rules && pair_rules.readable(at, 1)->materials == key ? pair_rules.readable(at, 1) : nullptr;
  }

  [[nodiscard]] SCREE_INLINE Mixture mixture_of(Sides sides) const {
    const PairRule* rule = rule_for(surface_of(sides.a), surface_of(sides.b));
    Mixture mixture = rule != nullptr ? rule->mixture : Mixture::of(surface_of(sides.a), surface_of(sides.b));
    if (bodies.robot_traits.size() > 0)
      mixture.friction *= bodies.robot_traits[sides.a].grip * bodies.robot_traits[sides.b].grip;
    return mixture;
  }

  [[nodiscard]] SCREE_INLINE bool is_periodic() const { return cell.size() > 0; }
  [[nodiscard]] SCREE_INLINE const PeriodicCell& periodic() const { return *cell.readable(0, 1); }

  // Planes and meshes have no images. They meet the image of a body that lies within the cell.
  [[nodiscard]] SCREE_INLINE bool has_images(Index body) const {
    return !is_ground(shapes.table.readable(bodies.traits.readable(body, 1)->shape, 1)->kind);
  }

  // From a's centre to that of the b that it may touch.
  [[nodiscard]] SCREE_INLINE Vec3 offset_of(Sides sides) const {
    if (!is_periodic()) return offset_between(bodies, sides.a, sides.b);
    const PeriodicCell& box = periodic();
    const auto split = [&](Index body) {
      return box.split(widen(bodies.position[body].xyz()), widen(bodies.remainder[body]));
    };
    const SplitPoint<float> a = split(sides.a);
    const SplitPoint<float> b = split(sides.b);
    const SplitPoint<float> away =
        box.span(box.images((has_images(sides.b) ? b.coarse : widen(box.centre)) - a.coarse));
    return narrow(((b.coarse - a.coarse) - away.coarse) + ((b.fine - a.fine) - away.fine));
  }

  [[nodiscard]] SCREE_INLINE Wide3<double> exact_offset(Sides sides) const {
    const Wide3<double> a = exact_centre(bodies, sides.a);
    const Wide3<double> b = exact_centre(bodies, sides.b);
    if (!is_periodic()) return b - a;
    return has_images(sides.b) ? periodic().nearest(b - a)
                               : (b - periodic().middle) + periodic().nearest(periodic().middle - a);
  }

  // A body's centre, or its image within the cell.
  [[nodiscard]] SCREE_INLINE Vec3 place_of(Index body) const {
    const Vec3 centre = bodies.position[body].xyz();
    return is_periodic() && has_images(body) ? periodic().wrapped(centre) : centre;
  }

  // What the arms of cached contacts start from. Penalty contacts are kept as they end a step.
  [[nodiscard]] SCREE_INLINE Vec3 contact_origin(Index body) const {
    return (bodies.carry.size() > 0 ? bodies.position : bodies.origin)[body].xyz();
  }

  // The first of the earlier contacts with this key, or kNoIndex.
  [[nodiscard]] SCREE_INLINE Index find_old_contact(const ContactKey& key) const {
    if (counters[kDormantContacts] > 0 &&
        (bodies.traits[key.a].has(kJustWoken) || bodies.traits[key.b].has(kJustWoken))) {
      return if_it_has(key, kDormant + dormant.lower_bound(0, counters[kDormantContacts], key));
    }
    // Only the ground has more than a few. Looking at that many without a branch is quicker than stopping early.
    constexpr Index kFew = 4;
    const Index last = counters[kCachedContacts];
    const Index first = first_contact[min(key.a, key.b)];
    if (first >= last) return kNoIndex;
    Index found = kNoIndex;
    SCREE_UNROLL
    for (Index back = 1; back <= kFew; ++back) {
      const Index at = min(first + kFew - back, last - 1);
      found = cache.contacts.readable(at, 1)->key == key ? at : found;
    }
    if (found != kNoIndex) return found;
    Index low = first;
    Index high = first + kFew - 1;
    for (; high < last && cache.contacts.readable(high, 1)->key < key; high = first + 2 * (high - first))
      low = high + 1;
    return low == first ? found : if_it_has(key, cache.lower_bound(low, min(high, last), key));
  }

  // `old` if that is a contact with this key, else kNoIndex.
  [[nodiscard]] SCREE_INLINE Index if_it_has(const ContactKey& key, Index old) const {
    const bool exists = old < kDormant ? old < counters[kCachedContacts] : old - kDormant < counters[kDormantContacts];
    return exists && old_contact(old)->key == key ? old : Index{kNoIndex};
  }

  [[nodiscard]] SCREE_INLINE const CachedContact* old_contact(Index old) const {
    return old < kDormant ? cache.contacts.readable(old, 1) : dormant.contacts.readable(old - kDormant, 1);
  }
  // The records of its range from j on.
  [[nodiscard]] SCREE_INLINE const CachedPoint* old_point(Index old, Index j, Index count = 1) const {
    const Index record = old_contact(old)->points.first() + j;
    return old < kDormant ? cache.points.readable(record, count) : dormant.points.readable(record, count);
  }
  // Against rolling and spinning, on b in the last substep.
  [[nodiscard]] SCREE_INLINE Vec3 old_moment(Index old) const {
    return old_point(old, old_contact(old)->points.count())->arm;
  }

  [[nodiscard]] Count body_count(Counter counter = kBodies) const {
    return count_of(counters, counter, bodies.traits.size());
  }
  [[nodiscard]] Count world_count() const { return count_of(counters, kWorlds, world_params.size()); }
};

template <class Device>
struct LiquidBuffers;
template <class Device>
struct SoftBuffers;

template <class Device>
struct WorldBuffers {
  template <class T>
  using Array = Buffer<T, Device>;

  // Each column has room for layout.bodies rows, of which counters[kBodies] are in use.
  struct BodyColumns : BodyArrays<Array> {
    Array<Index> first_contact;
    Array<Float4> retry_travel;
    Array<Index> held_back;
    Array<Index> notes;
    Array<Vec3> bends;
    Array<Index> ranks;  // these four are a BodyOrder
    Array<Index> by_rank;
    Array<Index> seats;
    Array<Index> runs;
  };

  Layout layout;
  Array<StepParams> params;
  Array<Index> counters;
  Array<WorldParams> world_params;
  Array<Index> world_counts;
  BodyColumns bodies;
  Array<Index> planes;  // by world, then by id
  ShapeArrays<Array> shapes;
  Array<Surface> surfaces;
  Array<PairRule> pair_rules;
  Array<PeriodicCell> cell;
  ForceArrays<Array> forces;
  ContactListBuffers<Device> cache;
  ContactListBuffers<Device> dormant;
  JointArrays<Array> joints;
  PenaltyJointArrays<Array> penalty_joints;
  JointLayout joint_layout;
  PathArrays<Array> paths;
  SenseArrays<Array> senses;
  Array<EmitterGate> emitters;
  Array<SinkGate> sinks;
  Array<SinkNode> sink_tree;
  // Of the emitters, then the sinks.
  Array<Index> flow_counts;
  Array<std::int64_t> flow_masses;                // in each one's unit
  std::shared_ptr<LiquidBuffers<Device>> liquid;  // null without one
  std::shared_ptr<SoftBuffers<Device>> soft;      // the same
  Array<BodyExchange> exchanges;

  [[nodiscard]] WorldView view() const {
    const auto as_span = [](auto& span, const auto& buffer) { span = buffer.span(); };
    WorldView view{params.span(),
                   counters.span(),
                   {},
                   {bodies.ranks.span(), bodies.by_rank.span(), bodies.seats.span(), bodies.runs.span()},
                   {},
                   surfaces.span(),
                   pair_rules.span(),
                   planes.span(),
                   cache.view(),
                   bodies.first_contact.span(),
                   dormant.view(),
                   bodies.retry_travel.span(),
                   bodies.held_back.span(),
                   bodies.notes.span(),
                   bodies.bends.span(),
                   {layout.id_bits},
                   {joints.exclusions_of_body.span(), joints.exclusions.span(), joints.cluster_of_body.span()},
                   {joints.link_of_body.span(), joints.link_masses.span()},
                   world_params.span(),
                   world_counts.span(),
                   cell.span(),
                   exchanges.span()};
    each_body_array(as_span, view.bodies, bodies);
    each_shape_array(as_span, view.shapes, shapes);
    return view;
  }

  [[nodiscard]] Joints joint_view() const {
    Joints view;
    each_joint_array([](auto& span, const auto& buffer) { span = buffer.span(); }, view, joints);
    return view;
  }

  [[nodiscard]] Paths path_view() const {
    Paths view;
    each_path_array([](auto& span, const auto& buffer) { span = buffer.span(); }, view, paths);
    return view;
  }

  [[nodiscard]] Senses sense_view() const {
    Senses view;
    each_sense_array([](auto& span, const auto& buffer) { span = buffer.span(); }, view, senses);
    return view;
  }

  [[nodiscard]] Forces force_view() const {
    Forces view;
    each_force_array([](auto& span, const auto& buffer) { span = buffer.span(); }, view, forces);
    return view;
  }
};

}  // namespace scree::kernels

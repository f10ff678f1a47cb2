#pragma once

#include "kernels/collide/query/tree.h"
#include "kernels/core/state/bodies.h"

// Fills a tree whose order is known: the leaves, and then the bounds of one level after another.
namespace scree::kernels {

SCREE_INLINE Index type_of(const BodyTraits& traits) {
  if (traits.has(kParticle)) return kParticleType;
  if (traits.has(kKinematicBody)) return kKinematicType;
  return traits.has(kYielding) ? kDynamicType : kStaticType;
}

// What a tree is made from.
struct TreeInput {
  Span<const Float4> position;  // of the centre of mass, then the scale
  Span<const Float4> orientation;
  Span<const BodyTraits> traits;
  Span<const Surface> surfaces;
  Span<const Index> planes;  // the bodies that are planes
  Shapes shapes;
  Span<const Index> id{};  // if it is empty, a body's id is its index
  Index worlds = 1;

  // From a WorldView.
  template <class World>
  static TreeInput of(const World& world) {
    const Bodies& bodies = world.bodies;
    return {bodies.position, bodies.orientation, bodies.traits, world.surfaces,
            world.planes,    world.shapes,       bodies.id,     static_cast<Index>(world.world_params.size())};
  }

  [[nodiscard]] SCREE_INLINE Leaf leaf_of(Index body) const {
    const BodyTraits own = traits[body];
    const Index group = own.exists() ? surfaces.readable(own.surface, 1)->group : 0;
    return {position[body], orientation[body], id.size() > 0 ? id[body] : body, own.shape, group,
            own.world,      type_of(own)};
  }
};

// No search may enter these, from however far: below them there may be no node at all.
SCREE_INLINE Aabb no_bounds() { return {Vec3(INFINITY), Vec3(-INFINITY)}; }

// With a margin for rounding, so that it is the shape that decides a grazing ray. Not for a plane.
SCREE_INLINE Aabb bounds_of(const Leaf& leaf, const Shapes& shapes) {
  constexpr float kMargin = 0x1p-20F;
  Shape shape = shapes.table[leaf.shape].scaled(leaf.position.w);
  Vec3 centre = leaf.position.xyz();
  const Vec3 margin = (abs(centre) + shape.bounding_radius) * kMargin;
  const Mat3 rotation = glm::mat3_cast(leaf.orientation.quat());
  if (shape.kind == ShapeKind::kMesh) {
    // A mesh need not lie about its origin.
    const TreeNode root = shapes.nodes[shape.first_element];
    shape.size = (root.high - root.low) * (0.5F * shape.scale);
    centre += rotation * ((root.high + root.low) * (0.5F * shape.scale));
  }
  const Aabb about = bounds_about_centre({&shapes, shape, rotation, centre});
  return {centre + (about.low - margin), centre + (about.high + margin)};
}

// `slot` counts the children of all nodes.
SCREE_INLINE void set_child_bounds(Span<float> nodes, Index slot, const Aabb& bounds) {
  const std::size_t start = std::size_t{slot / kFan} * kNodeFloats + slot % kFan;
  SCREE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    nodes.set(start + std::size_t{kFan} * axis, bounds.low[axis]);
    nodes.set(start + std::size_t{kFan} * (3 + axis), bounds.high[axis]);
  }
}

SCREE_INLINE void reach_out(Span<Index> reaches, Index world, WorldReach first, Index place) {
  if (reaches.size() == 0) return;
  reaches.atomic_max(world * kWorldReaches + first, ~place);
  reaches.atomic_max(world * kWorldReaches + first + 1, place + 1);
}

// For each child of level 0, which comes first among the nodes.
struct FillLeaves {
  TreeInput input;
  Span<const Index> order;
  Span<Leaf> leaves;
  Span<float> nodes;
  Span<Index> reaches;

  SCREE_HD void operator()(Index place) const {
    Aabb bounds = no_bounds();
    if (place < leaves.size()) {
      const Leaf leaf = input.leaf_of(order[place]);
      leaves.set(place, leaf);
      reach_out(reaches, leaf.world, kFirstLeaf, place);
      const bool is_plane = input.shapes.table.readable(leaf.shape, 1)->kind == ShapeKind::kPlane;
      if (leaf.group != 0 && !is_plane) bounds = bounds_of(leaf, input.shapes);
    }
    set_child_bounds(nodes, place, bounds);
  }
};

struct FillPlanes {
  TreeInput input;
  Span<Plane> planes;
  Span<Index> reaches;

  SCREE_HD void operator()(Index i) const {
    const Leaf leaf = input.leaf_of(input.planes[i]);
    const Vec3 normal = leaf.orientation.quat() * input.shapes.table.readable(leaf.shape, 1)->size;
    planes.set(i, {leaf.position.xyz(), leaf.body, normal, leaf.group, leaf.world, leaf.type});
    reach_out(reaches, leaf.world, kFirstPlane, i);
  }
};

// For each child of a level above 0.
struct FillLevel {
  Span<float> nodes;
  Index first_below;
  Index first_node;

  SCREE_HD void operator()(Index place) const {
    Aabb bounds = no_bounds();
    const Index below = first_below + place;
    for (Index child = 0; below < first_node && child < kFan; ++child) {
      const auto part = [&](Index i) { return nodes[std::size_t{below} * kNodeFloats + (i * kFan + child)]; };
      bounds = {min(bounds.low, {part(0), part(1), part(2)}), max(bounds.high, {part(3), part(4), part(5)})};
    }
    set_child_bounds(nodes, first_node * kFan + place, bounds);
  }
};

}  // namespace scree::kernels

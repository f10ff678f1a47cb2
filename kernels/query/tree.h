#pragma once

#include "kernels/device/scan_lane.h"
#include "kernels/query/ray.h"
#include "kernels/shapes/bounds.h"

// A bounding tree over the bodies, in which each node has eight children. It is full from the left, so it needs no
// links: the children of node n are the nodes 8n to 8n + 7 of the level below, or those leaves at level 0.
namespace scree::kernels {

inline constexpr Index kFanBits = 3;
inline constexpr Index kFan = 1U << kFanBits;
inline constexpr Index kMostLevels = 9;  // for 2^27 bodies
// A node holds its children's bounds: the low x of all eight, the low y, the low z, and then the high ones.
inline constexpr Index kNodeFloats = 6 * kFan;
static_assert(kFan == kWidestScan);

// All that a query needs of a body. The tree has its own copy, in its own order.
struct alignas(16) Leaf {
  Float4 position;  // of the centre of mass, then the scale
  Float4 orientation;
  Index body;
  Index shape;
  Index group;  // 0 if the body does not exist
  Index world;
};

struct Tree {
  Span<const float> nodes;
  Span<const Index> first_node;  // by level
  Span<const Leaf> leaves;
  Span<const Leaf> planes;  // they have no bounds, and are not below any node
  Shapes shapes;
  Index levels;
};

// Tests a sweep against the children of nodes, a lane's worth at a time.
class NodeTest {
 public:
  using T = ScanLane;

  SCREE_INLINE explicit NodeTest(const Sweep& sweep)
      : front_(widen<T>(sweep.front)),
        back_(widen<T>(sweep.back)),
        inverse_(widen<T>(sweep.inverse)),
        near_x_(sweep.inverse.x > 0 ? 0 : kHigh),
        near_y_(sweep.inverse.y > 0 ? 0 : kHigh),
        near_z_(sweep.inverse.z > 0 ? 0 : kHigh) {}

  // Calls visit(child, entry) for each child that is entered within reach.
  template <class Visit>
  SCREE_INLINE void each_child(Span<const float> nodes, Index node, float reach, Visit visit) const {
    for (Index first = 0; first < kFan; first += Lanes<T>::kWidth) {
      const std::size_t start = std::size_t{node} * kNodeFloats + first;
      const auto corner = [&](Index x, Index y, Index z) {
        return Wide3<T>{Lanes<T>::load(nodes, start + x), Lanes<T>::load(nodes, start + kFan + y),
                        Lanes<T>::load(nodes, start + (2 * kFan + z))};
      };
      const Wide3<T> near = (corner(near_x_, near_y_, near_z_) - front_) * inverse_;
      const Wide3<T> far = (corner(kHigh - near_x_, kHigh - near_y_, kHigh - near_z_) - back_) * inverse_;
      const T enter = max(largest(near), T(0.0F));
      const T leave = min(min(min(far.x, far.y), far.z) * T(Sweep::kLateExit), T(reach));
      each_lane_where<T>(leave >= enter, [&](Index lane) { visit(first + lane, Lanes<T>::lane(enter, lane)); });
    }
  }

 private:
  static constexpr Index kHigh = 3 * kFan;

  Wide3<T> front_;
  Wide3<T> back_;
  Wide3<T> inverse_;
  Index near_x_;  // 0 or kHigh: the side of the bounds that is met first
  Index near_y_;
  Index near_z_;
};

// Calls visit(leaf, entry) for the planes, and then for each body whose bounds a sweep enters within reach, roughly the
// nearest first. It returns the reach from then on, and a negative one ends the search. With no direction and a reach
// of 0, this finds the bodies whose bounds overlap a box.
template <class Visit>
SCREE_INLINE void search(const Tree& tree, const Sweep& sweep, float reach, Visit visit) {
  // Leaves are at height 0, and the nodes of level l at height l + 1.
  constexpr Index kHeightShift = 28;
  constexpr Index kPlaceMask = (1U << kHeightShift) - 1;
  struct alignas(8) Waiting {
    Index height_and_place;
    float entry;
  };
  Waiting stack[kMostLevels * (kFan - 1) + 1];
  Index count = 0;
  if (tree.levels > 0) stack[count++] = {tree.levels << kHeightShift, 0};
  const NodeTest test(sweep);
  // One loop takes the planes and the leaves, so that `visit` is compiled once.
  for (Index plane = 0; reach >= 0;) {
    const Leaf* leaf = plane < tree.planes.size() ? tree.planes.readable(plane++, 1) : nullptr;
    float entry = 0;
    while (leaf == nullptr) {
      if (count == 0) return;
      const Waiting next = stack[--count];
      if (next.entry > reach) continue;
      const Index height = next.height_and_place >> kHeightShift;
      const Index place = next.height_and_place & kPlaceMask;
      if (height == 0) {
        leaf = tree.leaves.readable(place, 1);
        entry = next.entry;
        break;
      }
      const Index first_child = ((height - 1) << kHeightShift) | (place * kFan);
      const Index base = count;
      test.each_child(tree.nodes, tree.first_node[height - 1] + place, reach, [&](Index child, float child_entry) {
        Index at = count++;
        for (; at > base && stack[at - 1].entry < child_entry; --at) stack[at] = stack[at - 1];
        stack[at] = {first_child + child, child_entry};
      });
    }
    reach = visit(*leaf, entry);
  }
}

}  // namespace scree::kernels

#pragma once

#include "kernels/collide/query/ray.h"
#include "kernels/core/device/scan_lane.h"
#include "kernels/core/shapes/bounds.h"
#include "kernels/core/state/world_params.h"

// A bounding tree over the bodies, in which each node has eight children. It is full from the left, so it needs no
// links: the children of node n are the nodes 8n to 8n + 7 of the level below, or those leaves at level 0.
namespace scree::kernels {

inline constexpr Index kFanBits = 3;
inline constexpr Index kFan = 1U << kFanBits;
inline constexpr Index kMostLevels = 9;  // for 2^27 bodies
// A node holds its children's bounds: the low x of all eight, the low y, the low z, and then the high ones.
inline constexpr Index kNodeFloats = 6 * kFan;
static_assert(kFan == kWidestScan);

// All that a query needs of a body. The tree has its own copy, in its own order. It is one cache line.
struct alignas(16) Leaf {
  Float4 position;  // of the centre of mass, then the scale
  Float4 orientation;
  Index body;
  Index shape;
  Index group;  // 0 if the body does not exist
  Index world;
  Index type = kStaticType;
  Index spare[3] = {0, 0, 0};
};

// A plane has no bounds, and is not below any node.
struct alignas(16) Plane {
  Vec3 point;
  Index body;
  Vec3 normal;
  Index group;
  Index world;
  Index type;
  Index spare[2] = {0, 0};
};

// Where one world's leaves and planes lie. Each first is kept as its complement, so that all four are found by maxima.
enum WorldReach : Index { kFirstLeaf, kEndLeaf, kFirstPlane, kEndPlane, kWorldReaches };

struct Tree {
  Span<const float> nodes;
  Span<const Index> first_node;  // by level
  Span<const Leaf> leaves;
  Span<const Plane> planes;
  Shapes shapes;
  Index levels;
  Span<const Index> reaches{};  // kWorldReaches for each world; empty if there is one

  // Those of other worlds may lie among them.
  [[nodiscard]] SCREE_INLINE Places places(Index world, WorldReach first) const {
    if (reaches.size() == 0) return {};
    return {~reaches[world * kWorldReaches + first], reaches[world * kWorldReaches + first + 1]};
  }
};

// Tests a sweep against the children of nodes, a lane's worth at a time.
class NodeTest {
 public:
  using T = ScanLane;

  SCREE_INLINE explicit NodeTest(const Sweep& sweep)
      : front_(widen<T>(sweep.front)),
        back_(widen<T>(sweep.back)),
        inverse_(widen<T>(sweep.inverse)),
        late_inverse_(widen<T>(sweep.inverse * Sweep::kLateExit)),
        near_x_(kHigh * static_cast<Index>(sweep.inverse.x < 0)),
        near_y_(kHigh * static_cast<Index>(sweep.inverse.y < 0)),
        near_z_(kHigh * static_cast<Index>(sweep.inverse.z < 0)) {}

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
      const Wide3<T> far = (corner(kHigh - near_x_, kHigh - near_y_, kHigh - near_z_) - back_) * late_inverse_;
      const T enter = max(max(near.x, near.y), max(near.z, T(0.0F)));
      const T leave = min(min(far.x, far.y), min(far.z, T(reach)));
      each_lane_where<T>(leave >= enter, [&](Index lane) { visit(first + lane, Lanes<T>::lane(enter, lane)); });
    }
  }

 private:
  static constexpr Index kHigh = 3 * kFan;

  Wide3<T> front_;
  Wide3<T> back_;
  Wide3<T> inverse_;
  Wide3<T> late_inverse_;
  Index near_x_;  // 0 or kHigh: the side of the bounds that is met first
  Index near_y_;
  Index near_z_;
};

// A node or a leaf to be visited, as one number that sorts by the distance at which it is entered. Leaves are at height
// 0, and the nodes of level l at height l + 1.
struct Errand {
  static constexpr Index kPlaceBits = 28;

  std::uint64_t bits;

  static SCREE_INLINE Errand none() { return {~std::uint64_t{0}}; }
  static SCREE_INLINE Errand to(Index height, Index place, float entry) {
    return {(std::uint64_t{bit_cast<Index>(entry)} << 32U) | (height << kPlaceBits) | place};
  }

  [[nodiscard]] SCREE_INLINE bool exists() const { return bits != none().bits; }
  [[nodiscard]] SCREE_INLINE float entry() const { return bit_cast<float>(static_cast<Index>(bits >> 32U)); }
  [[nodiscard]] SCREE_INLINE Index height() const { return static_cast<Index>(bits) >> kPlaceBits; }
  [[nodiscard]] SCREE_INLINE Index place() const { return static_cast<Index>(bits) & ((1U << kPlaceBits) - 1); }

  // Becomes the nearer of the two, and returns the other.
  SCREE_INLINE Errand keep_nearer(Errand other) {
    const std::uint64_t either = bits ^ other.bits;
    bits = other.bits < bits ? other.bits : bits;
    return {either ^ bits};
  }
};

// The lowest nodes and the leaves of a large tree are seldom in a CPU's cache.
SCREE_INLINE void fetch_ahead(const Tree& tree, Index height, Index place) {
  constexpr Index kLine = 16;  // floats
  constexpr Index kLeafFloats = sizeof(Leaf) / sizeof(float);
  if (height == 1) {
    for (Index i = 0; i < kNodeFloats; i += kLine)
      Lanes<ScanLane>::prefetch(tree.nodes, std::size_t{place} * kNodeFloats + i);
  } else if (height == 0) {
    const Span<const float> leaf(&tree.leaves.data()[place].position.x, kLeafFloats);
    Lanes<ScanLane>::prefetch(leaf, 0);
  }
}

// Stacks the lowest nodes of which at most kFan hold all of a world's leaves. Returns how many.
SCREE_INLINE Index stack_roots(const Tree& tree, Index world, Errand* stack) {
  const Places leaves = tree.places(world, kFirstLeaf);
  if (tree.levels == 0 || leaves.first >= leaves.end) return 0;
  Index height = 1;
  Index first = leaves.first >> kFanBits;
  Index last = (leaves.end_within(tree.leaves.size()) - 1) >> kFanBits;
  for (; last - first >= (tree.reaches.size() > 0 ? kFan : 1); ++height) {
    first >>= kFanBits;
    last >>= kFanBits;
  }
  for (Index node = first; node <= last; ++node) stack[node - first] = Errand::to(height, node, 0);
  return last - first + 1;
}

// Calls visit(leaf, entry) for each body whose bounds a sweep enters within reach, roughly the
// nearest first. It returns the reach from then on, and a negative one ends the search. With no direction and a reach
// of 0, this finds the bodies whose bounds overlap a box. It leaves out most that are not of this world.
template <class Visit>
SCREE_INLINE void search(const Tree& tree, Index world, const Sweep& sweep, float reach, Visit visit) {
  Errand stack[kMostLevels * (kFan - 1)];
  Index count = stack_roots(tree, world, stack);
  if (count == 0 || !sweep.is_sound || !(reach >= 0)) return;
  const NodeTest test(sweep);
  Errand next = stack[--count];
  while (true) {
    const Errand own = next;
    next = Errand::none();
    if (own.height() == 0) {
      reach = visit(*tree.leaves.readable(own.place(), 1), own.entry());
      if (reach < 0) return;
    } else {
      const Index level = own.height() - 1;
      const Index base = count;
      test.each_child(tree.nodes, tree.first_node[level] + own.place(), reach, [&](Index child, float entry) {
        fetch_ahead(tree, level, own.place() * kFan + child);
        const Errand later = next.keep_nearer(Errand::to(level, own.place() * kFan + child, entry));
        if (!later.exists()) return;
        Index at = count++;
        for (; at > base && stack[at - 1].bits < later.bits; --at) stack[at] = stack[at - 1];
        stack[at] = later;
      });
    }
    if (next.exists()) continue;
    do {
      if (count == 0) return;
      next = stack[--count];
    } while (next.entry() > reach);
  }
}

}  // namespace scree::kernels

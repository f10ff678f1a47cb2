#include "host/sim/staging/sink_tree.h"

#include <algorithm>

#include "host/geometry/box_tree.h"

namespace scree {
namespace {

model::Bounds bounds_of_region(const kernels::Region& region) {
  const glm::dmat3 axes(glm::mat3_cast(region.orientation.quat()));
  const glm::dvec3 centre(region.position.xyz());
  const glm::dvec3 size(region.size);
  if (region.kind != kernels::ShapeKind::kPlane) {
    glm::dvec3 half = glm::dmat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * size;
    half += kernels::kSinkRounding * (length(half) + 0.1 * length(centre));
    return {centre - half, centre + half};
  }
  // A plane bounds its solid side only if it lies exactly across an axis.
  model::Bounds bounds = model::Bounds::around({}, kernels::kHuge);
  for (int axis = 0; axis < 3 && axes == glm::dmat3(1); ++axis) {
    if (size[(axis + 1) % 3] != 0 || size[(axis + 2) % 3] != 0) continue;
    (size[axis] > 0 ? bounds.high : bounds.low)[axis] =
        centre[axis] + size[axis] * kernels::kSinkRounding * length(centre);
  }
  return bounds;
}

}  // namespace

std::vector<kernels::SinkNode> make_sink_tree(const std::vector<kernels::SinkGate>& sinks,
                                              const std::vector<kernels::WorldParams>& worlds) {
  std::vector<kernels::SinkNode> nodes(2 * sinks.size());
  for (const kernels::WorldParams& world : worlds) {
    std::vector<model::Bounds> boxes;
    for (kernels::Index i = world.sinks.first; i < world.sinks.end_within(sinks.size()); ++i)
      boxes.push_back(bounds_of_region(sinks[i].region));
    const model::BoxTree tree(boxes);
    const kernels::Index root = 2 * world.sinks.first;
    for (std::size_t i = tree.nodes().size(); i-- > 0;) {
      const model::BoxTree::Node& own = tree.nodes()[i];
      const kernels::Index sink = world.sinks.first + tree.box_of(own);
      kernels::SinkNode& node = nodes[root + i];
      node = {own.box.low, root + own.end, own.box.high, sink, sinks[sink].first_step};
      for (std::size_t child = root + i + 1; child < node.end; child = nodes[child].end) {
        node.sink = std::min(nodes[child].sink, node.sink);
        node.first_step = std::min(nodes[child].first_step, node.first_step);
      }
    }
  }
  return nodes;
}

}  // namespace scree

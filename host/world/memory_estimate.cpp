#include "host/world/memory_estimate.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/model/model.h"
#include "host/world/machine.h"
#include "scree/error.h"
#include "scree/world.h"

namespace scree {
namespace {

// Bytes for each body in a settled pile 25 layers deep, with the buffers' slack.
constexpr double kBytesASphere = 2200;
constexpr double kBytesASolid = 4000;
// The model, its image, and their copy on the device, which all exist for a moment.
constexpr double kBytesToLoad = sizeof(ModelBody) + 2 * 120;

double body_count(const Fill& fill) { return static_cast<double>(fill.count[0]) * fill.count[1] * fill.count[2]; }

double pile_bytes(const Scene& scene, std::uint32_t shape) {
  return shape < scene.shapes.size() && scene.shapes[shape].type == ShapeType::kSphere ? kBytesASphere : kBytesASolid;
}

}  // namespace

std::size_t estimate_memory(const Scene& scene) {
  double bytes = 0;
  for (const Body& body : scene.bodies) bytes += pile_bytes(scene, body.shape);
  for (const Fill& fill : scene.fills) {
    for (const std::uint32_t shape : fill.shapes) {
      bytes += body_count(fill) / static_cast<double>(fill.shapes.size()) * pile_bytes(scene, shape);
    }
  }
  return static_cast<std::size_t>(std::min(bytes, 1e18));
}

void require_memory_to_load(const Scene& scene) {
  auto bodies = static_cast<double>(scene.bodies.size());
  for (const Fill& fill : scene.fills) bodies += body_count(fill);
  if (bodies > kMaxBodies) return;  // validation refuses that, as bad input
  const auto available = static_cast<double>(available_memory());
  if (bodies * kBytesToLoad > available) {
    throw RunError(
        fmt::format("out of memory: loading {:.0f} bodies takes {:.0f} MB, and {:.0f} MB are free; use fewer "
                    "bodies or a machine with more memory",
                    bodies, bodies * kBytesToLoad / 1e6, available / 1e6));
  }
}

}  // namespace scree

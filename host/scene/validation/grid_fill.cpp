#include "host/scene/validation/grid_fill.h"

namespace scree::model {
namespace {

glm::ivec3 grid_size(const Fill& fill) { return {fill.count[0], fill.count[1], fill.count[2]}; }

glm::ivec3 point_of(const Fill& fill, std::uint32_t index) {
  const std::uint32_t row = index / fill.count[0];
  return {index % fill.count[0], row % fill.count[1], row / fill.count[1]};
}

std::uint32_t index_of(const Fill& fill, const glm::uvec3& point) {
  return point.x + fill.count[0] * (point.y + fill.count[1] * point.z);
}

// From a grid point to one of a higher id.
struct Thread {
  glm::ivec3 step;
  double stiffness;
};

std::vector<Thread> threads_of(const Fill& fill) {
  if (fill.type != FillType::kGrid || !fill.weave) return {};
  std::vector<Thread> threads;
  for (const glm::ivec3 axis : {glm::ivec3(1, 0, 0), {0, 1, 0}, {0, 0, 1}}) {
    threads.push_back({axis, fill.weave->stiffness});
    threads.push_back({2 * axis, fill.weave->bend});
  }
  for (const glm::ivec3 diagonal : {glm::ivec3(1, 1, 0), {-1, 1, 0}, {1, 0, 1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, 1}}) {
    threads.push_back({diagonal, fill.weave->shear});
  }
  std::erase_if(threads, [](const Thread& thread) { return thread.stiffness == 0; });
  return threads;
}

}  // namespace

void add_grid(const Fill& fill, const BodyMix& mix, Model& model) {
  const std::size_t first_id = model.bodies.size();
  for (std::uint32_t i = 0; i < fill.size(); ++i) {
    const glm::dvec3 offset = RandomStream(fill.seed, i, kPositionChannel).in_cube() * to_glm(fill.jitter);
    model.bodies.push_back(
        mix.at(i, to_glm(fill.body.position) + glm::dvec3(point_of(fill, i)) * to_glm(fill.spacing) + offset));
  }
  for (const auto& [x, y, z] : fill.pinned) {
    ModelBody& body = model.bodies[first_id + index_of(fill, {x, y, z})];
    body.lock_position = {true, true, true};
    body.velocity = {};
  }
}

std::uint64_t weave_size(const Fill& fill) {
  std::uint64_t total = 0;
  for (const Thread& thread : threads_of(fill)) {
    const glm::u64vec3 starts(glm::max(grid_size(fill) - glm::abs(thread.step), 0));
    total += starts.x * starts.y * starts.z;
  }
  return total;
}

void add_weave(const Fill& fill, std::uint32_t first_id, Model& model) {
  const std::vector<Thread> threads = threads_of(fill);
  if (threads.empty()) return;
  for (std::uint32_t i = 0; i < fill.size(); ++i) {
    for (const Thread& thread : threads) {
      const glm::ivec3 end = point_of(fill, i) + thread.step;
      if (glm::clamp(end, glm::ivec3(0), grid_size(fill) - 1) != end) continue;
      const std::uint32_t a = first_id + i;
      const std::uint32_t b = first_id + index_of(fill, end);
      model.springs.push_back({.a = a,
                               .b = b,
                               .stiffness = thread.stiffness,
                               .damping = fill.weave.value().damping,
                               .rest_length = glm::distance(model.bodies[a].centre, model.bodies[b].centre)});
    }
  }
}

std::vector<Joint> grid_joints(const Fill& fill, std::uint32_t first_id) {
  std::vector<Joint> joints;
  if (fill.type != FillType::kGrid || !fill.joints) return joints;
  const GridJoints& each = *fill.joints;
  for (std::uint32_t i = 0; i < fill.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      glm::ivec3 before = point_of(fill, i);
      if (!each.along[static_cast<std::size_t>(axis)] || before[axis]-- == 0) continue;
      joints.push_back({.type = each.type,
                        .a = first_id + i,
                        .b = first_id + index_of(fill, before),
                        .axis = each.axis,
                        .settings = each.settings});
    }
  }
  return joints;
}

}  // namespace scree::model

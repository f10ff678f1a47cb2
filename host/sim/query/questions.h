#pragma once

#include <span>

#include "host/sim/query/caster.h"
#include "scree/queries.h"

// Checks the public queries, and turns them into the kernels' records.
namespace scree::query {

[[nodiscard]] bool is_sound(const Ray& ray);
// Throws InputError for the first that is not.
void check(std::span<const Ray> rays);
// Of a sound ray.
[[nodiscard]] kernels::Ray narrowed(const Ray& ray);
[[nodiscard]] glm::dvec3 unit_direction(const Vec3& direction);

struct ShapeBatch {
  StagedShapes shapes;  // each once
  std::vector<kernels::ShapeRay> queries;
};

// These throw InputError.
[[nodiscard]] ShapeBatch narrowed(std::span<const Sweep> sweeps);
[[nodiscard]] ShapeBatch narrowed(std::span<const Overlap> overlaps);

}  // namespace scree::query

#include "tests/kernels/pair_bench.h"

#include "kernels/collide/collide.h"

namespace scree::test {
namespace {

using kernels::PairClass;

}  // namespace

PairBench::PairBench(const Shape& first, const Shape& second)
    : models_{cook_shape(first), cook_shape(second)}, staged_(stage_shapes(models_)) {
  a.shape = &models_.front();
  b.shape = &models_.back();
}

void PairBench::pose(const glm::dquat& turn_a, const glm::dvec3& offset, const glm::dquat& turn_b) {
  a.orientation = turn_a;
  b.centre = offset;
  b.orientation = turn_b;
}

void PairBench::bring_to(double distance) {
  const reference::Proximity now = exact();
  b.centre += now.normal * (distance - now.distance);
}

kernels::Shapes PairBench::shapes() const {
  kernels::Shapes tables;
  kernels::each_shape_array(
      [](auto& span, const auto& values) {
        span = {values.data(), values.size()};
      },
      tables, staged_);
  return tables;
}

kernels::Collider PairBench::collider(const kernels::Shapes& shapes, const PosedShape& posed) const {
  return place(shapes, staged_.table[&posed == &a ? 0 : 1], glm::quat(posed.orientation), posed.centre);
}

kernels::Separation PairBench::separation(const glm::dvec3& hint) const {
  const kernels::Shapes tables = shapes();
  const kernels::Collider first = collider(tables, a);
  const kernels::Collider second = collider(tables, b);
  if (first.shape.kind == kernels::ShapeKind::kSphere && second.shape.kind == kernels::ShapeKind::kSphere)
    return kernels::separate_spheres(first.shape.rounding, second.shape.rounding, second.position);
  switch (class_of(first.shape.kind, second.shape.kind)) {
    case PairClass::kRound:
      return separate_round(first, second);
    case PairClass::kPlane:
      return separate_from_plane(first, second);
    case PairClass::kSphereAndSolid:
      return separate_sphere_and_solid(first, second);
    case PairClass::kBoxes:
      return separate_boxes(first, second, kernels::kHuge);
    default:
      break;
  }
  kernels::Separation shallow{};
  kernels::Polytope::Storage polytope{};
  return separate_shallow(first, second, hint, kernels::kHuge, shallow)
             ? shallow
             : separate_deep(first, second, polytope).separation;
}

kernels::Manifold PairBench::manifold(float reach) const {
  const kernels::Shapes tables = shapes();
  const bool boxes = a.is(ShapeType::kBox) && b.is(ShapeType::kBox);
  const kernels::Collider first = collider(tables, a);
  const kernels::Collider second = collider(tables, b);
  return boxes ? kernels::manifold_of_boxes(first, second, separation(), reach, 0)
               : kernels::make_manifold<32>(first, second, separation(), reach);
}

}  // namespace scree::test

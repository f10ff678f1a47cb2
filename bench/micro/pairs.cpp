// The narrow phase's routines, each for one pair that overlaps by a millimetre, as pairs in a pile do.
#include <benchmark/benchmark.h>

#include <random>

#include "host/apps/cli/bench_scenes.h"
#include "host/sim/staging/staged_shapes.h"
#include "kernels/collide/box_box.h"
#include "kernels/collide/box_clip.h"
#include "kernels/collide/closed_forms.h"
#include "kernels/collide/convex.h"
#include "kernels/collide/manifold.h"

namespace scree::kernels {
namespace {

constexpr std::size_t kPoses = 4096;  // too many for a branch predictor to learn
constexpr float kOverlap = 0.001F;
constexpr float kReach = 0.02F;

struct PosedPair {
  Collider a;
  Collider b;
  Separation separation;
};

ModelShape workload_shape(ShapeType type) {
  for (const Scene& scene : cli::built_in_scenes({})) {
    for (const scree::Shape& shape : scene.shapes) {
      if (shape.type == type) return cook_shape(shape);
    }
  }
  return cook_shape(scree::Shape::capsule(0.3, 0.4));  // which no workload has
}

// Two shapes, turned at random and brought into contact.
class Poses {
 public:
  Poses(ShapeType first, ShapeType second) : image_(stage_shapes({workload_shape(first), workload_shape(second)})) {
    each_shape_array([](auto& span, const auto& values) { span = {values.data(), values.size()}; }, shapes_, image_);
    std::mt19937 random(kPoses);
    std::normal_distribution<float> normal;
    const auto turn = [&] {
      return glm::normalize(Quat{normal(random), normal(random), normal(random), normal(random)});
    };
    while (pairs_.size() < kPoses) {
      const Collider a = place(shapes_, image_.table[0], turn(), Vec3(0));
      Collider b = place(shapes_, image_.table[1], turn(), Vec3(2, 0, 0));
      Separation separation{};
      separate_shallow(a, b, Vec3(0), kHuge, separation);
      b.position -= separation.normal * (separation.distance + kOverlap);
      if (separate_shallow(a, b, separation.normal, kHuge, separation)) pairs_.push_back({a, b, separation});
    }
  }
  Poses(const Poses&) = delete;
  Poses& operator=(const Poses&) = delete;

  [[nodiscard]] const PosedPair& operator[](std::size_t i) const { return pairs_[i % kPoses]; }

 private:
  StagedShapes image_;
  Shapes shapes_;
  std::vector<PosedPair> pairs_;
};

template <class Routine>
void pair(benchmark::State& state, ShapeType first, ShapeType second, const Routine& routine) {
  const Poses poses(first, second);
  std::size_t next = 0;
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(routine(poses[next++]));
}

constexpr auto kSpheres = [](const PosedPair& p) {
  return separate_spheres(p.a.shape.rounding, p.b.shape.rounding, p.b.position);
};
constexpr auto kRound = [](const PosedPair& p) { return separate_round(p.a, p.b); };
constexpr auto kSphereAndSolid = [](const PosedPair& p) { return separate_sphere_and_solid(p.a, p.b); };
constexpr auto kAxes = [](const PosedPair& p) { return separate_boxes(p.a, p.b, kReach); };
constexpr auto kWarmGjk = [](const PosedPair& p) {
  Separation found{};
  separate_shallow(p.a, p.b, p.separation.normal, kReach, found);
  return found;
};
constexpr auto kEpa = [](const PosedPair& p) {
  Polytope::Storage polytope;
  return separate_deep(p.a, p.b, polytope);
};
constexpr auto kBoxManifold = [](const PosedPair& p) { return manifold_of_boxes(p.a, p.b, p.separation, kReach, 0); };
constexpr auto kHullManifold = [](const PosedPair& p) { return make_manifold<32>(p.a, p.b, p.separation, kReach); };

BENCHMARK_CAPTURE(pair, spheres, ShapeType::kSphere, ShapeType::kSphere, kSpheres);
BENCHMARK_CAPTURE(pair, capsules, ShapeType::kCapsule, ShapeType::kCapsule, kRound);
BENCHMARK_CAPTURE(pair, sphere_and_box, ShapeType::kSphere, ShapeType::kBox, kSphereAndSolid);
BENCHMARK_CAPTURE(pair, boxes_axes, ShapeType::kBox, ShapeType::kBox, kAxes);
BENCHMARK_CAPTURE(pair, boxes_manifold, ShapeType::kBox, ShapeType::kBox, kBoxManifold);
BENCHMARK_CAPTURE(pair, hulls_warm_gjk, ShapeType::kHull, ShapeType::kHull, kWarmGjk);
BENCHMARK_CAPTURE(pair, hulls_epa, ShapeType::kHull, ShapeType::kHull, kEpa);
BENCHMARK_CAPTURE(pair, hulls_manifold, ShapeType::kHull, ShapeType::kHull, kHullManifold);

}  // namespace
}  // namespace scree::kernels

#include "host/sim/starting.h"

#include <fmt/core.h>
#include <malloc.h>

#include <bit>
#include <unordered_map>

#include "host/base/disjoint_sets.h"
#include "host/base/in_blocks.h"
#include "host/base/machine.h"
#include "host/sim/engine/back_ends.h"

namespace scree {
namespace {

constexpr std::uint32_t kMaxInitialCapacity = 1U << 30U;

// The joints of the largest mechanism. Only a small part of the work on a fixed one is serial.
double largest_mechanism(const Model& model) {
  DisjointSets sets(model.joints.joints.empty() ? 0 : model.bodies.size());
  for (const ModelJoint& joint : model.joints.joints) {
    if (joint.a.dynamic && joint.b.dynamic && joint.given.b) sets.join(joint.given.a, *joint.given.b);
  }
  std::unordered_map<std::uint32_t, double> joints;
  double largest = 0;
  for (const ModelJoint& joint : model.joints.joints) {
    const std::uint32_t link = joint.a.dynamic ? joint.given.a : joint.given.b.value_or(0);
    largest = std::max(joints[sets.root_of(link)] += joint.given.type == JointType::kFixed ? 0.02 : 1, largest);
  }
  return largest;
}

// Most bounces are many short rounds in a row, and each pair of solids is a long job for one thread.
bool has_serial_contacts(const Model& model) {
  const auto bounces = [](const auto& material) { return material.restitution > 0; };
  return std::ranges::any_of(model.materials, bounces) || std::ranges::any_of(model.material_pairs, bounces) ||
         std::ranges::any_of(model.shapes, &ModelShape::is_solid_mesh);
}

// The sizes come from an H100 beside 14 cores: see docs/performance.md. A scene in which nothing can move is there
// to be queried or added to, so its size says nothing. A mechanism has one of the card's threads, which is taken to do
// a hundredth of what a core does.
bool is_too_small_for_a_card(const Model& model) {
  const bool has_impulses = model.settings.contact_model == ContactModel::kImpulse;
  const double least = !has_impulses ? 250 : (has_serial_contacts(model) ? 10'000 : 1000);
  auto work =
      static_cast<double>(model.joints.joints.size() + std::ranges::count_if(model.bodies, &ModelBody::has_mass));
  for (const ModelEmitter& emitter : model.emitters) work += emitter.count;
  for (const ModelLiquid& liquid : model.liquids.sources) work += 0.25 * liquid.count;
  for (const ModelDeformable& own : model.deformables) work += 0.25 * static_cast<double>(own.nodes.size());
  return work > 0 && work < std::max(least, 100 * largest_mechanism(model));
}

}  // namespace

void validate(const WorldOptions& options) {
  if (options.threads > kMaxThreads) {
    throw InputError(fmt::format("{} threads are too many; the most is {}", options.threads, kMaxThreads));
  }
  const std::uint32_t width = options.simd_width;
  if (const std::uint32_t widest = widest_simd_width(); width == 2 || width > widest || std::popcount(width) > 1) {
    throw InputError(fmt::format("there is no SIMD width {} here; use 0, 1, 4{}", width,
                                 widest == 16 ? ", 8 or 16" : (widest == 8 ? " or 8" : "")));
  }
  if (options.initial_capacity > kMaxInitialCapacity) {
    throw InputError(fmt::format("an initial capacity of {} is too large; the most is {}", options.initial_capacity,
                                 kMaxInitialCapacity));
  }
}

WorldInfo choose_back_end(const WorldOptions& options, const Model* model) {
  if (options.backend == Backend::kReference) return {.backend = Backend::kReference, .device = processor_name()};
  std::string fallback_reason;
  if (options.backend == Backend::kAuto && model != nullptr && is_too_small_for_a_card(*model) &&
      describe_cpu().usable) {
    fallback_reason = "the scene is too small, or too much of it is one mechanism, to gain from a GPU";
  } else if (options.backend != Backend::kCpu) {
    const DeviceInfo cuda = describe_cuda();
    if (cuda.usable) return {.backend = Backend::kCuda, .device = cuda.name};
    if (options.backend == Backend::kCuda) throw RunError("the cuda back end cannot run: " + cuda.detail);
    fallback_reason = cuda.detail;
  }
  const DeviceInfo cpu = describe_cpu();
  if (!cpu.usable) throw RunError("the cpu back end cannot run: " + cpu.detail);
  return {.backend = Backend::kCpu,
          .device = cpu.name,
          .fallback_reason = fallback_reason,
          .threads = options.threads > 0 ? options.threads : usable_cores(),
          .simd_width = options.simd_width > 0 ? options.simd_width : widest_simd_width()};
}

WorldInfo info_for(const Model& model, WorldInfo back_end) {
  WorldInfo info = std::move(back_end);
  info.substeps = model.settings.substeps;
  info.bodies = model.bodies.size();
  info.liquid_particles = model.liquids.first_particles();
  for (const ModelDeformable& own : model.deformables) info.nodes += own.rows.size();
  for (const ModelBody& body : model.bodies) {
    info.particles += body.type == BodyType::kParticle ? 1 : 0;
    info.dynamic_bodies += body.type == BodyType::kDynamic ? 1 : 0;
    info.static_bodies += body.type == BodyType::kStatic ? 1 : 0;
    info.kinematic_bodies += body.type == BodyType::kKinematic ? 1 : 0;
  }
  return info;
}

std::unique_ptr<Engine> make_engine(const Model& model, const WorldOptions& options, const WorldInfo& info) {
  if (info.backend == Backend::kReference) return make_reference_engine(model);
  if (info.backend == Backend::kCuda) return make_cuda_engine(model, options);
  WorldOptions chosen = options;
  chosen.threads = info.threads;
  chosen.simd_width = info.simd_width;
  return make_cpu_engine(model, chosen);
}

Model build_on_threads(const Scene& scene, Placing placing, const WorldOptions& options) {
  model::block_threads = options.threads > 0 ? options.threads : usable_cores();
  return build_model(scene, placing);
}

void give_back_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace scree

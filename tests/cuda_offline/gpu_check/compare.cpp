#include "tests/cuda_offline/gpu_check/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "scree/error.h"

namespace scree::side_by_side {
namespace {

bool same_bits(const ContactPoint& a, const ContactPoint& b) {
  using Bits = std::array<std::uint64_t, sizeof(ContactPoint) / sizeof(std::uint64_t)>;
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

std::string locate(const Scene& scene, const WorldOptions& options, std::uint64_t steps, const std::string& otherwise) {
  std::string vague = fmt::format("by step {}: {}", steps, otherwise);
  try {
    return first_differing_stage(scene, options, steps).value_or(vague);
  } catch (const RunError&) {
    return vague;  // a device that has faulted takes no more work
  }
}

// The error that stopped the world, if one did.
std::string advance(World& world, std::uint64_t steps) {
  try {
    world.step(steps);
    return "";
  } catch (const RunError& error) {
    return error.what();
  }
}

}  // namespace

Comparison compare(const Scene& scene, const WorldOptions& options) {
  World cpu(scene, {.backend = Backend::kCpu});
  World cuda(
      scene,
      {.backend = Backend::kCuda, .initial_capacity = options.initial_capacity, .cuda_graphs = options.cuda_graphs});
  for (std::uint64_t run = 0;; ++run) {
    const std::uint64_t last = std::min(cpu.steps_done() + run, scene.settings.steps);
    const std::string cpu_error = advance(cpu, last - cpu.steps_done());
    const std::string cuda_error = advance(cuda, last - cuda.steps_done());
    if (cpu_error != cuda_error) {
      return {.difference =
                  locate(scene, options, last, fmt::format(R"(cpu says "{}" and cuda "{}")", cpu_error, cuda_error))};
    }
    const std::uint64_t hash = state_hash(cuda.state());
    if (hash != state_hash(cpu.state()) || !std::ranges::equal(cpu.contacts(), cuda.contacts(), same_bits)) {
      return {.difference = locate(scene, options, last,
                                   "no stage differs when stepped singly without a graph: suspect the graph, a race, "
                                   "or memory that was never written")};
    }
    if (last == scene.settings.steps || !cpu_error.empty()) return {cpu.steps_done(), hash};
  }
}

}  // namespace scree::side_by_side

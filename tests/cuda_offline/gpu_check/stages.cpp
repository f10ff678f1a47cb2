#include <fmt/format.h>

#include "host/base/machine.h"
#include "host/sim/engine/back_ends.h"
#include "kernels/core/device/cpu/cpu_device.h"
#include "kernels/core/device/cuda/cuda_device.h"
#include "tests/cuda_offline/gpu_check/compare.h"
#include "tests/cuda_offline/gpu_check/stage_results.h"

namespace scree::side_by_side {
namespace {

std::string word_text(const std::vector<std::uint32_t>& words, std::size_t word) {
  if (word >= words.size()) return "nothing";
  return fmt::format("{:#010x} ({:.9g})", words[word], kernels::bit_cast<float>(words[word]));
}

std::optional<std::string> difference(const Result& cpu, const Result& cuda) {
  if (cpu.elements.size() != cuda.elements.size()) {
    return fmt::format("count of '{}' is {} on cpu and {} on cuda", cpu.name, cpu.elements.size(),
                       cuda.elements.size());
  }
  const auto [a, b] = std::ranges::mismatch(cpu.elements, cuda.elements);
  if (a == cpu.elements.end()) return {};
  const auto word = static_cast<std::size_t>(std::ranges::mismatch(*a, *b).in1 - a->begin());
  return fmt::format("{} {}, word {}, is {} on cpu and {} on cuda", cpu.name, a - cpu.elements.begin(), word,
                     word_text(*a, word), word_text(*b, word));
}

}  // namespace

std::optional<std::string> first_differing_stage(const Scene& scene, const WorldOptions& options, std::uint64_t steps) {
  const Model model = build_model(scene);
  const auto cpu =
      make_cpu_engine(model, {.threads = usable_cores(), .simd_width = kBuiltSimdWidth, .shuffle = options.shuffle});
  const auto cuda = make_cuda_engine(
      model, {.initial_capacity = options.initial_capacity, .cuda_graphs = false, .shuffle = options.shuffle});
  // Not const: the engines write into them.
  StageResults<kernels::CpuDevice> on_cpu(*cpu);
  StageResults<kernels::CudaDevice> on_cuda(*cuda);
  for (std::uint64_t step = 1; step <= steps; ++step) {
    cpu->step(1);
    cuda->step(1);
    const std::vector<Result>& expected = on_cpu.results();
    const std::vector<Result>& found = on_cuda.results();
    for (std::size_t i = 0; i < std::max(expected.size(), found.size()); ++i) {
      const bool both = i < expected.size() && i < found.size() && expected[i].name == found[i].name;
      const Result& result = i < expected.size() ? expected[i] : found[i];
      const auto how = both ? difference(expected[i], found[i]) : "only one back end made '" + result.name + "'";
      if (!how) continue;
      return fmt::format("at step {}, stage \"{}\": {}", step,
                         kernels::kStageNames.at(static_cast<std::size_t>(result.stage)), *how);
    }
  }
  return {};
}

}  // namespace scree::side_by_side

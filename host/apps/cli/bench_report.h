#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scree/world.h"

namespace scree::cli {

// One back end over one span of a scene's steps.
struct Timing {
  WorldInfo info{};
  std::uint64_t from_step = 0;  // the steps that lie before the span
  std::uint64_t steps = 0;
  double seconds = 0;
  std::vector<StageTime> stages{};
  std::size_t peak_bytes = 0;
  std::uint64_t peak_bodies = 0;
  std::string state_hash{};

  [[nodiscard]] double bytes_a_body() const;
};

struct BenchRow {
  Backend backend = Backend::kCpu;
  std::optional<Timing> timing{};
  std::string reason{};  // why there is no timing
  bool failed = false;   // while it ran; otherwise it could not be tried
};

struct SceneReport {
  std::string scene{};
  std::uint64_t bodies = 0;  // at the start
  std::uint64_t steps = 0;
  std::vector<BenchRow> rows{};

  // Over the reference, if that was timed over the same steps.
  [[nodiscard]] std::optional<double> speedup(const Timing& timing) const;
};

// For people, and for programs.
std::string bench_text(const std::vector<SceneReport>& reports);
std::string bench_json(const std::vector<SceneReport>& reports);

}  // namespace scree::cli

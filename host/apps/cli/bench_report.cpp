#include "host/apps/cli/bench_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/apps/common/text.h"

namespace scree::cli {
namespace {

std::string columns(std::string_view steps, std::string_view threads, std::string_view time, std::string_view speedup,
                    std::string_view bytes, std::string_view hash) {
  return fmt::format("{:<16}{:>7}{:>12}{:>10}{:>14}  {}", steps, threads, time, speedup, bytes, hash);
}

std::string time_a_step(double seconds, const Timing& timing) {
  return duration_text(seconds / static_cast<double>(timing.steps));
}

std::string describe_timing(const SceneReport& report, const Timing& timing) {
  const std::optional<double> speedup = report.speedup(timing);
  return columns(fmt::format("{} to {}", count_text(timing.from_step + 1), count_text(timing.from_step + timing.steps)),
                 timing.info.backend == Backend::kCuda ? "-" : count_text(timing.info.threads),
                 time_a_step(timing.seconds, timing), speedup ? figure_text(*speedup) : "-",
                 count_text(static_cast<std::uint64_t>(timing.bytes_a_body())), timing.state_hash);
}

std::string describe_stages(const Timing& timing) {
  std::string text = row("stages", fmt::format("{} ({})", backend_name(timing.info.backend), timing.info.device));
  for (const StageTime& stage : timing.stages) {
    text += row("", fmt::format("{:<16}{:>19}{:>9.0f}%", stage.name, time_a_step(stage.seconds, timing),
                                timing.seconds > 0 ? 100 * stage.seconds / timing.seconds : 0));
  }
  return text;
}

std::string describe_scene(const SceneReport& report) {
  std::string table = row("scene", fmt::format("{}, {}", report.scene, count_text(report.bodies, "body", "bodies"))) +
                      row("back end", columns("steps", "threads", "a step", "speed-up", "bytes a body", "state hash"));
  std::string note;
  std::string stages;
  std::vector<Backend> with_stages;
  for (const BenchRow& entry : report.rows) {
    if (!entry.timing) {
      table += row(backend_name(entry.backend), (entry.failed ? "failed: " : "not measured: ") + entry.reason);
      continue;
    }
    table += row(backend_name(entry.backend), describe_timing(report, *entry.timing));
    if (entry.timing->from_step > 0) {
      note = row("note", fmt::format("the speed-up is over {}, begun by each back end from the state at step {}",
                                     count_text(entry.timing->steps, "step", "steps"), count_text(report.steps)));
    }
    // A back end's first row is its longest run.
    if (std::ranges::count(with_stages, entry.backend) == 0) stages += describe_stages(*entry.timing);
    with_stages.push_back(entry.backend);
  }
  return table + note + stages;
}

}  // namespace

double Timing::bytes_a_body() const {
  return static_cast<double>(peak_bytes) / static_cast<double>(std::max<std::uint64_t>(peak_bodies, 1));
}

std::optional<double> SceneReport::speedup(const Timing& timing) const {
  for (const BenchRow& entry : rows) {
    if (entry.backend != Backend::kReference || !entry.timing) continue;
    const Timing& reference = *entry.timing;
    if (reference.from_step == timing.from_step && reference.steps == timing.steps && timing.seconds > 0)
      return reference.seconds / timing.seconds;
  }
  return std::nullopt;
}

std::string bench_text(const std::vector<SceneReport>& reports) {
  std::string text;
  for (const SceneReport& report : reports) text.append(text.empty() ? "" : "\n").append(describe_scene(report));
  return text;
}

}  // namespace scree::cli

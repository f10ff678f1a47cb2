#include "host/cli/run_report.h"

#include <fmt/core.h>

#include "host/cli/text.h"

namespace scree::cli {
namespace {

std::string describe_time(const RunReport& report) {
  const Profile& profile = report.profile;
  const auto steps = static_cast<double>(report.steps);
  std::string text = row("time", fmt::format("{} in all, {} of it stepping", duration_text(report.wall_seconds),
                                             duration_text(profile.step_seconds)));
  if (report.steps == 0 || profile.step_seconds <= 0) return text;
  text += row("speed", fmt::format("{} steps/s, {} a step", figure_text(steps / profile.step_seconds),
                                   duration_text(profile.step_seconds / steps)));
  for (const StageTime& stage : profile.stages) {
    text += row("", fmt::format("{:<16}{:>12}{:>5.0f}%", stage.name, duration_text(stage.seconds / steps),
                                100 * stage.seconds / profile.step_seconds));
  }
  return text;
}

std::string describe_frames(std::uint64_t frames, const std::filesystem::path& path) {
  if (path.empty()) return {};
  return row("wrote", fmt::format("{} to {}", count_text(frames, "frame", "frames"),
                                  path == "-" ? "standard output" : path.string()));
}

}  // namespace

std::string summary_text(const RunReport& report, const OutputOptions& outputs) {
  const Summary& summary = report.summary;
  return row(report.outcome == Outcome::kFinished ? "finished" : "stopped",
             fmt::format("at step {} ({} simulated)", count_text(report.steps), duration_text(report.time))) +
         row("contacts", count_text(summary.contacts)) +
         row("overlap",
             fmt::format("{} mean, {} worst", length_text(summary.mean_overlap), length_text(summary.max_overlap))) +
         row("energy", fmt::format("{} J kinetic, {} J potential", figure_text(summary.kinetic_energy),
                                   figure_text(summary.potential_energy))) +
         describe_time(report) + row("state hash", report.state_hash) + describe_frames(report.frames, outputs.out) +
         describe_frames(report.frames, outputs.csv);
}

}  // namespace scree::cli

#include <nlohmann/json.hpp>

#include "host/cli/run_report.h"

namespace scree::cli {
namespace {

using Json = nlohmann::ordered_json;

const char* outcome_name(Outcome outcome) {
  if (outcome == Outcome::kFinished) return "finished";
  return outcome == Outcome::kInterrupted ? "interrupted" : "failed";
}

}  // namespace

std::string stats_json(const RunReport& report) {
  const Summary& summary = report.summary;
  Json stages = Json::object();
  for (const StageTime& stage : report.profile.stages) stages[stage.name] = stage.seconds;
  const Json stats{{"outcome", outcome_name(report.outcome)},
                   {"backend", backend_name(report.info.backend)},
                   {"device", report.info.device},
                   {"threads", report.info.threads},
                   {"simd_width", report.info.simd_width},
                   {"bodies", report.info.bodies},
                   {"particles", report.info.particles},
                   {"triangles", report.triangles},
                   {"emitted", report.flows.emitted},
                   {"removed", report.flows.removed},
                   {"steps", report.steps},
                   {"steps_redone", report.profile.steps_redone},
                   {"substeps", report.info.substeps},
                   {"time", report.time},
                   {"frames", report.frames},
                   {"state_hash", report.state_hash},
                   {"step_seconds", report.profile.step_seconds},
                   {"wall_seconds", report.wall_seconds},
                   {"stages", stages},
                   {"memory_bytes", report.profile.memory_bytes},
                   {"candidate_pairs", report.profile.candidate_pairs},
                   {"epa_fallbacks", report.profile.epa_fallbacks},
                   {"summary",
                    {{"bodies", summary.bodies},
                     {"sleeping", summary.sleeping},
                     {"contacts", summary.contacts},
                     {"mean_overlap", summary.mean_overlap},
                     {"max_overlap", summary.max_overlap},
                     {"kinetic_energy", summary.kinetic_energy},
                     {"potential_energy", summary.potential_energy}}}};
  return stats.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace scree::cli

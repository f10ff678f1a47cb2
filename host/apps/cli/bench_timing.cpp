#include "host/apps/cli/bench_timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "host/apps/cli/signals.h"
#include "host/apps/common/console.h"
#include "host/apps/common/pacing.h"
#include "host/apps/common/text.h"
#include "scree/error.h"

namespace scree::cli {
namespace {

// World::summary() has this too, but reads every contact to get there.
std::uint64_t bodies_now(const World& world) {
  const Flows flows = world.flows();
  return std::accumulate(flows.emitted.begin(), flows.emitted.end(), std::uint64_t{world.info().bodies}) -
         std::accumulate(flows.removed.begin(), flows.removed.end(), std::uint64_t{0});
}

}  // namespace

Timing time_steps(World& world, std::uint64_t steps, const std::string& label) {
  Timing timing{.info = world.info(), .steps = steps, .peak_bodies = bodies_now(world)};
  print_note(row("timing", fmt::format("{} on {}, {}", label, backend_name(timing.info.backend),
                                       count_text(steps, "step", "steps"))));
  const Profile before = world.profile();
  Pacer pacer;
  Progress progress(steps, terminal_width());
  try {
    for (std::uint64_t done = 0; done < steps;) {
      if (stop_signal() != nullptr) throw RunError(fmt::format("stopped by {}", stop_signal()));
      const std::uint64_t count = std::min(pacer.run_length(), steps - done);
      world.step(count);
      done += count;
      const Profile now = world.profile();
      const double seconds = now.step_seconds - before.step_seconds;
      pacer.measured(count, seconds - timing.seconds);
      timing.seconds = seconds;
      timing.stages = now.stages;
      timing.peak_bytes = std::max(timing.peak_bytes, now.memory_bytes);
      timing.peak_bodies = std::max(timing.peak_bodies, bodies_now(world));
      print_note(progress.update(done, seconds));
    }
  } catch (const RunError&) {
    print_note(progress.erase());
    throw;
  }
  print_note(progress.erase());
  for (std::size_t i = 0; i < before.stages.size(); ++i) timing.stages.at(i).seconds -= before.stages[i].seconds;
  timing.state_hash = fmt::format("{:016x}", state_hash(world.state()));
  return timing;
}

}  // namespace scree::cli

// Each stage of a step in a small settled pile, on one thread, as the world's own profile times it.
#include <benchmark/benchmark.h>

#include <memory>
#include <optional>

#include "host/apps/cli/bench_scenes.h"
#include "scree/world.h"

namespace scree {
namespace {

constexpr WorldOptions kOneThread{.backend = Backend::kCpu, .threads = 1};
// Fixed, as every iteration costs a whole step however short its stage is.
constexpr int kTimedSteps = 50;

// It settles when first asked for, so that a filter spares the others.
class Pile {
 public:
  explicit Pile(Scene scene) : scene_(std::move(scene)) {}

  World& settled() {
    if (!world_) world_.emplace(scene_, kOneThread).step(scene_.settings.steps);
    return *world_;
  }

 private:
  Scene scene_;
  std::optional<World> world_;
};

void time_stage(benchmark::State& state, const std::shared_ptr<Pile>& pile, std::size_t stage) {
  World& world = pile->settled();
  for ([[maybe_unused]] const auto iteration : state) {
    const double before = world.profile().stages[stage].seconds;
    world.step();
    state.SetIterationTime(world.profile().stages[stage].seconds - before);
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(world.info().dynamic_bodies));
}

// The stages' names are known only at run time.
void register_stages() {
  const std::vector<StageTime> stages = World(Scene{}, kOneThread).profile().stages;
  for (const Scene& scene : cli::built_in_scenes({})) {
    const auto pile = std::make_shared<Pile>(scene);
    const std::string workload = scene.source.substr(scene.source.rfind(' ') + 1);
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
      const std::string name = "stage/" + workload + "/" + stages[stage].name;
      benchmark::RegisterBenchmark(name.c_str(), time_stage, pile, stage)
          ->UseManualTime()
          ->Iterations(kTimedSteps)
          ->Unit(benchmark::kMicrosecond);
    }
  }
}

}  // namespace
}  // namespace scree

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  scree::register_stages();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

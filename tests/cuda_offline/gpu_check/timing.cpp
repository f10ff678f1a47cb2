#include "tests/cuda_offline/gpu_check/timing.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "kernels/core/device/cuda/cuda_stream.h"
#include "scree/worlds.h"

// Not every toolkit has its header.
extern "C" cudaError_t cudaProfilerStart();  // NOLINT(readability-identifier-naming)

namespace scree::side_by_side {
namespace {

// The steps at the end of a run, when a pile has landed, over which both back ends are timed.
constexpr std::uint64_t kLastSteps = 20;

template <class Work>
double milliseconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

template <class Simulation>
double milliseconds_a_step(Simulation& simulation, std::uint64_t steps) {
  return milliseconds_of([&] { simulation.step(steps); }) / static_cast<double>(steps);
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  kernels::cuda::check(cudaMemGetInfo(&free, &total), "asking about the card");
  return free;
}

std::uint64_t hash_of(const World& world) { return state_hash(world.state()); }
std::uint64_t hash_of(const Worlds& worlds) { return state_hash(worlds.states().bodies); }

// The CPU would take minutes over a large scene's early steps, so it goes on from the card's checkpoint.
World resumed(const World& world, const WorldOptions& options) {
  const std::filesystem::path file = std::filesystem::temp_directory_path() / fmt::format("scree-{}.ckpt", getpid());
  world.save(file);
  const Checkpoint checkpoint(file);
  std::filesystem::remove(file);
  return World(checkpoint, options);
}

World twin_on_cpu(const World& world, const Scene& /*scene*/) { return resumed(world, {.backend = Backend::kCpu}); }

Worlds twin_on_cpu(const Worlds& worlds, const Scene& scene) {
  Worlds twin(scene, worlds.size(), {.backend = Backend::kCpu});
  twin.step(worlds.steps_done(0));
  return twin;
}

// ncu cannot look into a graph that has conditional nodes, and makes each launch outside one slow.
void profile_last_step(const Scene& scene, WorldOptions options) {
  World world(scene, options);
  world.step(scene.settings.steps - 2);
  options.cuda_graphs = false;
  world = resumed(world, options);
  world.step();
  kernels::cuda::check(cudaProfilerStart(), "starting the profiler");
  world.step();
}

// Over the whole run, and since `early`.
void print_times(std::vector<StageTime> times, const std::vector<StageTime>& early, std::uint64_t steps,
                 std::uint64_t last_steps, bool heaviest_first) {
  if (heaviest_first) std::ranges::sort(times, std::greater{}, &StageTime::seconds);
  for (const StageTime& time : times) {
    const auto before = std::ranges::find(early, time.name, &StageTime::name);
    const double late = time.seconds - (before != early.end() ? before->seconds : 0);
    fmt::print("  {:9.1f} {:9.1f} us a step in {}\n", 1e6 * time.seconds / static_cast<double>(steps),
               1e6 * late / static_cast<double>(last_steps), time.name);
  }
}

template <class Simulation>
bool time_steps(Simulation simulation, const Scene& scene, const Timing& timing, std::size_t free_before) {
  const std::uint64_t steps = scene.settings.steps;
  const std::uint64_t last_steps = std::clamp<std::uint64_t>(steps / 3, 1, kLastSteps);
  const double early = milliseconds_of([&] { simulation.step(steps - last_steps - 1); });
  std::optional<Simulation> twin;
  if (timing.with_cpu) twin.emplace(twin_on_cpu(simulation, scene));
  simulation.step();  // in which a twin finds the sizes of its buffers
  const Profile before = simulation.profile();
  const double late = milliseconds_a_step(simulation, last_steps);

  std::string cpu = "| | ";
  bool is_equal = true;
  if (twin) {
    twin->step();
    const double on_cpu = milliseconds_a_step(*twin, last_steps);
    is_equal = hash_of(*twin) == hash_of(simulation);
    cpu = fmt::format("{:.2f} | {:.1f} | {}", on_cpu, on_cpu / late, is_equal ? "equal" : "DIFFER");
  }
  const Profile profile = simulation.profile();
  fmt::print("| {} | {:.3f} | {:.3f} | {} | {} | {} | {} | {} | {} |\n", timing.label,
             (early + late * static_cast<double>(last_steps)) / static_cast<double>(steps - 1), late, cpu,
             profile.reallocations, profile.captures, profile.halts, profile.steps_redone,
             (free_before - std::min(free_bytes(), free_before)) / 1000000);
  print_times(profile.stages, before.stages, steps, last_steps, false);
  print_times(profile.kernels, before.kernels, steps, last_steps, true);
  return is_equal;
}

}  // namespace

bool time_scene(Scene scene, const WorldOptions& options, const Timing& timing) {
  scene.settings.sleep = false;
  scene.settings.steps = std::max<std::uint64_t>(scene.settings.steps, 3);
  if (timing.profiles_last_step) {
    profile_last_step(scene, options);
    return true;
  }
  const std::size_t free_before = free_bytes();
  return timing.worlds > 1 ? time_steps(Worlds(scene, timing.worlds, options), scene, timing, free_before)
                           : time_steps(World(scene, options), scene, timing, free_before);
}

void time_copy() {
  constexpr int kCopies = 10;
  const std::size_t bytes = std::min<std::size_t>(free_bytes() / 32, std::size_t{1} << 30U);
  kernels::CudaStream stream({});
  const auto from = stream.allocate(bytes);
  const auto to = stream.allocate(bytes);
  double least = 1e30;
  for (int copy = 0; copy < kCopies; ++copy)
    least = std::min(milliseconds_of([&] { stream.copy(to.get(), from.get(), bytes); }), least);
  fmt::print("A plain copy on the card reads and writes {:.0f} GB/s.\n", 2e-6 * static_cast<double>(bytes) / least);
}

}  // namespace scree::side_by_side

// sleep_bench SCENE [KEY=VALUE]...: steps a pile until it stays asleep, and compares its last steps awake with those
// asleep.
#include <fmt/core.h>

#include <cstdio>
#include <exception>

#include "scree/scene_file.h"
#include "scree/world.h"

namespace {

constexpr std::uint64_t kTimedSteps = 20;
constexpr std::uint64_t kMostSteps = 6000;
// A stray ball that rolls into the pile wakes it, so it has settled only after this many spans of sleep in a row.
constexpr int kQuietSpans = 15;

double milliseconds_a_step(scree::World& world) {
  const double before = world.profile().step_seconds;
  world.step(kTimedSteps);
  return 1e3 * (world.profile().step_seconds - before) / kTimedSteps;
}

int measure(scree::Scene scene) {
  // One body never rests, so the figure is not that of a world in which nothing at all moves.
  scene.add(scree::Body{.shape = scene.add(scree::Shape::sphere(1)), .mask = 0});
  scene.settings.sleep = true;
  scree::World world(scene);
  const scree::WorldInfo& info = world.info();
  double awake = 0;
  double asleep = 0;
  bool was_asleep = false;
  for (int quiet = 0; quiet < kQuietSpans;) {
    if (world.steps_done() >= kMostSteps) {
      fmt::print("the pile had not settled after {} steps\n", kMostSteps);
      return 1;
    }
    const double time = milliseconds_a_step(world);
    const std::size_t sleeping = world.summary().sleeping;
    fmt::print(stderr, "step {}: {:.1f} ms, {} asleep\n", world.steps_done(), time, sleeping);
    // An island stays awake for longer than a span, so the two ends tell what lay between.
    const bool is_asleep = 100 * sleeping >= 99 * info.dynamic_bodies;
    if (!was_asleep && !is_asleep) awake = time;
    quiet = was_asleep && is_asleep ? quiet + 1 : 0;
    asleep = quiet > 0 ? asleep + time / kQuietSpans : 0;
    was_asleep = is_asleep;
  }
  fmt::print("{} bodies on {} ({}, {} threads): {:.1f} ms a step awake, {:.2f} ms asleep, {:.1f} times faster\n",
             info.dynamic_bodies, backend_name(info.backend), info.device, info.threads, awake, asleep, awake / asleep);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: sleep_bench SCENE [KEY=VALUE]...\n", stderr);
    return 2;
  }
  try {
    return measure(scree::load_scene(argv[1], {argv + 2, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sleep_bench: %s\n", error.what());
    return 1;
  }
}

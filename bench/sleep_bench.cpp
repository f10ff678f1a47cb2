// sleep_bench SCENE [KEY=VALUE]...: steps a pile until it sleeps, and compares its last steps awake with those asleep.
#include <fmt/core.h>

#include <cstdio>
#include <exception>

#include "scree/scene_file.h"
#include "scree/world.h"

namespace {

constexpr std::uint64_t kTimedSteps = 40;
constexpr std::uint64_t kMostSteps = 6000;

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
  while (world.steps_done() < kMostSteps) {
    const double time = milliseconds_a_step(world);
    const std::size_t sleeping = world.summary().sleeping;
    fmt::print(stderr, "step {}: {:.1f} ms, {} asleep\n", world.steps_done(), time, sleeping);
    if (100 * sleeping < info.dynamic_bodies) awake = time;
    if (100 * sleeping < 99 * info.dynamic_bodies) continue;
    world.step();  // sets their contacts aside
    const double asleep = milliseconds_a_step(world);
    fmt::print("{} bodies on {} ({}, {} threads): {:.1f} ms a step awake, {:.2f} ms asleep, {:.1f} times faster\n",
               info.dynamic_bodies, backend_name(info.backend), info.device, info.threads, awake, asleep,
               awake / asleep);
    return 0;
  }
  fmt::print("the pile was still awake after {} steps\n", kMostSteps);
  return 1;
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

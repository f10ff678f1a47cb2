#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "scree/error.h"
#include "scree/world.h"
#include "tests/io/frames/file_testing.h"

namespace scree::test {

// The first is cuda where there is a GPU.
inline std::vector<WorldOptions> varied_legs() {
  return {{.threads = 1},
          {.backend = Backend::kCpu, .threads = 1, .simd_width = 1, .initial_capacity = 1},
          {.backend = Backend::kCpu, .threads = 3, .simd_width = 4}};
}

// Runs a scene once unbroken, and once as a relay in which each leg is a new world, made from the last one's
// checkpoint with the next options. Equal files mean that all of the state is equal, and not just the poses.
inline void expect_relay_matches(const Scene& scene, const std::vector<WorldOptions>& legs, std::uint64_t steps_a_leg) {
  SCOPED_TRACE(scene.source);
  const file_testing::Folder folder;
  World unbroken(scene, {.backend = Backend::kCpu, .threads = 1});
  std::optional<World> runner(std::in_place, scene, legs.front());
  const auto stops = [steps_a_leg](World& world) {
    try {
      world.step(steps_a_leg);
      return false;
    } catch (const RunError&) {
      return true;
    }
  };
  for (std::size_t leg = 1; unbroken.steps_done() < scene.settings.steps; ++leg) {
    const bool stopped = stops(unbroken);
    ASSERT_EQ(stops(*runner), stopped);
    runner->save(folder / "relay");
    unbroken.save(folder / "unbroken");
    runner.emplace(Checkpoint(folder / "relay"), legs[leg % legs.size()]);
    SCOPED_TRACE(unbroken.steps_done());
    ASSERT_EQ(runner->steps_done(), unbroken.steps_done());
    ASSERT_EQ(state_hash(runner->state()), state_hash(unbroken.state()));
    ASSERT_TRUE(folder.read("relay") == folder.read("unbroken"));
    ASSERT_EQ(runner->summary().sleeping, unbroken.summary().sleeping);
    ASSERT_EQ(runner->summary().contacts, unbroken.summary().contacts);
    ASSERT_EQ(runner->summary().potential_energy, unbroken.summary().potential_energy);
    ASSERT_EQ(runner->flows().emitted, unbroken.flows().emitted);
    ASSERT_EQ(runner->flows().removed, unbroken.flows().removed);
    if (stopped) return;
  }
}

}  // namespace scree::test

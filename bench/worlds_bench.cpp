// worlds_bench [WORLDS] [STEPS]: times many worlds of 25 bodies against one world that holds the same piles side by
// side.
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>

#include "scree/scene_file.h"
#include "scree/worlds.h"

namespace {

constexpr std::uint64_t kTurn = 10;     // steps: the simulations take turns, so that the machine's drift cancels
constexpr std::uint32_t kEpisode = 64;  // steps between one world's resets
constexpr double kSpacing = 16;         // m, between piles

// Rolling resistance keeps the spheres from leaving their own pile.
scree::Scene pile_of(std::string_view shape, std::string_view material) {
  return scree::parse_scene(fmt::format(R"({{"settings": {{"sleep": false}},
    "bodies": [{{"type": "static", "shape": {{"type": "plane"}}}}],
    "fills": [{{"type": "grid", "shape": {}, "material": {}, "count": [5, 1, 5], "spacing": 1.2,
                "position": [0, 0, 0.7], "jitter": 0.02, "random_rotation": true}}]}})",
                                        shape, material));
}

scree::Worlds apart(scree::Scene pile, std::uint32_t piles) {
  scree::WorldList list;
  for (std::uint32_t i = 0; i < piles; ++i) {
    pile.fills.front().seed = i;
    list.add(pile);
  }
  return scree::Worlds(std::move(list));
}

scree::World side_by_side(scree::Scene scene, std::uint32_t piles) {
  const auto side = static_cast<std::uint32_t>(std::ceil(std::sqrt(piles)));
  scene.fills.resize(piles, scene.fills.front());
  for (std::uint32_t i = 0; i < piles; ++i) {
    const std::uint32_t row = i / side;
    scene.fills[i].seed = i;
    scene.fills[i].body.position.x = kSpacing * (i % side - 0.5 * side);
    scene.fills[i].body.position.y = kSpacing * (row - 0.5 * side);
  }
  return scree::World(scene);
}

template <class Action>
double milliseconds(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double reset_milliseconds(scree::Worlds& worlds) {
  double total = 0;
  for (std::uint32_t turn = 0; turn < kTurn; ++turn) {
    std::vector<std::uint32_t> some;
    for (std::uint32_t world = turn; world < worlds.size(); world += kEpisode) some.push_back(world);
    total += milliseconds([&] { worlds.reset(some); });
    worlds.step();
  }
  return total / kTurn;
}

void compare(std::string_view name, const scree::Scene& pile, std::uint32_t piles, std::uint64_t steps) {
  scree::Worlds many = apart(pile, piles);
  scree::World one = side_by_side(pile, piles);
  double many_time = 0;
  double one_time = 0;
  while (one.steps_done() < steps) {
    many_time += milliseconds([&] { many.step(kTurn); });
    one_time += milliseconds([&] { one.step(kTurn); });
  }
  std::size_t contacts = 0;
  for (std::uint32_t world = 0; world < piles; ++world) contacts += many.summary(world).contacts;
  const auto done = static_cast<double>(one.steps_done());
  fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} | {} | {} | {:.1f} |\n", name, many_time / done, one_time / done,
             many_time / one_time, contacts, one.summary().contacts, reset_milliseconds(many));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const auto piles = static_cast<std::uint32_t>(argc > 1 ? std::stoul(argv[1]) : 4096);
    const std::uint64_t steps = argc > 2 ? std::stoul(argv[2]) : 180;
    const scree::WorldInfo info = scree::World(scree::Scene{}).info();
    fmt::print("{} worlds on {} ({}, {} threads)\n\n", piles, backend_name(info.backend), info.device, info.threads);
    fmt::print(
        "| bodies | many worlds, ms a step | one world | ratio | last contacts | in one world | a reset, ms |\n");
    fmt::print("|---|--:|--:|--:|--:|--:|--:|\n");
    compare("Spheres", pile_of(R"({"type": "sphere", "radius": 0.5})", R"({"rolling_resistance": 0.2})"), piles, steps);
    compare("Boxes", pile_of(R"({"type": "box", "half_extents": [0.4, 0.3, 0.25]})", "{}"), piles, steps);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "usage: worlds_bench [WORLDS] [STEPS]\nworlds_bench: %s\n", error.what());
    return 1;
  }
}

#pragma once

#include "host/io/checkpoint/checkpoint_file.h"
#include "host/sim/simulation.h"

namespace scree {

struct World::Impl {
  Impl(const Scene& scene, const WorldOptions& options, Placing placing) : all(scene, options, placing), saver(scene) {}

  Simulation all;
  PackedWorld& world = all.world(0);
  Pack& pack = *world.pack;
  checkpoint::Saver saver;
  WorldInfo info = all.info(0);
  StepPhase next_phase = StepPhase::kDrive;

  // Of advance().
  bool is_advancing = false;
  double spare_time = 0;  // s
  State previous;         // before its last step

  // Throws InputError unless the body exists.
  [[nodiscard]] std::uint32_t body(std::uint32_t id) const {
    static_cast<void>(pack.drivable());
    return pack.bodies.entry(world.pack_id(kOfBody, id)).id;
  }

  // Each call that steps starts with this.
  void begin_call() const;
  void step(std::uint64_t count);
  void run_phases(StepPhase last);
};

}  // namespace scree

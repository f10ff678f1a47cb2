#pragma once

#include "host/io/checkpoint/checkpoint_file.h"
#include "host/sim/editing/joint_editor.h"
#include "host/sim/editing/path_editor.h"
#include "host/sim/editing/sensor_editor.h"
#include "host/sim/query_link.h"
#include "host/sim/summary.h"

namespace scree {

struct World::Impl {
  WorldInfo info;
  Stock stock;
  EnergyMeter energy;
  std::unique_ptr<Engine> engine;
  checkpoint::Saver saver;
  JointEditor joints;
  BodyEditor bodies;
  PathEditor paths{bodies, stock};
  SensorEditor sensors{bodies, stock};
  QueryLink queries{engine.get(), &info, [this] { bodies.flush(); }};

  double step_seconds = 0;
  StepPhase next_phase = StepPhase::kDrive;
  std::vector<JointState> breaks;    // of this call
  std::uint64_t step_of_breaks = 0;  // up to which they have been gathered
  // Of advance().
  bool is_advancing = false;
  double spare_time = 0;  // s
  State previous;         // before its last step

  Impl(const Scene& source, const Model& model, const WorldOptions& options);

  // The engine, once it has every change to the bodies.
  [[nodiscard]] Engine& settled() {
    bodies.flush();
    return *engine;
  }

  // The same, after giving a state its step and time.
  [[nodiscard]] Engine& dated(State& state) {
    state.step = engine->steps_done();
    state.time = static_cast<double>(state.step) * stock.settings().dt;
    return settled();
  }

  // Each call that steps starts with this.
  void begin_call();
  // Before a joint that broke can be removed.
  void gather_breaks();
  void step(std::uint64_t count);
  void run_phases(StepPhase last);
  [[nodiscard]] Summary summary(const State& state, ContactTally contacts);

 private:
  template <class Run>
  void run(Run work);
  [[nodiscard]] std::string explain(const Stop& stop) const;
};

}  // namespace scree

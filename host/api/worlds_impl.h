#pragma once

#include "host/io/checkpoint/checkpoint_file.h"
#include "host/sim/simulation.h"

namespace scree {

struct WorldList::Impl : PackList {
  using PackList::PackList;
};

struct Worlds::Impl : Simulation {
  using Simulation::Simulation;

  checkpoint::Saver saver;
};

}  // namespace scree

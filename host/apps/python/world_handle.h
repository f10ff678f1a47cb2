#pragma once

#include <map>
#include <memory>
#include <vector>

#include "host/apps/python/gil.h"
#include "scree/frames.h"
#include "scree/worlds.h"

namespace scree::python {

struct WorldHandle : Guarded<World> {
  WorldHandle(World world, SceneHandle source) : Guarded(std::move(world)), scene(std::move(source)) {}

  SceneHandle scene;
  // Of a checkpoint that it was loaded from. Until it steps, the command can go on with that run's outputs.
  RunNotes notes;
  std::uint64_t step_of_notes = 0;
  // These two are touched only within use().
  Events earlier_events;
  std::vector<std::weak_ptr<Recorder>> recorders;
};

struct WorldsHandle : Guarded<Worlds> {
  using Guarded::Guarded;

  struct Listener {
    std::weak_ptr<Recorder> recorder;
    std::uint32_t world = 0;
    std::uint64_t resets = 0;  // when it was opened
  };

  // These two are touched only within use().
  std::map<std::uint32_t, Events> earlier_events;  // by world
  std::vector<Listener> recorders;
};

}  // namespace scree::python

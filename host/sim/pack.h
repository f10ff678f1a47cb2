#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "host/sim/editing/joint_editor.h"
#include "host/sim/editing/path_editor.h"
#include "host/sim/id_map.h"
#include "host/sim/packed_world.h"
#include "host/sim/query_link.h"

namespace scree {

// Worlds that share an engine, and its launches. The editors take the pack's ids.
class Pack {
 public:
  // Each kind of thing is read once for all the worlds, until the engine changes.
  struct Readings {
    std::optional<State> motion{};
    std::optional<std::vector<ContactPoint>> contacts{};
    std::optional<std::vector<BodyMass>> masses{};
    std::optional<std::vector<std::uint32_t>> sleepers{};
    std::optional<Flows> flows{};
    std::optional<std::vector<JointState>> joints{};
    std::optional<std::vector<kernels::OverlapPair>> overlap_pairs{};
  };

  // Where a world could not go on.
  struct Failure {
    std::uint32_t place;
    WorldFailure what;
  };

  Pack(Merged merged, const WorldOptions& options);
  Pack(const Pack&) = delete;
  Pack& operator=(const Pack&) = delete;

  // See Merged::alone. Its world is never stopped: after a failure it may be changed, and stepped again.
  bool is_lone;
  WorldInfo back_end;
  Stock stock;
  std::vector<std::uint32_t> own_shape;
  std::unique_ptr<Engine> engine;
  JointEditor joints;
  BodyEditor bodies;
  PathEditor paths{bodies, stock};
  QueryLink queries{engine.get(), &back_end, [this] { bodies.flush(); }};
  std::array<IdMap, kKinds> ids;
  std::vector<PackedWorld> worlds;

  // Throws InputError on the reference back end.
  [[nodiscard]] Drivable& drivable() const { return bodies.engine(); }
  // The engine, once it has every change to the bodies; and to the joints too.
  Engine& settled();
  Engine& jointed();

  template <class T, class Read>
  const T& cached(std::optional<T> Readings::*which, Read read) {
    const std::uint64_t revision = settled().revision();
    if (std::exchange(revision_, revision) != revision) readings_ = {};
    std::optional<T>& reading = readings_.*which;
    return reading ? *reading : reading.emplace(std::invoke(read, *engine));
  }

  // Forgets the events so far.
  void begin_call();
  std::vector<Failure> step(std::uint64_t count);
  [[nodiscard]] WorldFailure explain(const WorldFault& fault) const;
  void stop(std::span<const std::uint32_t> places);
  void reset(std::span<const std::uint32_t> places);

  // Since begin_call(), or its last reset.
  Events& events(std::uint32_t place);
  // Before a joint that broke can be removed.
  void gather_breaks();

  // pack_saving.cpp: each world's state, by its own ids and steps.
  std::vector<SavedState> save();
  // Before the first step. A world that has none stays as it is. Throws InputError if one is damaged.
  void restore(std::vector<std::optional<SavedState>> states);

 private:
  void apply(std::span<const std::uint32_t> places, kernels::ResetAction action);
  void end_paths(std::uint32_t place) const;
  void sort_out_events();
  std::vector<SavedState> split();

  std::vector<StagedPath> first_paths_;  // by rising id
  std::size_t running_;
  Readings readings_;
  std::uint64_t revision_ = 0;
  std::map<std::uint32_t, Events> events_;  // by world
  std::uint64_t step_of_breaks_ = 0;        // up to which they have been gathered
};

// Those that broke in a later step than this one, by step and then by id.
std::vector<JointState> breaks_among(std::vector<JointState> joints, std::uint64_t after_step);

}  // namespace scree

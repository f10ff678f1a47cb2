#pragma once

#include "host/sim/editing/joint_editor.h"
#include "host/sim/editing/path_editor.h"
#include "host/sim/editing/sensor_editor.h"
#include "host/sim/merger.h"
#include "host/sim/pack_reader.h"
#include "host/sim/query_link.h"
#include "scree/worlds.h"

namespace scree {

// Worlds that share an engine. Here a world is its place among them, and the editors take the merged model's ids.
class Pack {
 public:
  // All that can be read of a world, as it was when it stopped.
  struct Remains {
    State state;
    std::vector<ContactPoint> contacts;
    Summary summary;
    Flows flows;
    std::vector<JointState> joints;
    std::vector<std::vector<std::uint32_t>> sensed;  // by sensor
    std::optional<WorldFailure> failure{};
  };

  // `numbers` are the worlds' among all the packs'.
  Pack(Merged merged, std::vector<std::uint32_t> numbers, const WorldOptions& options);
  Pack(const Pack&) = delete;
  Pack& operator=(const Pack&) = delete;

  [[nodiscard]] std::uint32_t size() const { return size_of(members_); }
  [[nodiscard]] std::uint32_t number_of(std::uint32_t world) const { return numbers_[world]; }
  [[nodiscard]] const Member& member(std::uint32_t world) const { return members_[world]; }
  // Null while it runs.
  [[nodiscard]] const Remains* remains(std::uint32_t world) const { return remains_[world].get(); }
  [[nodiscard]] std::uint64_t steps_done(std::uint32_t world) const;
  [[nodiscard]] Profile profile() const { return engine_->profile(); }

  // Adds those that fail to the list.
  void step(std::uint64_t count, std::vector<WorldFailure>& failures);
  void stop(std::span<const std::uint32_t> worlds);
  void reset(std::span<const std::uint32_t> worlds);

  // These two first give the engine every change.
  PackReader& reader();
  Drivable& settled();
  // Of one that runs.
  State state(std::uint32_t world);
  Events events(std::uint32_t world);
  [[nodiscard]] QueryLink& query_link() { return queries_; }

  [[nodiscard]] const Stock& stock() const { return stock_; }
  // For changes. Blasts that came before them go off first.
  BodyEditor& bodies();
  PathEditor& paths();
  // It has been checked.
  void blast(std::uint32_t world, const Blast& blast);
  // These four take the world's own ids, which it must have.
  [[nodiscard]] const JointSettings& joint_settings(std::uint32_t world, std::uint32_t id) const;
  void check_joint(std::uint32_t world, std::uint32_t id, const JointSettings& settings) const;
  void set_joint(std::uint32_t world, std::uint32_t id, const JointSettings& settings);
  void move_sensor(std::uint32_t world, std::uint32_t id, const Pose& pose);

 private:
  [[nodiscard]] Drivable& engine() const { return bodies_.engine(); }
  [[nodiscard]] WorldFailure explain(const WorldFault& fault) const;
  Remains read_remains(std::uint32_t world);
  void restore_scripts(const Member& member);
  void restore_settings(std::uint32_t world);
  void apply(std::span<const std::uint32_t> worlds, kernels::Fate fate);
  void sort_out_events();

  std::vector<std::uint32_t> numbers_;
  std::vector<ModelWorld> ids_;
  std::vector<Member> members_;
  WorldInfo back_end_;
  Stock stock_;
  std::unique_ptr<Engine> engine_;
  JointEditor joints_;
  BodyEditor bodies_;
  PathEditor paths_{bodies_, stock_};
  SensorEditor sensors_{bodies_, stock_};
  QueryLink queries_{engine_.get(), &back_end_, [this] { settled(); }};
  PackReader reader_;
  std::vector<Script> first_scripts_;  // by rising id

  std::vector<std::unique_ptr<Remains>> remains_;
  std::uint32_t running_;
  std::vector<bool> is_retuned_;  // its joints or sensors may differ from its scene's
  std::vector<kernels::Shock> waiting_blasts_;
  // Of the last call of step().
  std::uint64_t steps_before_call_ = 0;
  std::unordered_map<std::uint32_t, std::vector<kernels::EventRecord>> events_;  // by world
};

}  // namespace scree

#pragma once

#include <map>
#include <unordered_map>

#include "host/sim/editing/body_directory.h"
#include "host/sim/editing/stock.h"

namespace scree {

// Checks each change to a world's bodies, and keeps them for the engine to take all at once.
class BodyEditor {
 public:
  using Entry = BodyDirectory::Entry;

  // description(id) words a body for errors.
  BodyEditor(Engine& engine, const Stock& stock, std::function<std::string(std::uint32_t)> description)
      : describe(std::move(description)), engine_(engine), stock_(stock) {}

  std::function<std::string(std::uint32_t)> describe;

  // Throws InputError on the reference back end.
  [[nodiscard]] Drivable& engine() const;
  [[nodiscard]] bool has(std::uint32_t id) { return directory_.find(engine(), id) != nullptr; }
  // Throws InputError if there is none.
  Entry& entry(std::uint32_t id);
  ModelBody read(std::uint32_t id, bool& asleep);
  [[nodiscard]] std::size_t count() { return directory_.count(engine()); }

  // These take bodies that have been checked. The fit is widened for them, or for one that is to be made dynamic.
  void add(const std::vector<ModelBody>& bodies, std::uint32_t first_id, const Fit& fit);
  void remove(std::uint32_t id);
  void set_type(std::uint32_t id, BodyType type);

  // Each check is apart from its change, so that a call can check all its rows first.
  void check(const BodyTarget& placed);
  void set_pose(std::uint32_t id, const Pose& pose);
  void check(const BodyVelocity& moving);
  void set_velocity(const BodyVelocity& moving);
  void check(const Load& load, std::size_t index);
  void push(const Load& load, kernels::EditKind kind);
  // It has been checked. Blasts that follow each other go off together.
  void blast(const kernels::Shock& shock);

  // Brings the engine up to date.
  void flush();
  // After worlds were stopped or reset.
  void forget_bodies() { directory_.forget(); }
  // The bodies whose poses have been set. The caller empties the list.
  [[nodiscard]] std::vector<std::uint32_t>& jumped() { return jumped_; }

 private:
  void queue(const kernels::BodyEdit& edit);
  void send_changes();
  void wake_neighbours();

  Engine& engine_;
  const Stock& stock_;
  BodyDirectory directory_;
  std::vector<std::uint32_t> jumped_;
  // For the next flush.
  std::vector<ModelBody> arrivals_;
  std::uint32_t first_arrival_ = 0;  // its id
  std::optional<Fit> wider_;
  std::vector<kernels::Shock> blasts_;  // they come after the others
  std::vector<kernels::BodyEdit> edits_;
  bool removes_a_plane_ = false;
  bool may_wake_neighbours_ = false;
};

}  // namespace scree

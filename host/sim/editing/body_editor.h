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

  BodyEditor(Engine& engine, Stock& stock, const Model& model);

  // For ranges from a file. Throws InputError.
  void restore(const std::vector<BodyRange>& added);

  // Throws InputError on the reference back end.
  [[nodiscard]] Drivable& engine() const;
  [[nodiscard]] bool has(std::uint32_t id) { return directory_.find(engine(), id) != nullptr; }
  // Throws InputError if there is none.
  Entry& entry(std::uint32_t id);
  ModelBody read(std::uint32_t id, bool& asleep);
  std::optional<std::uint32_t> find(std::string_view name);
  // For errors: its id, and its name if it has one.
  [[nodiscard]] std::string describe(std::uint32_t id) const;
  // For a merged model, whose ids are not the caller's.
  void describe_by(std::function<std::string(std::uint32_t)> description) { description_ = std::move(description); }
  [[nodiscard]] const std::vector<BodyRange>& added() const { return added_; }

  std::uint32_t add(std::span<const Body> bodies);
  void remove(std::span<const std::uint32_t> ids);
  // Returns whether that is a change.
  bool set_type(std::uint32_t id, BodyType type);
  // Each check is apart from its change, so that a call can check all its rows first.
  void check(const BodyTarget& placed);
  void set_pose(std::uint32_t id, const Pose& pose);
  void check(const BodyVelocity& moving);
  void set_velocity(const BodyVelocity& moving);
  void apply(std::span<const Load> loads, kernels::EditKind kind);
  // The two halves of that, for one.
  void check(const Load& load, std::size_t index);
  void push(const Load& load, kernels::EditKind kind);
  void blast(const Blast& blast);

  // Brings the engine up to date.
  void flush();
  // After worlds were stopped or reset.
  void forget_bodies() { directory_.forget(); }
  // The bodies whose poses have been set. The caller empties the list.
  [[nodiscard]] std::vector<std::uint32_t>& jumped() { return jumped_; }

 private:
  void send_changes();
  void wake_neighbours();
  void widen_for(std::vector<ModelBody> bodies);
  void flush_if_settings_change();
  void check_names(std::span<const Body> bodies);
  void note_added(const Body& body);
  void note_name(std::uint32_t id, const std::string& name);

  Engine& engine_;
  Stock& stock_;
  BodyDirectory directory_;
  std::uint32_t next_id_;
  std::vector<BodyRange> added_;
  std::map<std::uint32_t, std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> ids_by_name_;  // the last of each name; made when first needed
  std::function<std::string(std::uint32_t)> description_;
  std::vector<std::uint32_t> jumped_;
  // For the next flush.
  std::vector<ModelBody> arrivals_;
  std::optional<Fit> wider_;
  std::vector<kernels::BodyEdit> edits_;
  bool removes_a_plane_ = false;
  bool may_wake_neighbours_ = false;
};

}  // namespace scree

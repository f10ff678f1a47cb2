#pragma once

#include "host/sim/editing/body_editor.h"

namespace scree {

// Checks each change to the paths of a world's bodies, and makes it in the engine's table.
class PathEditor {
 public:
  PathEditor(BodyEditor& bodies, const Stock& stock) : bodies_(bodies), stock_(stock) {}

  void check(const BodyTarget& target, std::size_t index);
  void set_target(const BodyTarget& target);
  void set_path(std::uint32_t id, const Path& path);
  void set_spring_target(std::uint32_t id, const SpringTarget& target);
  // If it has one, whether it exists or not.
  void end_path(std::uint32_t id) { bodies_.engine().paths().erase(id); }
  Pose pose_at(std::uint32_t id, double time);

 private:
  const BodyEditor::Entry& kinematic(std::uint32_t id);
  const StagedPath& path_of(std::uint32_t id);

  BodyEditor& bodies_;
  const Stock& stock_;
};

}  // namespace scree

#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "host/model/engine.h"

namespace scree {

// A pack's table of joints. It keeps each change for the engine to take all at once.
class JointEditor {
 public:
  explicit JointEditor(std::vector<ModelJoint> joints) : joints_(std::move(joints)), removed_(joints_.size()) {}

  [[nodiscard]] std::size_t size() const { return joints_.size() + arrivals_.size(); }
  // Null if there is none. It holds until the next change.
  [[nodiscard]] const ModelJoint* find(std::uint32_t id) const;

  // Its id must not be in use, or have been since the last flush.
  void add(const ModelJoint& joint);
  void remove(std::uint32_t id);
  void set(std::uint32_t id, const JointSettings& settings);
  // For a body that has changed its type.
  void retype(std::uint32_t body, bool dynamic);

  // Brings the engine up to date, and returns the joints by rising id.
  const std::vector<ModelJoint>& flush(Engine& engine);

 private:
  [[nodiscard]] std::size_t place_of(std::uint32_t id) const;
  void follow_types();
  static void note_bodies(const Joint& joint, std::vector<std::uint32_t>& ids);

  std::vector<ModelJoint> joints_;
  // Until the next flush.
  std::vector<bool> removed_;  // by place
  std::map<std::uint32_t, ModelJoint> arrivals_;
  JointEdits edits_;
  std::unordered_map<std::uint32_t, bool> retyped_;
};

}  // namespace scree

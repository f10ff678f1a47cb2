#pragma once

#include <string>
#include <unordered_map>

#include "host/model/engine.h"

namespace scree {

// Those that broke in a later step than this one, by step and then by id.
std::vector<JointState> breaks_among(std::vector<JointState> joints, std::uint64_t after_step);

// A world's table of joints. It checks each change, and keeps them for the engine to take all at once.
class JointEditor {
 public:
  JointEditor(JointTable table, ContactModel contact_model);

  // For a table from a file. Throws InputError.
  void check() const;

  std::uint32_t add(const Joint& joint, const Engine& engine);
  void remove(std::uint32_t id);
  // Throws what set() would.
  void check(std::uint32_t id, const JointSettings& settings) const;
  void set(std::uint32_t id, const JointSettings& settings);
  // For a body that has changed its type.
  void retype(std::uint32_t body, bool dynamic);
  [[nodiscard]] const Joint& given(std::uint32_t id) const { return table_.joints[place_of(id)].given; }
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;

  // Brings the engine up to date.
  const JointTable& flush(Engine& engine);

 private:
  [[nodiscard]] std::size_t place_of(std::uint32_t id) const;
  void follow_types();
  static void note_bodies(const Joint& joint, std::vector<std::uint32_t>& ids);

  JointTable table_;
  std::vector<bool> removed_;  // by place, until the next flush
  Scene context_;              // for errors and checks: it has only the contact model
  std::unordered_map<std::string, std::uint32_t> ids_by_name_;
  JointEdits edits_;
  std::unordered_map<std::uint32_t, bool> retyped_;  // until the next flush
};

}  // namespace scree

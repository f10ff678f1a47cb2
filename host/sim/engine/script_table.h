#pragma once

#include <map>

#include "host/sim/staging/narrowing.h"
#include "host/sim/staging/script.h"

namespace scree {

using ScriptImage = kernels::ScriptArrays<HostArray>;

// A world's scripts, by the ids of their bodies, and what of them a device has yet to get.
class ScriptTable {
 public:
  explicit ScriptTable(const Model& model);
  // Throws InputError if one is damaged.
  explicit ScriptTable(const std::vector<Script>& saved);

  // Null if the body has none.
  [[nodiscard]] const Script* find(std::uint32_t id) const;
  void set(Script script);
  void move_target(std::uint32_t id, const SpringTarget& target, std::uint64_t step, double dt);
  void erase(std::uint32_t id);
  void erase(IdRun ids);
  [[nodiscard]] std::vector<Script> saved() const;

  [[nodiscard]] bool has_changed() const { return changed_; }
  // Its legs and waves are empty if they are as they were last sent, so that a target costs no copy of long paths.
  [[nodiscard]] ScriptImage image() const;
  void note_sent() { changed_ = parts_changed_ = false; }

 private:
  void note_change(const Script& script);

  std::map<std::uint32_t, Script> scripts_;
  bool changed_ = false;
  bool parts_changed_ = false;
};

}  // namespace scree

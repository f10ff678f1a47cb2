#pragma once

#include <map>

#include "host/sim/staging/narrowing.h"
#include "host/sim/staging/staged_path.h"

namespace scree {

using StagedPaths = kernels::PathArrays<HostArray>;

// A world's paths, by the ids of their bodies, and what of them a device has yet to get.
class PathTable {
 public:
  explicit PathTable(const Model& model);
  // Throws InputError if one is damaged.
  explicit PathTable(const std::vector<StagedPath>& saved);

  // Null if the body has none.
  [[nodiscard]] const StagedPath* find(std::uint32_t id) const;
  void set(StagedPath path);
  void move_target(std::uint32_t id, const SpringTarget& target, std::uint64_t step, double dt);
  void erase(std::uint32_t id);
  void erase(IdRun ids);
  [[nodiscard]] std::vector<StagedPath> saved() const;

  [[nodiscard]] bool has_changed() const { return changed_; }
  // Its segments and waves are empty if they are as they were last sent, so that a target costs no copy of long paths.
  [[nodiscard]] StagedPaths staged() const;
  void note_sent() { changed_ = parts_changed_ = false; }

 private:
  void note_change(const StagedPath& path);

  std::map<std::uint32_t, StagedPath> paths_;
  bool changed_ = false;
  bool parts_changed_ = false;
};

}  // namespace scree

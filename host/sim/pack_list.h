#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "host/sim/merger.h"

namespace scree {

// Sorts scenes into the packs that they can share.
class PackList {
 public:
  // Throws InputError for a bad option or the reference back end, and RunError if the back end cannot start.
  explicit PackList(const WorldOptions& options);

  // Returns the number of the first copy. A bad scene is an InputError, and leaves the list as it was.
  std::uint32_t add(const Scene& scene, std::uint32_t copies);
  [[nodiscard]] std::uint32_t size() const { return worlds_; }

 private:
  friend class Simulation;

  struct Draft {
    Merger merger{};
    std::vector<std::uint32_t> numbers{};
  };

  Draft& draft_for(const std::optional<std::string>& key, const Model& model);
  std::shared_ptr<const Source> source_of(const Scene& scene, const Model& model);

  WorldOptions options_;
  WorldInfo back_end_;
  std::vector<Draft> drafts_;
  std::unordered_map<std::string, std::size_t> open_drafts_;              // by key
  std::unordered_map<std::string, std::shared_ptr<const Shape>> shapes_;  // by name and fingerprint
  std::uint32_t worlds_ = 0;
};

}  // namespace scree

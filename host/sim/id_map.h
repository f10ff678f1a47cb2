#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace scree {

// Between each world's own ids of one kind and those of its pack. Both rise together within a world.
class IdMap {
 public:
  struct Run {
    std::uint32_t first;  // in the pack
    std::uint32_t own_first;
    std::uint32_t count;
  };

  explicit IdMap(std::size_t worlds) : runs_(worlds) {}

  [[nodiscard]] std::uint32_t next() const { return next_; }
  [[nodiscard]] std::uint32_t count(std::uint32_t world) const {
    return runs_[world].empty() ? 0 : runs_[world].back().own_first + runs_[world].back().count;
  }
  [[nodiscard]] const std::vector<Run>& runs(std::uint32_t world) const { return runs_[world]; }

  // Gives a world's next ids the pack's next ones. Throws InputError if those have run out.
  void add(std::uint32_t world, std::uint64_t count);
  // Forgets a world's ids from this one on. The pack's are never used again.
  void truncate(std::uint32_t world, std::uint32_t own);

  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t world, std::uint32_t own) const;
  // Nothing for an id that has been forgotten.
  [[nodiscard]] std::optional<std::uint32_t> world_of(std::uint32_t id) const;
  // It must be one of that world's.
  [[nodiscard]] std::uint32_t own(std::uint32_t world, std::uint32_t id) const;

 private:
  [[nodiscard]] const Run& run_from(std::uint32_t world, std::uint32_t id) const;

  std::vector<std::vector<Run>> runs_;             // by world
  std::map<std::uint32_t, std::uint32_t> worlds_;  // by the first id of each run
  std::uint32_t next_ = 0;
};

}  // namespace scree

#pragma once

#include <filesystem>
#include <list>
#include <string_view>
#include <vector>

#include "host/base/path_lock.h"
#include "scree/scene.h"

// The rule for every output of every command and of both APIs:
// - It never replaces an input.
// - It drops stored frames or a checkpoint only to make them again, or with `overwrite`, and only those of its own
// kind.
// - It has one writer at a time.
// Each refusal is an InputError, and nothing here but make_folder() changes a file.
namespace scree {

inline constexpr std::string_view kJournalTitle = "scree batch journal\n";

// Empty paths are left out.
struct OutputPaths {
  std::filesystem::path folder{};  // of a dump, an export or a batch
  std::vector<std::filesystem::path> files{};
  std::vector<std::filesystem::path> reserved{};  // for later calls, which judge what they hold
  std::filesystem::path checkpoint{};             // whose writer finds out for itself whether it can be written
  std::vector<std::filesystem::path> inputs{};    // files and dumps
};

std::vector<std::filesystem::path> inputs_of(const Scene& scene);

// Holds outputs that can be written, and are neither each other, nor inputs, nor part of a dump.
class OutputClaim {
 public:
  explicit OutputClaim(OutputPaths paths);

  // Before the folder's contents, or those of a folder in it, are replaced.
  void spare_inputs(const std::filesystem::path& folder) const;
  // Once nothing else can be refused.
  void make_folder();
  // Once `files` are open, if they are written in place.
  void lock_open_files();
  // Before each write by name. Throws RunError if the folder's path has come to mean another, which may be another
  // run's.
  void require_folder() const;

 private:
  void check_files() const;
  void check_folder() const;
  void lock_what_exists();

  OutputPaths paths_;
  std::vector<std::filesystem::path> files_;  // of every kind
  std::vector<std::filesystem::path> unlocked_;
  std::list<PathLock> locks_;
};

void check_folder_writable(const std::filesystem::path& folder);

// Refuses a file that holds a checkpoint or a batch's journal.
void spare_stored(const std::filesystem::path& file);
// False if it is missing or empty. Refuses a file that holds anything else.
bool holds_checkpoint(const std::filesystem::path& file);
bool begins_as_checkpoint(std::string_view bytes);

// Before something of the writer's own kind is dropped.
void require_overwrite(bool overwrite, const std::filesystem::path& path, std::string_view held,
                       std::string_view remedy = "choose another folder");
// Before a folder is shared with files that stay.
void require_overwrite_to_share(bool overwrite, const std::filesystem::path& folder);

}  // namespace scree

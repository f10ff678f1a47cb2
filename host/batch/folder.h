#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "host/batch/job.h"
#include "host/frames/dump_writer.h"

namespace scree::batch {

std::filesystem::path dump_folder(const std::filesystem::path& out, std::uint32_t run);

// Holds the folder of --out for one job, with a journal in it that is this job's.
class BatchFolder {
 public:
  // Throws InputError, with nothing changed, if it cannot be written, is in use, or holds what may not be replaced.
  explicit BatchFolder(const Job& job);

  [[nodiscard]] std::filesystem::path table() const { return root_ / "results.csv"; }
  [[nodiscard]] std::filesystem::path journal() const { return root_ / "batch.journal"; }

 private:
  void claim(const Job& job);
  void refuse_other_files(const Options& options) const;
  void remove_results() const;

  std::filesystem::path root_;
  std::optional<FolderLock> lock_;
};

}  // namespace scree::batch

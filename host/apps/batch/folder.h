#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "host/apps/batch/job.h"
#include "host/apps/batch/table.h"
#include "host/io/frames/dump_folder.h"
#include "host/io/frames/output_claim.h"

namespace scree::batch {

std::filesystem::path dump_folder(const std::filesystem::path& out, std::uint32_t run);

// Holds the folder of --out for one job, with a journal in it that is this job's.
class BatchFolder {
 public:
  // Throws InputError, with nothing changed, if it cannot be written, is in use, or holds what may not be replaced.
  // Fills in the rows of the runs that need not be done again.
  BatchFolder(const Job& job, std::vector<Row>& rows);

  [[nodiscard]] std::filesystem::path table() const { return root_ / "results.csv"; }
  [[nodiscard]] std::filesystem::path journal() const { return root_ / "batch.journal"; }
  void require() const { claim_.require_folder(); }
  [[nodiscard]] std::uint64_t journal_bytes() const { return journal_bytes_; }

 private:
  void go_on(const Job& job, std::vector<Row>& rows);
  void start_anew(const Job& job, const std::optional<Identity>& found);
  [[nodiscard]] std::vector<DumpFolder> earlier_dumps() const;

  std::filesystem::path root_;
  OutputClaim claim_;
  std::uint64_t journal_bytes_ = 0;
};

}  // namespace scree::batch

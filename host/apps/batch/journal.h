#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/apps/batch/job.h"
#include "host/apps/batch/table.h"
#include "host/base/output_file.h"

namespace scree::batch {

// A job's identity, then a line with a checksum for each run as it ends. A torn or damaged line costs only its run.
class Journal {
 public:
  // Replaces the file with one that has no runs.
  static void begin(const std::filesystem::path& file, const Identity& identity);
  // Nothing if the file is not a journal.
  static std::optional<Identity> identity_in(const std::filesystem::path& file);

  // Puts the runs that have ended for good in `rows`, which has a place for each run. Returns the length of the whole
  // lines.
  static std::uint64_t recover(const std::filesystem::path& file, std::vector<Row>& rows);

  Journal(const std::filesystem::path& file, std::uint64_t kept_bytes);

  // Each throws RunError. An append that fails leaves the file as it was.
  void append(const std::vector<Row>& rows);
  void sync() { file_.sync(); }

 private:
  OutputFile file_;
};

}  // namespace scree::batch

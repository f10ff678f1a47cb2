#include "host/batch/folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/batch/journal.h"
#include "host/frames/output_checks.h"

namespace scree::batch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDumps = "runs";

bool holds_anything(const fs::path& path) { return fs::exists(path) && !fs::is_empty(path); }

// Other files stay, and with them their folder.
void remove_dump(const DumpFolder& dump) {
  if (!is_manifest(dump.manifest())) return;
  dump.remove_frames_from(0);
  std::error_code not_empty;
  for (const fs::path& path : {dump.manifest(), dump.frames(), dump.root()}) fs::remove(path, not_empty);
}

std::string what_differs(const Identity& found, const Identity& wanted) {
  if (found.empty()) return "a batch that was partly removed";
  const auto line = std::ranges::mismatch(wanted, found).in1;
  return "a batch with another " + (line == wanted.end() ? "format" : line->substr(0, line->find(": ")));
}

}  // namespace

fs::path dump_folder(const fs::path& out, std::uint32_t run) { return out / kDumps / fmt::format("{:06}", run); }

BatchFolder::BatchFolder(const Job& job) : root_(job.options().out) {
  if (root_ == kStandardOutput) throw InputError("--out: a batch needs a folder, not standard output");
  try {
    claim(job);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("{}: cannot be used: {}; choose another folder", error.path1().string(), error.code().message()));
  }
}

void BatchFolder::claim(const Job& job) {
  const Options& options = job.options();
  lock_.emplace(root_);
  // The check makes a missing file for a moment, and a kill must not leave an empty table.
  std::vector<fs::path> files{journal().concat(kPartialSuffix)};
  for (const fs::path& file : {table(), journal()}) {
    if (fs::exists(file)) files.push_back(file);
  }
  check_outputs({.other_outputs = files, .inputs = {options.sweep}}, job.sweep().scene);
  const std::optional<Identity> found = Journal::identity_in(journal());
  if (!found) {
    refuse_other_files(options);
    fs::remove(table());
  } else if (options.overwrite) {
    Journal::begin(journal(), {});  // a kill must not leave a journal that vouches for what is gone
    remove_results();
  } else if (*found == job.identity()) {
    return;
  } else {
    throw InputError(fmt::format("{}: holds {}; choose another folder, or pass --overwrite to replace it",
                                 root_.string(), what_differs(*found, job.identity())));
  }
  Journal::begin(journal(), job.identity());
}

void BatchFolder::refuse_other_files(const Options& options) const {
  std::vector<fs::path> needed{journal(), table()};
  if (options.dumps) needed.push_back(root_ / kDumps);
  const auto taken = std::ranges::find_if(needed, holds_anything);
  if (taken == needed.end() || options.overwrite) return;
  throw InputError(
      fmt::format("{}: is not of a batch that can go on; choose another folder, or pass --overwrite", taken->string()));
}

void BatchFolder::remove_results() const {
  fs::remove(table());
  std::error_code ignored;  // there may be no dumps, or other files beside them
  for (const fs::directory_entry& entry : fs::directory_iterator(root_ / kDumps, ignored)) {
    const bool is_numbered = entry.path().filename().string().find_first_not_of("0123456789") == std::string::npos;
    if (is_numbered) remove_dump(DumpFolder(entry.path()));
  }
  if (fs::is_directory(fs::symlink_status(root_ / kDumps))) fs::remove(root_ / kDumps, ignored);
}

}  // namespace scree::batch

#include "host/io/frames/output_claim.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "host/base/input_file.h"
#include "host/base/output_file.h"
#include "host/io/frames/dump_folder.h"
#include "host/io/frames/manifest.h"
#include "scree/error.h"

// Permission bits mislead for root and on special file systems, so writing is tried wherever that does no harm.
namespace scree {
namespace {

namespace fs = std::filesystem;

// A lock of this name on a file itself is seen through its hard links too.
constexpr std::string_view kContents = "contents";

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: {}; choose another path", path.string(), cause));
}

[[noreturn]] void refuse_for_errno(const fs::path& path) {
  refuse(path, "cannot be written: " + std::generic_category().message(errno));
}

// Where writing to the path would lead, even through a link to a file that is not there yet.
fs::path destination(fs::path path) {
  if (path == kStandardOutput) return "/dev/stdout";
  path = past_dangling_links(path);
  if (fs::exists(path)) {
    std::error_code nameless;  // as a pipe is
    const fs::path real = fs::canonical(path, nameless);
    return nameless ? path : real;
  }
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  return real.has_filename() ? real : real.parent_path();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  struct stat first {};
  struct stat second {};
  if (::stat(a.c_str(), &first) != 0 || ::stat(b.c_str(), &second) != 0) return a == b;
  // A terminal or /dev/null holds nothing that could be replaced.
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino && !S_ISCHR(first.st_mode);
}

// For the sake of `output`.
void check_folder_writable(const fs::path& folder, const fs::path& output) {
  fs::path existing = destination(folder);
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) refuse(output, fmt::format("{} is a file, not a folder", existing.string()));
  // A file with no name leaves nothing behind if the program is killed here. Some file systems have none.
  if (const int nameless = ::open(existing.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600); nameless >= 0) {
    ::close(nameless);
    return;
  }
  std::string probe = (existing / ".scree-XXXXXX").string();
  if (::mkdtemp(probe.data()) == nullptr) refuse_for_errno(output);
  ::rmdir(probe.c_str());
}

void check_file_writable(const fs::path& file, const fs::path& dump) {
  if (file == kStandardOutput) return;
  if (fs::is_directory(file) || !file.has_filename()) refuse(file, "is a folder, not a file");
  const fs::path target = destination(file);
  const bool exists = fs::exists(target);
  if (exists && !fs::is_regular_file(target)) {
    // Opening and closing a pipe would tell its reader that the data had ended.
    if (::access(target.c_str(), W_OK) != 0) refuse_for_errno(file);
    return;
  }
  if (!fs::exists(target.parent_path())) {
    if (!dump.empty() && is_within(destination(dump), target.parent_path())) return;  // the dump will make it
    throw InputError(fmt::format("{}: its folder does not exist; make it, or choose another path", file.string()));
  }
  if (!exists) return check_folder_writable(target.parent_path(), file);
  const int descriptor = ::open(target.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) refuse_for_errno(file);
  ::close(descriptor);
}

void spare_dumps(const fs::path& file) {
  const fs::path target = destination(file);
  for (const fs::path& root : {target.parent_path(), target.parent_path().parent_path()}) {
    const DumpFolder dump(root);
    if (dump.uses(target) && is_manifest(dump.manifest())) refuse(file, "is needed by the frames in " + root.string());
  }
}

std::string head_of(const fs::path& file) { return file == kStandardOutput ? "" : first_bytes(file, 64); }

}  // namespace

// The scene's own file is the last. A checkpoint's folder may have been moved, with all of them.
std::vector<fs::path> inputs_of(const Scene& scene) {
  std::vector<fs::path> inputs(scene.source_files.begin(), scene.source_files.end());
  std::error_code ignored;
  if (!fs::is_regular_file(scene.source, ignored)) return inputs;
  const fs::path own = inputs.emplace_back(scene.source);
  for (const fs::path file : scene.source_files)
    inputs.push_back(own.parent_path() / file.lexically_relative(fs::path(scene.source_files.back()).parent_path()));
  return inputs;
}

OutputClaim::OutputClaim(OutputPaths paths) : paths_(std::move(paths)), files_(paths_.reserved) {
  if (paths_.folder == kStandardOutput) refuse(paths_.folder, "this needs a folder, not standard output");
  files_.insert(files_.end(), paths_.files.begin(), paths_.files.end());
  if (!paths_.checkpoint.empty())
    files_.insert(files_.end(), {paths_.checkpoint, partial_name(paths_.checkpoint, kPartialCheckpointSuffix)});
  std::erase(files_, fs::path());
  std::erase_if(paths_.inputs, [](const fs::path& input) {
    std::error_code ignored;
    return !fs::is_regular_file(input, ignored) && !fs::is_directory(input, ignored);
  });
  unlocked_ = files_;
  refusing_file_errors([this] {
    if (!paths_.folder.empty()) {
      check_folder();
      unlocked_.insert(unlocked_.begin(), paths_.folder);
    }
    check_files();
    lock_what_exists();
    std::ranges::for_each(files_, spare_dumps);
  });
  std::ranges::for_each(paths_.files, spare_stored);
}

void OutputClaim::check_files() const {
  for (auto file = files_.begin(); file != files_.end(); ++file) {
    const fs::path target = destination(*file);
    const auto is_output = [&](const fs::path& other) {
      return (other == kStandardOutput && *file == other) || is_same_file(target, destination(other));
    };
    if (std::ranges::any_of(paths_.inputs, [&](const fs::path& input) { return is_same_file(target, input); }))
      refuse(*file, "is an input of this run");
    if (std::any_of(files_.begin(), file, is_output)) refuse(*file, "is given for two outputs");
    if (paths_.checkpoint.empty()) check_file_writable(*file, paths_.folder);
  }
}

void OutputClaim::check_folder() const {
  const DumpFolder real(destination(paths_.folder));
  for (const fs::path& file : files_) {
    if (real.uses(destination(file)) || is_within(real.root(), destination(file)))
      refuse(file, "is needed by the frames in " + paths_.folder.string());
  }
  check_folder_writable(paths_.folder, paths_.folder);
}

void OutputClaim::lock_what_exists() {
  for (const fs::path& path : std::exchange(unlocked_, {})) {
    if (path == kStandardOutput || fs::is_other(path)) continue;
    const fs::path target = path == paths_.folder ? destination(path) / "." : destination(path);
    if (!fs::exists(target.parent_path())) {
      unlocked_.push_back(path);
      continue;
    }
    PathLock::Use use = paths_.checkpoint.empty() ? PathLock::Use::kOwn : PathLock::Use::kBorrow;
    if (std::ranges::count(paths_.reserved, path) > 0) use = PathLock::Use::kLend;
    const bool is_open =
        fs::is_regular_file(target) && PathLock(target / kContents, PathLock::Use::kOwn).is_contested();
    if (locks_.emplace_back(target, use).is_contested() || is_open) {
      throw InputError(path.string() +
                       ": another run is writing there now; let it end, close its Recorder, or choose another path");
    }
  }
}

void OutputClaim::spare_inputs(const fs::path& folder) const {
  refusing_file_errors([&] {
    const DumpFolder real(destination(folder));
    for (const fs::path& input : paths_.inputs) {
      if (is_same_file(real.root(), input) || real.uses(destination(input)))
        refuse(folder, "holds an input of this run");
    }
  });
}

void OutputClaim::make_folder() {
  if (paths_.folder.empty()) return;
  refusing_file_errors([this] {
    fs::create_directories(destination(paths_.folder));
    lock_what_exists();
  });
}

void OutputClaim::lock_open_files() {
  std::error_code ignored;
  for (const fs::path& file : paths_.files) {
    if (file != kStandardOutput && fs::is_regular_file(file, ignored))
      locks_.emplace_back(file / kContents, PathLock::Use::kOwn);
  }
}

void OutputClaim::require_folder() const {
  if (std::ranges::none_of(locks_, &PathLock::has_lost_its_folder)) return;
  throw RunError(paths_.folder.string() + ": was moved or removed while this run was writing there");
}

void check_folder_writable(const fs::path& folder) {
  refusing_file_errors([&] { check_folder_writable(folder, folder); });
}

void spare_stored(const fs::path& file) {
  const std::string head = head_of(file);
  if (begins_as_checkpoint(head)) refuse(file, "holds a checkpoint");
  if (head.starts_with(kJournalTitle)) refuse(file, "holds the journal of a batch");
}

bool holds_checkpoint(const fs::path& file) {
  const std::string head = head_of(file);
  if (!head.empty() && !begins_as_checkpoint(head)) refuse(file, "holds something other than a checkpoint");
  return !head.empty();
}

bool begins_as_checkpoint(std::string_view bytes) {
  const auto names = [head = bytes.substr(0, 64)](const char* root) {
    return head.find(root) != std::string_view::npos;
  };
  return bytes.starts_with("PK") && (names("scene.") || names("scenes."));
}

void require_overwrite(bool overwrite, const fs::path& path, std::string_view held, std::string_view remedy) {
  if (overwrite) return;
  throw InputError(fmt::format("{}: holds {}; {}, or pass --overwrite to replace it", path.string(), held, remedy));
}

void require_overwrite_to_share(bool overwrite, const fs::path& folder) {
  if (overwrite) return;
  throw InputError(folder.string() +
                   ": holds other files; choose another folder, or pass --overwrite to write beside them");
}

}  // namespace scree

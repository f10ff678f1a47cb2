#include "host/base/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "host/base/input_file.h"
#include "scree/error.h"

namespace scree {
namespace {

std::string_view remedy(int cause) {
  switch (cause) {
    case ENOSPC:
    case EDQUOT:
      return "; free some space, or write fewer frames";
    case EFBIG:
      return "; raise the limit on file size (ulimit -f), or write less";
    case EPIPE:
      return "; the program that was reading it has closed it";
    default:
      return "";
  }
}

[[noreturn]] void fail(const std::filesystem::path& path, int cause = errno) {
  throw RunError(fmt::format("{}: cannot write: {}{}", path == kStandardOutput ? "standard output" : path.string(),
                             std::generic_category().message(cause), remedy(cause)));
}

std::uint64_t fill_or_remove(const std::filesystem::path& partial, const std::function<void(OutputFile&)>& fill) {
  try {
    OutputFile file(partial);
    fill(file);
    file.close();
    return file.size();
  } catch (...) {
    ::unlink(partial.c_str());
    throw;
  }
}

void rename_or_remove(const std::filesystem::path& partial, const std::filesystem::path& path) {
  if (std::rename(partial.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  ::unlink(partial.c_str());
  fail(path, cause);
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : OutputFile(std::move(path), {}) { crc_.reset(); }

OutputFile::OutputFile(std::filesystem::path path, const OutputMark& kept)
    : path_(std::move(path)), crc_(static_cast<std::uint32_t>(kept.checksum)) {
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (kept.size == 0 ? O_TRUNC : 0);
  descriptor_ =
      path_ == kStandardOutput ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path_.c_str(), flags, 0666);
  if (descriptor_ < 0) fail(path_);
  if (kept.size == 0 || cut_to(kept.size)) return;
  ::close(descriptor_);
  fail(path_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  if (crc_) crc_ = extend_crc(*crc_, bytes);
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail(path_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
    size_ += static_cast<std::uint64_t>(written);
  }
}

void OutputFile::append_whole(const std::function<void()>& writes) {
  const std::uint64_t before = size_;
  try {
    writes();
  } catch (const RunError&) {
    cut_to(before);
    throw;
  }
}

bool OutputFile::cut_to(std::uint64_t size) {
  // Standard output may be a file that held something before we started.
  if (path_ == kStandardOutput || ::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) return false;
  size_ = size;
  return ::lseek(descriptor_, 0, SEEK_END) >= 0;
}

void OutputFile::sync() {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail(path_);
}

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(path_);
}

std::filesystem::path partial_name(std::filesystem::path path, std::string_view suffix) { return path += suffix; }

std::uint64_t write_partial(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill) {
  return fill_or_remove(partial_name(path), fill);
}

void put_in_place(const std::filesystem::path& path) { rename_or_remove(partial_name(path), path); }

void write_whole(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill) {
  write_partial(path, fill);
  put_in_place(path);
}

void write_durably(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill,
                   std::string_view suffix) {
  const std::filesystem::path target = durable_target(path);
  fill_or_remove(partial_name(target, suffix), [&](OutputFile& file) {
    fill(file);
    file.sync();
  });
  rename_or_remove(partial_name(target, suffix), target);
}

std::filesystem::path durable_target(const std::filesystem::path& path) {
  try {
    std::filesystem::path target = std::filesystem::weakly_canonical(past_dangling_links(path));
    if (path == kStandardOutput || (std::filesystem::exists(target) && !std::filesystem::is_regular_file(target))) {
      throw RunError(path.string() + ": cannot write: it is not a regular file");
    }
    return target;
  } catch (const std::filesystem::filesystem_error& error) {
    throw RunError(fmt::format("{}: cannot write: {}", path.string(), error.code().message()));
  }
}

// One call for a folder's whole file system is far quicker than one for each of thousands of frames.
void sync_to_disk(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  if (!is_folder && !std::filesystem::is_regular_file(path, ignored)) return;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  const int cause = (is_folder ? ::syncfs(descriptor) : ::fsync(descriptor)) == 0 ? 0 : errno;
  ::close(descriptor);
  if (cause != 0 && cause != EINVAL) fail(path, cause);
}

void refusing_file_errors(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(
        fmt::format("{}: cannot be used: {}; choose another path", error.path1().string(), error.code().message()));
  }
}

void failing_on_file_errors(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::filesystem::filesystem_error& error) {
    fail(error.path1(), error.code().value());
  }
}

std::filesystem::path past_dangling_links(std::filesystem::path path) {
  // exists() throws on a loop of links.
  while (!std::filesystem::exists(path) && std::filesystem::is_symlink(path)) {
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

}  // namespace scree

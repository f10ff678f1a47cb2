#include "host/frames/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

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

[[noreturn]] void fail(const std::filesystem::path& path) {
  const int cause = errno;
  throw RunError(fmt::format("{}: cannot write: {}{}", path == kStandardOutput ? "standard output" : path.string(),
                             std::generic_category().message(cause), remedy(cause)));
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  descriptor_ = path_ == kStandardOutput ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : ::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail(path_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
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

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(path_);
}

void write_whole(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill) {
  std::filesystem::path partial = path;
  partial += kPartialSuffix;
  try {
    OutputFile file(partial);
    fill(file);
    file.close();
    if (std::rename(partial.c_str(), path.c_str()) != 0) fail(path);
  } catch (...) {
    ::unlink(partial.c_str());
    throw;
  }
}

}  // namespace scree

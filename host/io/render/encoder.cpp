#include "host/io/render/encoder.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

#include "host/base/output_file.h"
#include "scree/error.h"

namespace scree::render {
namespace {

[[noreturn]] void cannot_start(int cause) {
  if (cause == ENOENT) throw RunError("an MP4 needs ffmpeg, which is not on the PATH; install it, or ask for a PNG");
  throw RunError("cannot start ffmpeg: " + std::generic_category().message(cause));
}

// A dt such as 0.0166667 means 60 frames a second.
std::string rate_text(double rate) {
  return fmt::format("{:.9g}", std::abs(rate - std::round(rate)) < 1e-4 * rate ? std::round(rate) : rate);
}

// "file:" keeps a name from being taken for a flag or a protocol. Players assume BT.709 and limited range.
std::vector<std::string> command_for(const std::filesystem::path& file, std::uint32_t width, std::uint32_t height,
                                     double rate) {
  // clang-format off
  return {"ffmpeg", "-nostdin", "-loglevel", "error", "-xerror", "-y",
          "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", fmt::format("{}x{}", width, height),
          "-framerate", rate_text(rate), "-i", "pipe:0",
          "-vf", "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd", "-pix_fmt", "yuv420p",
          "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv",
          "-c:v", "libx264", "-crf", "18", "-movflags", "+faststart", "-f", "mp4", "file:" + file.string()};
  // clang-format on
}

// ffmpeg can end with status 0 after it has failed to write the file's end. A whole MP4 is a row of boxes, each of
// which starts with its size and its type, and one is the index.
bool is_whole_mp4(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  const auto next_word = [&stream] {
    std::uint32_t word = 0;
    stream.read(reinterpret_cast<char*>(&word), sizeof(word));
    return std::uint64_t{ntohl(word)};
  };
  constexpr std::uint64_t kIndex = 0x6D6F6F76;  // "moov"
  std::error_code ignored;
  const std::uint64_t end = std::filesystem::file_size(file, ignored);
  bool has_index = false;
  for (std::uint64_t at = 0; at < end;) {
    stream.seekg(static_cast<std::streamoff>(at));
    std::uint64_t size = next_word();
    has_index |= next_word() == kIndex;
    if (size == 1) {
      size = next_word() << 32U;
      size |= next_word();
    }
    if (size < 8 || size > end - at) return false;
    at += size;
  }
  return has_index;
}

}  // namespace

void Encoder::Descriptor::close() {
  if (number >= 0) ::close(std::exchange(number, -1));
}

// Unlike a pipe, a socket can be written to without a SIGPIPE if ffmpeg has gone.
Encoder::Encoder(std::filesystem::path file, std::uint32_t width, std::uint32_t height, double rate)
    : file_(std::move(file)), partial_(partial_name(file_)) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(errno);
  Descriptor input;
  input.number = ends[0];
  pictures_.number = ends[1];
  log_.number = ::memfd_create("ffmpeg's errors", MFD_CLOEXEC);
  if (log_.number < 0) cannot_start(errno);
  start(command_for(partial_, width, height, rate), input.number);
}

Encoder::~Encoder() {
  if (child_ > 0) {
    ::kill(child_, SIGKILL);
    wait();
  }
  ::unlink(partial_.c_str());
}

// In a process group of its own it gets no Ctrl-C, which it would answer by finishing a shorter video.
void Encoder::start(const std::vector<std::string>& command, int input) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](const auto& word) { return const_cast<char*>(word.c_str()); });
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, log_.number, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, log_.number, STDERR_FILENO);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int cause = ::posix_spawnp(&child_, arguments[0], &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) cannot_start(cause);
}

void Encoder::add(const Picture& picture) {
  for (std::size_t done = 0; done < picture.rgb.size();) {
    const ssize_t sent = ::send(pictures_.number, &picture.rgb[done], picture.rgb.size() - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail(wait());
    done += static_cast<std::size_t>(std::max<ssize_t>(sent, 0));
  }
}

void Encoder::finish() {
  const int status = wait();
  if (status != 0 || !is_whole_mp4(partial_)) fail(status);
  put_in_place(file_);
}

int Encoder::wait() {
  pictures_.close();
  int status = 0;
  while (::waitpid(child_, &status, 0) < 0 && errno == EINTR) {
  }
  child_ = 0;
  return status;
}

// The first line names the cause, and the others what came of it.
void Encoder::fail(int status) const {
  std::string cause(400, '\0');
  cause.resize(static_cast<std::size_t>(std::max<ssize_t>(::pread(log_.number, cause.data(), cause.size(), 0), 0)));
  cause.resize(std::min(cause.find('\n'), cause.size()));
  if (cause.empty()) {
    cause = WIFSIGNALED(status) ? fmt::format("it was killed by signal {}", WTERMSIG(status))
                                : fmt::format("it ended with status {}", WEXITSTATUS(status));
  }
  throw RunError(fmt::format("{}: ffmpeg failed: {}", file_.string(), cause));
}

}  // namespace scree::render

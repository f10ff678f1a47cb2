#include "host/apps/common/console.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "scree/error.h"

namespace scree::cli {

void print_note(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_result(std::string_view text, const std::filesystem::path& file) {
  const bool is_standard = file == "-";
  std::FILE* const stream = is_standard ? stdout : std::fopen(file.c_str(), "we");
  if (stream != nullptr) {
    const bool written = std::fwrite(text.data(), 1, text.size(), stream) == text.size();
    const bool flushed = (is_standard ? std::fflush(stream) : std::fclose(stream)) == 0;
    if (written && flushed) return;
  }
  const std::string cause = std::generic_category().message(errno);
  throw RunError(fmt::format("{}: cannot write: {}", is_standard ? "standard output" : file.string(), cause));
}

int terminal_width() {
  const char* const kind = std::getenv("TERM");
  winsize size{};
  if ((kind != nullptr && std::string_view(kind) == "dumb") || ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace scree::cli

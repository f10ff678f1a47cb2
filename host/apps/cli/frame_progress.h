#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/apps/common/clock.h"
#include "host/apps/common/console.h"
#include "host/apps/common/text.h"

namespace scree::cli {

// One line that is redrawn on a terminal, and an occasional line in a log.
class FrameProgress {
 public:
  FrameProgress() = default;
  FrameProgress(const FrameProgress&) = delete;
  FrameProgress& operator=(const FrameProgress&) = delete;
  ~FrameProgress() {
    if (redraws_ && done_ > 0) print_note(kErase);
  }

  void update(std::uint64_t done, std::uint64_t frames) {
    const double elapsed = seconds_since(start_);
    const bool is_first = std::exchange(done_, done) == 0;
    if (!is_first && elapsed - shown_at_ < (redraws_ ? 0.2 : std::max(5.0, 0.05 * elapsed))) return;
    shown_at_ = elapsed;
    std::string line = fmt::format("frame {} of {}", count_text(done), count_text(frames));
    const double left = elapsed * static_cast<double>(frames - done) / static_cast<double>(done);
    if (!is_first) line += fmt::format(", {} left", duration_text(std::ceil(left)));
    print_note(redraws_ ? kErase + line : line + '\n');
  }

  [[nodiscard]] std::uint64_t done() const { return done_; }

 private:
  static constexpr const char* kErase = "\r\x1b[K";

  Clock::time_point start_ = Clock::now();
  bool redraws_ = terminal_width() > 0;
  double shown_at_ = 0;
  std::uint64_t done_ = 0;
};

}  // namespace scree::cli

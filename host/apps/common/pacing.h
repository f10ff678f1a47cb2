#pragma once

#include <cstdint>
#include <optional>
#include <string>

// These classes are told the time, in seconds, and read no clock.
namespace scree::cli {

// Sizes the runs of steps: long enough that waiting for a GPU costs nothing, short enough that Ctrl-C is prompt.
class Pacer {
 public:
  [[nodiscard]] std::uint64_t run_length() const { return run_length_; }
  void measured(std::uint64_t steps, double seconds);

 private:
  std::uint64_t run_length_ = 1;
};

// When to write a checkpoint: at the interval given, or else as often as costs little.
class CheckpointTimer {
 public:
  explicit CheckpointTimer(std::optional<double> interval) : interval_(interval) { written(0, 0); }

  [[nodiscard]] bool is_due(double elapsed) const { return elapsed >= due_at_; }
  void written(double began, double ended);

 private:
  std::optional<double> interval_;
  double due_at_ = 0;
};

// One line that is redrawn on a terminal, and an occasional line in a log.
class Progress {
 public:
  // A width of 0 means that there is no terminal.
  Progress(std::uint64_t last_step, int terminal_width, std::uint64_t first_step = 0)
      : last_step_(last_step), terminal_width_(terminal_width), shown_step_(first_step) {}

  // What to print, often nothing, when `step` is reached `elapsed` after the start.
  [[nodiscard]] std::string update(std::uint64_t step, double elapsed);
  // What to print to leave a clean line.
  [[nodiscard]] std::string erase() const;

 private:
  std::uint64_t last_step_;
  int terminal_width_;
  std::uint64_t shown_step_;
  double shown_at_ = 0;
  std::optional<double> seconds_per_step_;
};

// The same for the runs of a batch. Runs differ, so the time left is by the mean rate.
class BatchProgress {
 public:
  BatchProgress(std::uint64_t runs, std::uint64_t done_before, int terminal_width)
      : runs_(runs), done_before_(done_before), terminal_width_(terminal_width) {}

  // `under_way` counts the runs that have begun by the share of their steps that is done.
  [[nodiscard]] std::string update(std::uint64_t done, std::uint64_t failed, double under_way, double elapsed);
  [[nodiscard]] std::string erase() const;

 private:
  std::uint64_t runs_;
  std::uint64_t done_before_;
  int terminal_width_;
  double shown_at_ = 0;
};

}  // namespace scree::cli

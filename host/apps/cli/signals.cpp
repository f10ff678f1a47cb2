#include "host/apps/cli/signals.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace scree::cli {
namespace {

// One request often arrives twice at once: `timeout` signals both the process and its group.
constexpr std::int64_t kRepeatMilliseconds = 1000;

std::atomic<int> first_signal{0};
std::atomic<std::int64_t> first_signal_at{0};
static_assert(std::atomic<std::int64_t>::is_always_lock_free);

void on_stop_signal(int number) {
  timespec clock{};
  ::clock_gettime(CLOCK_MONOTONIC, &clock);
  const std::int64_t now = std::int64_t{clock.tv_sec} * 1000 + clock.tv_nsec / 1'000'000;
  // A terminal that closes is no sign of impatience, so SIGHUP never kills.
  if (first_signal == 0) {
    first_signal_at = now;
    first_signal = number;
  } else if (number != SIGHUP && now - first_signal_at >= kRepeatMilliseconds) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void turn_write_signals_into_errors() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  struct sigaction hang_up {};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);
}

const char* stop_signal() {
  if (first_signal == 0) return nullptr;
  if (first_signal == SIGHUP) return "SIGHUP";
  return first_signal == SIGINT ? "SIGINT" : "SIGTERM";
}

}  // namespace scree::cli

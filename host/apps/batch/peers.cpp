#include "host/apps/batch/peers.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "host/apps/common/console.h"

namespace scree::batch {
namespace {

constexpr double kPatienceSeconds = 20;
constexpr std::chrono::microseconds kShortestNap{50};
constexpr std::chrono::microseconds kLongestNap{2000};

}  // namespace

std::optional<Network::Message> Peers::poll() {
  if (network_ == nullptr) return std::nullopt;
  if (!signalled_at_ && observer_.stop_signal() != nullptr) signalled_at_ = cli::Clock::now();
  if (signalled_at_ && cli::seconds_since(*signalled_at_) > kPatienceSeconds) {
    cli::print_note("scree: a rank does not answer; the same command goes on with the runs that are left\n");
    network_->abort();
  }
  return network_->poll();
}

Network::Message Peers::wait() {
  for (auto nap = kShortestNap;; nap = std::min(2 * nap, kLongestNap)) {
    if (std::optional<Network::Message> message = poll()) return std::move(*message);
    std::this_thread::sleep_for(nap);
  }
}

}  // namespace scree::batch

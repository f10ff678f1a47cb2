#pragma once

#include <optional>
#include <utility>

#include "host/apps/batch/batch.h"
#include "host/apps/batch/messages.h"
#include "host/apps/batch/network.h"
#include "host/apps/common/clock.h"

namespace scree::batch {

// The other ranks, of which there may be none. One thread at a time may use it.
class Peers {
 public:
  Peers(Network* network, const Observer& observer) : network_(network), observer_(observer) {}

  [[nodiscard]] int rank() const { return network_ != nullptr ? network_->rank() : 0; }
  [[nodiscard]] int size() const { return network_ != nullptr ? network_->size() : 1; }

  template <class Message>
  void send(int rank, Message message) {
    network_->send(rank, encode(std::move(message)));
  }
  // Each ends the job if it is still called long after a signal: that came because a rank has died.
  std::optional<Network::Message> poll();
  Network::Message wait();

 private:
  Network* network_;
  const Observer& observer_;
  std::optional<cli::Clock::time_point> signalled_at_;
};

}  // namespace scree::batch

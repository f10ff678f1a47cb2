#pragma once

#include <optional>
#include <string>
#include <vector>

// All that the program knows of the MPI plug-in.
namespace scree::batch {

// One thread at a time may use it. A failure ends the whole job. Its destructor waits for every rank's.
class Network {
 public:
  struct Message {
    int rank;
    std::string bytes;
  };

  struct Neighbours {
    std::vector<std::string> texts;  // by local rank
    int own;
  };

  virtual ~Network() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  // Every rank calls it with a text of the same length, and gets those of the ranks on its node.
  virtual Neighbours share_on_node(const std::string& text) = 0;
  virtual void send(int rank, const std::string& bytes) = 0;
  // It does not wait, since MPI waits by spinning on a core.
  virtual std::optional<Message> poll() = 0;
  virtual void abort() = 0;
};

}  // namespace scree::batch

// Null if this MPI cannot be used from several threads in turn. The number changes with the class.
extern "C" scree::batch::Network* scree_join_network_1();

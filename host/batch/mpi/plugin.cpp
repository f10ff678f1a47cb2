#include <mpi.h>

#include "host/batch/network.h"

namespace scree::batch {
namespace {

constexpr int kTag = 0;

int rank_in(MPI_Comm group) {
  int rank = 0;
  MPI_Comm_rank(group, &rank);
  return rank;
}

int size_of(MPI_Comm group) {
  int size = 0;
  MPI_Comm_size(group, &size);
  return size;
}

// No result is checked, as MPI's default is to end the job on an error.
class MpiNetwork final : public Network {
 public:
  ~MpiNetwork() override { MPI_Finalize(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  Neighbours share_on_node(const std::string& text) override {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    const auto length = static_cast<int>(text.size());
    std::string all(text.size() * static_cast<std::size_t>(size_of(node)), '\0');
    MPI_Allgather(text.data(), length, MPI_CHAR, all.data(), length, MPI_CHAR, node);
    Neighbours neighbours{{}, rank_in(node)};
    for (std::size_t at = 0; at < all.size(); at += text.size())
      neighbours.texts.push_back(all.substr(at, text.size()));
    MPI_Comm_free(&node);
    return neighbours;
  }

  void send(int rank, const std::string& bytes) override {
    MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_CHAR, rank, kTag, MPI_COMM_WORLD);
  }

  std::optional<Message> poll() override {
    int found = 0;
    MPI_Status status;
    // A probe that finds nothing may be the one that takes a message in.
    for (int probe = 0; probe < 2 && found == 0; ++probe) {
      MPI_Iprobe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &found, &status);
    }
    if (found == 0) return std::nullopt;
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message message{status.MPI_SOURCE, std::string(static_cast<std::size_t>(length), '\0')};
    MPI_Recv(message.bytes.data(), length, MPI_CHAR, message.rank, kTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  void abort() override { MPI_Abort(MPI_COMM_WORLD, 1); }

 private:
  int rank_ = rank_in(MPI_COMM_WORLD);
  int size_ = size_of(MPI_COMM_WORLD);
};

}  // namespace
}  // namespace scree::batch

scree::batch::Network* scree_join_network_1() {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  return provided < MPI_THREAD_SERIALIZED ? nullptr : new scree::batch::MpiNetwork;
}

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>

#include "host/apps/batch/network.h"

namespace scree::batch {
namespace {

constexpr int kTag = 0;
constexpr std::chrono::milliseconds kBetweenRollCalls{250};
constexpr std::chrono::milliseconds kWatchNap{5};
constexpr std::chrono::microseconds kMessageNap{50};

// How long a rank may be silent before it counts as dead.
std::chrono::seconds read_patience() {
  const char* const text = std::getenv("SCREE_MPI_TIMEOUT");
  const auto seconds = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  return std::chrono::seconds(seconds > 0 ? std::min(seconds, 1'000'000L) : 60);
}

bool is_complete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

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
  MpiNetwork() {
    MPI_Comm_dup(MPI_COMM_WORLD, &roll_);
    watcher_ = std::thread([this] { watch(); });
  }

  // No rank waits in MPI_Finalize while others work. If one died then, Open MPI 4.1's mpirun could hang or crash.
  ~MpiNetwork() override {
    done_.set_value();
    watcher_.join();
    ::alarm(static_cast<unsigned>(patience_.count()));  // a rank may still die in there
    MPI_Finalize();
    ::alarm(0);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  Neighbours share_on_node(const std::string& text) override {
    const std::scoped_lock lock(mutex_);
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
    std::unique_lock lock(mutex_);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_CHAR, rank, kTag, MPI_COMM_WORLD, &request);
    // The receiver may be busy for long, and the watcher must answer meanwhile.
    while (!is_complete(request)) {
      lock.unlock();
      std::this_thread::sleep_for(kMessageNap);
      lock.lock();
    }
  }

  std::optional<Message> poll() override {
    const std::scoped_lock lock(mutex_);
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

  void abort() override {
    const std::scoped_lock lock(mutex_);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

 private:
  // Not every launcher ends a job when a rank dies. So the ranks hold roll calls, until all of them are done.
  void watch() {
    const std::future<void> own_work = done_.get_future();
    for (int all_done = 0; all_done == 0;) {
      const int done = own_work.wait_for(kBetweenRollCalls) == std::future_status::ready ? 1 : 0;
      MPI_Request call = MPI_REQUEST_NULL;
      retry_or_exit([&] { return MPI_Iallreduce(&done, &all_done, 1, MPI_INT, MPI_MIN, roll_, &call) == MPI_SUCCESS; });
      retry_or_exit([&] { return is_complete(call); });
    }
  }

  // It counts naps and reads no clock, so that a suspended job can go on.
  template <class Attempt>
  void retry_or_exit(const Attempt& attempt) {
    for (auto naps = patience_ / kWatchNap; naps > 0; --naps) {
      if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && attempt()) return;
      std::this_thread::sleep_for(kWatchNap);
    }
    if (rank_ < 2) {  // one death leaves one of these two to tell it
      std::fputs("scree: a rank does not answer; the same command goes on with the runs that are left\n", stderr);
    }
    std::_Exit(1);  // MPI_Abort would need the launcher
  }

  int rank_ = rank_in(MPI_COMM_WORLD);
  int size_ = size_of(MPI_COMM_WORLD);
  std::chrono::seconds patience_ = read_patience();
  MPI_Comm roll_ = MPI_COMM_NULL;
  std::mutex mutex_;  // around each call of MPI
  std::promise<void> done_;
  std::thread watcher_;
};

}  // namespace
}  // namespace scree::batch

scree::batch::Network* scree_join_network_1() {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  return provided < MPI_THREAD_SERIALIZED ? nullptr : new scree::batch::MpiNetwork;
}

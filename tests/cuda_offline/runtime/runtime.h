#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "tests/cuda_offline/ptx/machine.h"
#include "tests/cuda_offline/runtime/emulator.h"

namespace scree::emulator {

// Few, so that grid-stride loops go round more than once, but enough for blocks to wait for each other.
inline constexpr unsigned kMultiprocessors = 2;

class Refusal : public std::runtime_error {
 public:
  Refusal(cudaError_t code, const std::string& why) : std::runtime_error(why), code_(code) {}
  [[nodiscard]] cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

inline void require(bool condition, cudaError_t code, const char* otherwise) {
  if (!condition) throw Refusal(code, otherwise);
}

using Work = std::function<void()>;

struct Capture {
  cudaStreamCaptureMode mode;
  std::thread::id thread;
  std::vector<Work> nodes{};
  bool invalidated = false;
};

// Work runs as late as it may: when the host waits for it. So a missing wait gives a wrong result every time.
struct Stream {
  bool blocking = true;
  int card = 0;
  std::deque<Work> pending{};
  std::uint64_t queued = 0;  // so far, done or not
  std::optional<Capture> capture{};
};

// A point in a stream.
struct Event {
  cudaStream_t stream = nullptr;
  std::uint64_t queued = 0;
};

struct Graph {
  struct Node {
    std::function<Work()> instantiate;
    std::vector<cudaGraphNode_t> after{};
  };

  int card = 0;
  bool has_conditionals = false;
  std::map<cudaGraphNode_t, Node> nodes{};
  std::deque<cudaGraph_t> bodies{};  // which it owns
  std::vector<cudaGraphConditionalHandle> conditions{};
};

struct GraphExec {
  int card;
  Work work;
};

struct Condition {
  std::optional<unsigned> at_launch;
  std::optional<unsigned> value{};
  bool has_node = false;
};

struct Allocation {
  std::size_t bytes;
  int card;
};

// Live objects by handle. Handles are never used twice.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is opaque
    return objects_.emplace(reinterpret_cast<Handle>(next_ += 16), std::move(object)).first->first;
  }
  Object& at(Handle handle) {
    require(objects_.contains(handle), cudaErrorInvalidResourceHandle, "the handle is not that of a live object");
    return objects_.at(handle);
  }
  void remove(Handle handle) {
    at(handle);
    objects_.erase(handle);
  }
  std::map<Handle, Object>& all() { return objects_; }

 private:
  std::map<Handle, Object> objects_;
  std::uintptr_t next_ = 0;
};

// All that reset() discards, of every card.
struct Device {
  Options options;
  Counts counts;
  ptx::Memory memory;
  std::map<std::uint64_t, Allocation> allocations;
  std::size_t allocated_bytes = 0;
  std::optional<std::uint64_t> failing_allocation;
  std::map<const std::byte*, std::vector<std::byte>> pinned;
  Stream legacy_stream;
  Handles<cudaStream_t, Stream> streams;
  Handles<cudaEvent_t, Event> events;
  Handles<cudaGraph_t, Graph> graphs;
  Handles<cudaGraphExec_t, GraphExec> graph_execs;
  std::uintptr_t graph_nodes = 0;  // made so far
  std::vector<Condition> conditions;
  int captures_to_spoil = 0;
  std::map<std::thread::id, int> current_cards;
  std::map<const void*, ptx::Machine> machines;  // by fat binary
  std::vector<std::string> complaints;
  cudaError_t last_error = cudaSuccess;
  std::optional<Refusal> fault;  // of device work: it stays, and fails every later call
};

Device& device();
int& current_card();

// Runs the body of a runtime call under the lock, and turns a refusal into its error code.
cudaError_t api_call(const char* name, const std::function<void()>& body);

void enqueue(cudaStream_t stream, Work work);
// For kernels and graphs, which a stream takes only while its card is the current one.
void require_current(cudaStream_t stream);
// A launch on the current card, with its arguments as they are now.
Work kernel_work(const void* host_function, dim3 grid, dim3 block, std::size_t shared_bytes, void** arguments,
                 bool is_cooperative = false);
cudaGraph_t graph_of(std::vector<Work> nodes, int card);
void set_conditional(std::uint64_t handle, std::uint32_t value);
void wait_for(cudaStream_t stream);
void wait_for_device();
// For calls that a capture forbids: they also spoil it.
void require_no_capture();

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

// The host's view of device memory. Throws ptx::Fault as a kernel would.
template <class T>
std::span<T> device_array(T* pointer, std::size_t count) {
  if (count == 0) return {};
  if (address_of(pointer) % alignof(T) != 0) throw ptx::Fault(ptx::Fault::Kind::kMisaligned, "an array is misaligned");
  return {
      reinterpret_cast<T*>(device().memory.bytes(address_of(pointer), count * sizeof(T), ptx::Space::kGlobal).data()),
      count};
}

}  // namespace scree::emulator

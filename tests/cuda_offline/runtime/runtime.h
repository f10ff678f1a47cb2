#pragma once

#include <cuda_runtime_api.h>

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
  std::vector<Work> pending{};
  std::optional<Capture> capture{};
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

// All that reset() discards.
struct Device {
  Options options;
  Counts counts;
  ptx::Memory memory;
  std::map<std::uint64_t, std::size_t> allocations;
  std::size_t allocated_bytes = 0;
  std::optional<std::uint64_t> failing_allocation;
  std::map<const std::byte*, std::vector<std::byte>> pinned;
  Stream legacy_stream;
  Handles<cudaStream_t, Stream> streams;
  Handles<cudaGraph_t, std::vector<Work>> graphs;
  Handles<cudaGraphExec_t, std::vector<Work>> graph_execs;
  std::map<const void*, ptx::Machine> machines;  // by fat binary
  std::vector<std::string> complaints;
  cudaError_t last_error = cudaSuccess;
  std::optional<Refusal> fault;  // of device work: it stays, and fails every later call
};

Device& device();

// Runs the body of a runtime call under the lock, and turns a refusal into its error code.
cudaError_t api_call(const char* name, const std::function<void()>& body);

void enqueue(cudaStream_t stream, Work work);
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

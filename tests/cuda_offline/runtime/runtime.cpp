// The device itself, and errors.
#include "tests/cuda_offline/runtime/runtime.h"

#include <mutex>
#include <string_view>
#include <utility>

namespace scree::emulator {
namespace {

std::recursive_mutex& lock() {
  static std::recursive_mutex mutex;
  return mutex;
}

void require_card(int index) {
  require(index >= 0 && index < device().options.cards, cudaErrorInvalidDevice, "there is no such card");
}

}  // namespace

Device& device() {
  static Device instance;
  return instance;
}

int& current_card() { return device().current_cards[std::this_thread::get_id()]; }

void reset(Options options) {
  device() = {};
  device().memory.set_poison(options.poison);
  device().options = std::move(options);
}

void fail_allocation(std::uint64_t after) { device().failing_allocation = device().counts.allocations + after; }
void spoil_captures(int count) { device().captures_to_spoil = count; }
std::vector<std::string> complaints() { return device().complaints; }
Counts counts() { return device().counts; }

std::size_t live_objects() {
  Device& d = device();
  return d.allocations.size() + d.pinned.size() + d.streams.all().size() + d.events.all().size() +
         d.graphs.all().size() + d.graph_execs.all().size();
}

cudaError_t api_call(const char* name, const std::function<void()>& body) {
  const std::scoped_lock guard(lock());
  Device& d = device();
  if (d.fault) return d.fault->code();
  try {
    require(d.options.has_driver, cudaErrorInsufficientDriver, "there is no driver");
    body();
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    d.complaints.push_back(std::string(name) + ": " + refusal.what());
    return d.last_error = refusal.code();
  } catch (const ptx::Fault& fault) {  // of a pointer that the call itself checks
    d.complaints.push_back(std::string(name) + ": " + fault.what());
    return d.last_error = cudaErrorInvalidValue;
  }
}

}  // namespace scree::emulator

namespace em = scree::emulator;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): NVIDIA's names

cudaError_t cudaPeekAtLastError() {
  const auto& fault = em::device().fault;
  return fault ? fault->code() : em::device().last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  em::device().last_error = cudaSuccess;
  return error;
}

// Gives the stand-in's own reason, so that the product's message carries it into a test's log.
const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaSuccess) return "no error";
  return em::device().complaints.empty() ? "unknown error" : em::device().complaints.back().c_str();
}

extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  return em::api_call(__func__, [&] { *count = em::device().options.cards; });
}

cudaError_t cudaSetDevice(int index) {
  return em::api_call(__func__, [&] {
    em::require_card(index);
    em::current_card() = index;
  });
}

cudaError_t cudaGetDevice(int* index) {
  return em::api_call(__func__, [&] { *index = em::current_card(); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int index) {
  return em::api_call(__func__, [&] {
    em::require_card(index);
    const std::map<cudaDeviceAttr, int> known{{cudaDevAttrMultiProcessorCount, em::kMultiprocessors},
                                              {cudaDevAttrMemoryPoolsSupported, em::device().options.has_memory_pools}};
    em::require(known.contains(attribute), cudaErrorInvalidValue, "the stand-in lacks the attribute");
    *value = known.at(attribute);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int index) {
  return em::api_call(__func__, [&] {
    em::require_card(index);
    *properties = {};
    std::string_view("PTX emulator (not a GPU)").copy(properties->name, sizeof properties->name - 1);
    properties->major = 9;
    properties->totalGlobalMem = em::device().options.memory_bytes;
    properties->multiProcessorCount = em::kMultiprocessors;
    properties->maxThreadsPerBlock = 1024;
    properties->maxThreadsPerMultiProcessor = 2048;
    properties->warpSize = 32;
  });
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

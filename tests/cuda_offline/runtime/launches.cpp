// The hooks through which nvcc's host code registers and launches kernels.
#include <algorithm>

#include "tests/cuda_offline/ptx/fatbin.h"
#include "tests/cuda_offline/ptx/translator.h"
#include "tests/cuda_offline/runtime/runtime.h"

namespace scree::emulator {
namespace {

struct Registration {
  const void* fatbin;
  std::string name;
};

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

std::map<const void*, Registration>& registrations() {
  static std::map<const void*, Registration> by_host_function;
  return by_host_function;
}

std::vector<Configuration>& configurations() {
  thread_local std::vector<Configuration> stack;
  return stack;
}

ptx::Machine& machine_of(const void* fatbin) {
  Device& d = device();
  if (const auto entry = d.machines.find(fatbin); entry != d.machines.end()) return entry->second;
  const auto images = ptx::registered_images(fatbin);
  const auto image = std::ranges::find(images, true, &ptx::Image::is_ptx);
  require(image != images.end() && d.options.has_kernel_image, cudaErrorNoKernelImageForDevice,
          "no kernel image is available");
  std::string text(image->contents);
  if (d.options.edit_ptx) d.options.edit_ptx(text);
  try {
    ptx::Machine& machine = d.machines.emplace(fatbin, ptx::translate(ptx::parse(text), d.memory)).first->second;
    machine.set_conditional = set_conditional;
    return machine;
  } catch (const ptx::Unsupported& error) {
    throw Refusal(cudaErrorInvalidPtx, error.what());
  }
}

struct Kernel {
  ptx::Machine* machine;
  ptx::Routine* routine;
};

Kernel find_kernel(const void* host_function) {
  const auto entry = registrations().find(host_function);
  require(entry != registrations().end(), cudaErrorInvalidDeviceFunction, "the function is not a kernel");
  ptx::Machine& machine = machine_of(entry->second.fatbin);
  const auto routines = machine.routines();
  const auto routine = std::ranges::find(routines, entry->second.name, &ptx::Routine::name);
  require(routine != routines.end(), cudaErrorInvalidDeviceFunction, "the PTX lacks the kernel");
  return {&machine, &*routine};
}

void check_limits(const Configuration& c, const ptx::Routine& kernel) {
  constexpr std::uint64_t kMostThreads = 1024;
  const std::uint64_t threads = std::uint64_t{c.block.x} * c.block.y * c.block.z;
  require(threads > 0 && c.grid.x > 0 && c.grid.y > 0 && c.grid.z > 0, cudaErrorInvalidConfiguration,
          "a dimension is zero");
  require(threads <= kMostThreads && c.block.z <= 64, cudaErrorInvalidConfiguration, "the block is too large");
  require(c.grid.x <= 0x7FFFFFFFU && c.grid.y <= 65535 && c.grid.z <= 65535, cudaErrorInvalidConfiguration,
          "the grid is too large");
  require(kernel.max_threads == 0 || threads <= kernel.max_threads, cudaErrorInvalidValue,
          "the block is larger than the kernel's launch bounds");
  require(c.shared_bytes <= 49152, cudaErrorInvalidValue, "too much shared memory");
}

cudaError_t launch(const void* host_function, const Configuration& c, void** arguments, bool is_cooperative = false) {
  return api_call("cudaLaunchKernel", [&] {
    require_current(c.stream);
    require(!is_cooperative || c.grid.x * c.grid.y * c.grid.z <= kMultiprocessors, cudaErrorCooperativeLaunchTooLarge,
            "only one block on each multiprocessor is sure to be resident");
    enqueue(c.stream, kernel_work(host_function, c.grid, c.block, c.shared_bytes, arguments, is_cooperative));
  });
}

}  // namespace

Work kernel_work(const void* host_function, dim3 grid, dim3 block, std::size_t shared_bytes, void** arguments,
                 bool is_cooperative) {
  const Kernel kernel = find_kernel(host_function);
  check_limits({grid, block, shared_bytes, nullptr}, *kernel.routine);
  std::vector<std::byte> frozen;
  for (const auto parameter : kernel.routine->parameters) {
    const auto* bytes = static_cast<const std::byte*>(*arguments++);
    frozen.insert(frozen.end(), bytes, bytes + parameter.size());
  }
  require(frozen.size() <= 4096, cudaErrorInvalidValue, "the arguments are too large for CUDA 12.0");
  return [=, card = current_card()] {
    device().memory.set_card(card);
    kernel.machine->launch(*kernel.routine, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, frozen,
                           is_cooperative);
    device().memory.set_card(ptx::Memory::kAnyCard);
  };
}

std::vector<KernelUse> kernels() {
  std::vector<KernelUse> uses;
  for (const auto& [host_function, registration] : registrations()) {
    const ptx::Routine& routine = *find_kernel(host_function).routine;
    uses.push_back({ptx::demangle(registration.name), routine.global_writes, routine.launches});
  }
  return uses;
}

}  // namespace scree::emulator

namespace em = scree::emulator;

// NOLINTBEGIN(readability-*, bugprone-reserved-identifier): NVIDIA's names
extern "C" {

void** __cudaRegisterFatBinary(void* fatbin) { return static_cast<void**>(fatbin); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
// Variables come from the PTX, and no call here reaches them by their host names.
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int) {}

void __cudaRegisterFunction(void** fatbin, const char* host_function, char*, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*) {
  em::registrations()[host_function] = {fatbin, name};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  em::configurations().push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  const em::Configuration configuration = em::configurations().back();
  em::configurations().pop_back();
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = configuration.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host_function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return em::launch(kernel, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return em::launch(function, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return em::launch(function, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return em::api_call(__func__, [&] {
    const std::uint64_t bound = em::find_kernel(function).routine->max_threads;
    *attributes = {};
    attributes->maxThreadsPerBlock = bound == 0 ? 1024 : static_cast<int>(bound);
  });
}

}  // extern "C"
// NOLINTEND(readability-*, bugprone-reserved-identifier)

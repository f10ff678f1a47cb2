#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

// What this process may use of the machine, a container's limits included.
namespace scree {

inline constexpr std::uint32_t kMaxThreads = 1024;

std::uint32_t usable_cores();
std::size_t available_memory();  // bytes
std::string processor_name();

}  // namespace scree

#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <typeindex>

namespace scree::kernels {

// For reports: its C++ name, without the kernels' namespace.
inline std::string kernel_name(std::type_index kernel) {
  const std::unique_ptr<char, void (*)(void*)> full(abi::__cxa_demangle(kernel.name(), nullptr, nullptr, nullptr),
                                                    std::free);
  std::string name = full ? full.get() : kernel.name();
  constexpr std::string_view kPrefix = "scree::kernels::";
  for (std::size_t at = name.find(kPrefix); at != std::string::npos; at = name.find(kPrefix))
    name.erase(at, kPrefix.size());
  return name;
}

}  // namespace scree::kernels

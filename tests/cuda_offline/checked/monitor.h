#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/core/base/span.h"

namespace scree::checked {

class Violation : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// Owns a checked device's memory, and knows who has touched each element of it in the current launch.
class Monitor {
 public:
  void* allocate(std::size_t bytes);
  void release(void* memory);
  [[nodiscard]] std::size_t bytes_held() const;

  // While it lives, spans on this thread report to the monitor.
  class Launch {
   public:
    Launch(Monitor& monitor, const char* mangled_kernel);
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;
    ~Launch();
  };
  void begin_element(std::uint32_t element) { element_ = element; }

  // Throws Violation.
  void access(const void* base, std::size_t size, std::size_t index, std::size_t count, std::size_t element_bytes,
              Access kind);

  // For the host's transfers. A copy carries with it which bytes have been written.
  void mark(const void* memory, std::size_t bytes, bool written);
  void copy(void* to, const void* from, std::size_t bytes);
  void require_inside(const void* memory, std::size_t bytes) { locate(memory, bytes); }

 private:
  static constexpr std::uint32_t kNobody = 0xFFFFFFFF;

  // Up to two of the elements that made one kind of access: enough to find one that is not the current element.
  struct Visitors {
    std::uint32_t first = kNobody;
    std::uint32_t second = kNobody;
  };

  struct Cell {
    std::uint64_t launch = 0;
    std::array<Visitors, 3> by_kind{};
  };

  struct Allocation {
    std::vector<std::uint8_t> written;  // a flag a byte
    std::vector<Cell> cells{};          // one an element, once a kernel has shown their size
    std::size_t element_bytes = 0;
    std::uint64_t launch = 0;
  };

  struct Place {
    Allocation* allocation;
    std::size_t offset;
  };

  Place locate(const void* memory, std::size_t bytes);
  void visit(Cell& cell, std::size_t index, Access kind);
  [[noreturn]] void fail(const std::string& what) const;

  std::map<std::uintptr_t, Allocation> allocations_;
  const char* kernel_ = "";
  std::uint64_t launch_ = 0;
  std::uint32_t element_ = 0;
};

}  // namespace scree::checked

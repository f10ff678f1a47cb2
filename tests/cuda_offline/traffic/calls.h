#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What a call of a device would cost on the cuda back end. docs/gpu.md gives the method.
namespace scree::traffic {

// A memset counts as a launch, since it is a node of the graph like any other.
struct Cost {
  std::uint64_t launches = 0;
  std::uint64_t read = 0;  // bytes
  std::uint64_t written = 0;

  Cost& operator+=(const Cost& other);
  bool operator==(const Cost& other) const = default;
};

struct Call {
  std::string_view stage{};
  std::string name{};
  Cost cost{};             // but for a sort's passes
  Cost pass{};             // one of them
  std::uint32_t bits = 0;  // that it sorts by

  // In a world where an index takes `index_growth` times as many bits.
  [[nodiscard]] Cost total(double index_growth = 1) const;
};

// The launches of CudaDevice and of CUB 3.0, which works on the whole capacity.
Call scan_call(std::uint64_t capacity);

struct Sort {
  std::uint64_t items;
  std::uint64_t capacity;
  std::uint64_t key_bytes;
  std::uint64_t value_bytes;
  std::uint32_t bits;
};
Call sort_call(const Sort& sort);

}  // namespace scree::traffic

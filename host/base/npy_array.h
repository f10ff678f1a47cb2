#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace scree {

// NumPy's name for a type of number.
template <class T>
std::string npy_type() {
  static_assert(std::is_floating_point_v<T> || std::is_unsigned_v<T>);
  return {sizeof(T) == 1 ? '|' : '<', std::is_floating_point_v<T> ? 'f' : 'u', '0' + sizeof(T)};
}

// A view of one member of an .npz.
struct NpyArray {
  std::string_view type;
  bool column_major = false;
  std::vector<std::uint64_t> shape;
  std::string_view data;

  // Throws InputError unless `bytes` are a whole little-endian array of numbers.
  NpyArray(std::string_view name, std::string_view bytes);

  [[nodiscard]] std::size_t width() const { return static_cast<std::size_t>(type[2] - '0'); }
  [[nodiscard]] std::size_t size() const { return data.size() / width(); }
  // Element i in the order of rows, of an array with at most two dimensions.
  [[nodiscard]] double at(std::size_t i) const;
};

}  // namespace scree

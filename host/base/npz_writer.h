#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/npy_array.h"
#include "host/base/output_file.h"

namespace scree {

// NumPy's .npz: a ZIP archive of .npy arrays. They are stored uncompressed, straight from the caller's memory.
class NpzWriter {
 public:
  // Sizes and offsets from this value on need ZIP64's wide fields.
  static constexpr std::uint64_t kZip64From = 0xFFFFFFFF;

  explicit NpzWriter(OutputFile& file, std::uint64_t zip64_from = kZip64From) : file_(file), zip64_from_(zip64_from) {}

  template <class T>
  void add_scalar(std::string_view name, const T& value) {
    add_array(name, npy_type<T>(), {}, bytes_of(&value, 1));
  }
  template <class T>
  void add(std::string_view name, const std::vector<T>& column) {
    add_array(name, npy_type<T>(), {column.size()}, bytes_of(column.data(), column.size()));
  }
  template <class T, std::size_t N>
  void add(std::string_view name, const std::vector<std::array<T, N>>& rows) {
    static_assert(sizeof(std::array<T, N>) == N * sizeof(T));
    add_array(name, npy_type<T>(), {rows.size(), N}, bytes_of(rows.data(), rows.size()));
  }

  void add_array(std::string_view name, std::string_view type, const std::vector<std::size_t>& shape,
                 std::string_view data);

  // Writes the archive's directory, without which it cannot be opened. The caller then writes the comment.
  void finish(std::size_t comment_bytes = 0);

 private:
  template <class T>
  static std::string_view bytes_of(const T* items, std::size_t count) {
    return {reinterpret_cast<const char*>(items), count * sizeof(T)};
  }

  OutputFile& file_;
  std::uint64_t zip64_from_;
  std::string directory_;
  std::uint64_t entries_ = 0;
};

}  // namespace scree

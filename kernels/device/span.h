#pragma once

#include <cstddef>
#include <type_traits>

#include "kernels/device/portable.h"

namespace scree::checked {

enum class Access : std::uint8_t { kRead, kWrite, kAtomic };

// Told of every access in a build with SCREE_CHECKED. The tests define it.
void on_access(const void* base, std::size_t size, std::size_t index, std::size_t count, std::size_t element_bytes,
               Access kind);

}  // namespace scree::checked

namespace scree::kernels {

// A kernel's view of a buffer. Reads and writes are separate calls, so that a checked build can tell them apart.
template <class T>
class Span {
 public:
  using Value = std::remove_const_t<T>;

  Span() = default;
  SCREE_HD Span(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  SCREE_HD Span(Span<U> other) : data_(other.data()), size_(other.size()) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] SCREE_INLINE T* data() const { return data_; }
  [[nodiscard]] SCREE_INLINE std::size_t size() const { return size_; }

  SCREE_INLINE Value operator[](std::size_t i) const { return *readable(i, 1); }
  SCREE_INLINE void set(std::size_t i, const Value& value) const { *writable(i, 1) = value; }

  [[nodiscard]] SCREE_INLINE const T* readable(std::size_t first, std::size_t count) const {
    return access(first, count, checked::Access::kRead);
  }
  [[nodiscard]] SCREE_INLINE T* writable(std::size_t first, std::size_t count) const {
    return access(first, count, checked::Access::kWrite);
  }

  // Returns the value before the addition.
  SCREE_INLINE Index atomic_add(std::size_t i, Index value) const {  // NOLINT(modernize-use-nodiscard)
#ifdef __CUDA_ARCH__
    return atomicAdd(data_ + i, value);
#else
    return __atomic_fetch_add(access(i, 1, checked::Access::kAtomic), value, __ATOMIC_RELAXED);
#endif
  }

  // It reads first: nearly all callers lose, and then they do not contend.
  SCREE_INLINE void atomic_max(std::size_t i, Index value) const {
#ifdef __CUDA_ARCH__
    if (*static_cast<volatile Index*>(data_ + i) < value) atomicMax(data_ + i, value);
#else
    Index* target = access(i, 1, checked::Access::kAtomic);
    Index seen = __atomic_load_n(target, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
  }

 private:
  [[nodiscard]] SCREE_INLINE T* access(std::size_t first, [[maybe_unused]] std::size_t count,
                                       [[maybe_unused]] checked::Access kind) const {
#ifdef SCREE_CHECKED
    checked::on_access(data_, size_, first, count, sizeof(T), kind);
#endif
    return data_ + first;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
};

// The first position in [first, last) at which `below` is false, given that it is true before there and false after.
template <class Below>
SCREE_INLINE Index partition_point(Index first, Index last, Below below) {
  Index length = last - first;
  while (length > 1) {
    const Index half = length / 2;
    first += below(first + half - 1) ? half : 0;
    length -= half;
  }
  return first + (length == 1 && below(first) ? 1 : 0);
}

}  // namespace scree::kernels

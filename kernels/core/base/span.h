#pragma once

#include <cstddef>
#include <type_traits>

#include "kernels/core/base/portable.h"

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
  SCREE_INLINE Value atomic_add(std::size_t i, Value value) const {  // NOLINT(modernize-use-nodiscard)
#ifdef __CUDA_ARCH__
    return atomicAdd(data_ + i, value);
#else
    return __atomic_fetch_add(access(i, 1, checked::Access::kAtomic), value, __ATOMIC_RELAXED);
#endif
  }

  [[nodiscard]] SCREE_INLINE Index atomic_exchange(std::size_t i, Index value) const {
#ifdef __CUDA_ARCH__
    return atomicExch(data_ + i, value);
#else
    return __atomic_exchange_n(access(i, 1, checked::Access::kAtomic), value, __ATOMIC_RELAXED);
#endif
  }

  [[nodiscard]] SCREE_INLINE Index atomic_load(std::size_t i) const {
#ifdef __CUDA_ARCH__
    return *static_cast<volatile Index*>(data_ + i);
#else
    return __atomic_load_n(access(i, 1, checked::Access::kAtomic), __ATOMIC_RELAXED);
#endif
  }

  // The same, where the value that it had as the launch began would do as well. A GPU may then use its caches.
  [[nodiscard]] SCREE_INLINE Index peek(std::size_t i) const {
#ifdef __CUDA_ARCH__
    return data_[i];
#else
    return atomic_load(i);
#endif
  }

  // Returns the value before.
  SCREE_INLINE Index atomic_min(std::size_t i, Index value) const {  // NOLINT(modernize-use-nodiscard)
#ifdef __CUDA_ARCH__
    return atomicMin(data_ + i, value);
#else
    return exchange_while(i, value, [value](Index seen) { return seen > value; });
#endif
  }

  // It reads first: nearly all callers lose, and then they do not contend.
  SCREE_INLINE void atomic_max(std::size_t i, Index value) const {
#ifdef __CUDA_ARCH__
    if (atomic_load(i) < value) atomicMax(data_ + i, value);
#else
    exchange_while(i, value, [value](Index seen) { return seen < value; });
#endif
  }

 private:
#ifndef __CUDA_ARCH__
  template <class Wanted>
  Index exchange_while(std::size_t i, Index value, Wanted wanted) const {  // NOLINT(modernize-use-nodiscard)
    Index seen = atomic_load(i);
    while (wanted(seen) &&
           !__atomic_compare_exchange_n(data_ + i, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
  }
#endif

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

template <class T>
struct Clear {
  Span<T> elements;
  SCREE_HD void operator()(Index i) const { elements.set(i, {}); }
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

#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "kernels/core/state/world.h"

namespace scree::kernels {

// All that must follow the bodies when the table grows, or its rows change places. An empty buffer is left out.
template <class Device>
struct BodyData {
  struct Column {
    Index width;  // words
    Index blank;  // what each word of an unused row holds
    // Its words, once it has at least so many rows.
    std::function<Span<Index>(Device&, std::size_t)> with_rows;
  };

  std::vector<Column> columns;
  std::vector<Span<Index>> slots;                         // each names a body, or is kNoIndex
  std::vector<std::pair<ContactList, Counter>> contacts;  // with their number

  template <class T>
  void add_column(Buffer<T, Device>& buffer, Index blank = 0) {
    constexpr Index kWidth = sizeof(T) / sizeof(Index);  // NOLINT(bugprone-sizeof-expression): T may be Index
    static_assert(kWidth * sizeof(Index) == sizeof(T));
    if (buffer.size() == 0) return;
    columns.push_back({kWidth, blank, [&buffer](Device& device, std::size_t rows) {
                         buffer.grow(device, rows);
                         return Span<Index>(reinterpret_cast<Index*>(buffer.data()), buffer.size() * kWidth);
                       }});
  }
};

}  // namespace scree::kernels

#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <set>
#include <string>
#include <string_view>

#include "host/base/output_file.h"
#include "host/io/export/space.h"

namespace scree::exports {

// Writes a layer in USD's text format, through a buffer of bounded size.
class UsdText {
 public:
  explicit UsdText(OutputFile& file) : file_(file) { line("#usda 1.0"); }

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    indent();
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    put("\n");
  }
  // A line, and then a block in braces that lasts until close().
  template <class... Args>
  void open(fmt::format_string<Args...> format, Args&&... args) {
    line(format, std::forward<Args>(args)...);
    line("{{");
    ++depth_;
  }
  void close();

  // `head[item(0), item(1), ...]tail` on one line.
  template <class Item>
  void array(std::string_view head, std::size_t count, Item item, std::string_view tail = "") {
    indent();
    put(head);
    put("[");
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) put(",");
      put_value(item(i));
    }
    put("]");
    put(tail);
    put("\n");
  }
  template <class T>
  void array(std::string_view head, const std::vector<T>& items, std::string_view tail = "") {
    array(
        head, items.size(), [&items](std::size_t i) -> const T& { return items[i]; }, tail);
  }

  // A prim's translation, orientation and scale, or their order alone for one whose values are in the clips.
  void pose(const Pose& pose);
  void pose_order();

  void finish();

 private:
  void indent();
  void put(std::string_view text);

  template <class T>
  void put_value(const T& value) {
    fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("{}"), value);
  }
  template <class T, std::size_t N>
  void put_value(const std::array<T, N>& tuple) {
    for (std::size_t i = 0; i < N; ++i) {
      buffer_.push_back(i == 0 ? '(' : ',');
      put_value(tuple[i]);
    }
    buffer_.push_back(')');
  }

  OutputFile& file_;
  fmt::memory_buffer buffer_;
  std::size_t depth_ = 0;
};

template <std::size_t N>
std::string usd_tuple(const std::array<float, N>& values) {
  return fmt::format("({})", fmt::join(values, ", "));
}

// A string literal, with its quotes.
std::string usd_string(std::string_view text);

// Makes names for sibling prims, which may hold only letters, digits and underscores, and must differ.
class PrimNames {
 public:
  std::string make(std::string_view label, std::uint64_t number);

 private:
  std::set<std::string> taken_;
};

}  // namespace scree::exports

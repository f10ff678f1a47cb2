#include "host/base/npy_array.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "scree/error.h"

namespace scree {
namespace {

struct NumberType {
  std::string_view name;
  double (*read)(const char*);
};

template <class T>
double number_at(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof(T));
  return static_cast<double>(value);
}

constexpr std::array<NumberType, 10> kNumberTypes{{{"<f4", number_at<float>},
                                                   {"<f8", number_at<double>},
                                                   {"<u4", number_at<std::uint32_t>},
                                                   {"<u8", number_at<std::uint64_t>},
                                                   {"<i4", number_at<std::int32_t>},
                                                   {"<i8", number_at<std::int64_t>},
                                                   {"<u2", number_at<std::uint16_t>},
                                                   {"<i2", number_at<std::int16_t>},
                                                   {"|u1", number_at<std::uint8_t>},
                                                   {"|i1", number_at<std::int8_t>}}};

const NumberType* find_number_type(std::string_view name) {
  return std::ranges::find(kNumberTypes, name, &NumberType::name);
}

// What follows `key` in the header, up to `end`.
std::string_view header_value(std::string_view header, std::string_view key, char end) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = header.substr(at + key.size());
  return rest.substr(0, rest.find(end));
}

}  // namespace

NpyArray::NpyArray(std::string_view name, std::string_view bytes) {
  const auto damaged = [name] { return InputError(fmt::format("is damaged: {} is not a whole NumPy array", name)); };
  constexpr std::size_t kLengthAt = 8;
  if (bytes.size() < kLengthAt + sizeof(std::uint32_t) || !bytes.starts_with("\x93NUMPY")) throw damaged();
  const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], length_bytes);
  const std::string_view header = bytes.substr(kLengthAt + length_bytes, length);
  if (header.size() != length) throw damaged();
  data = bytes.substr(kLengthAt + length_bytes + length);

  type = header_value(header, "'descr': '", '\'');
  if (find_number_type(type) == kNumberTypes.end()) {
    throw InputError(fmt::format("{} must hold little-endian integers, float32 or float64", name));
  }
  column_major = header_value(header, "'fortran_order': ", ',') == "True";
  auto expected = static_cast<double>(width());
  for (std::string_view rest = header_value(header, "'shape': (", ')'); !rest.empty();) {
    const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), shape.emplace_back());
    if (error != std::errc()) throw damaged();
    expected *= static_cast<double>(shape.back());
    rest.remove_prefix(
        std::min(rest.find_first_not_of(", ", static_cast<std::size_t>(stop - rest.data())), rest.size()));
  }
  if (expected != static_cast<double>(data.size())) throw damaged();
}

double NpyArray::at(std::size_t i) const {
  const std::size_t place = column_major && shape.size() == 2 ? i % shape[1] * shape[0] + i / shape[1] : i;
  return find_number_type(type)->read(&data[place * width()]);
}

}  // namespace scree

#include "host/base/scene_text.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <optional>
#include <system_error>

#include "host/scene/syntax_error.h"
#include "scree/error.h"

namespace scree::scene_file {
namespace {

struct Encoding {
  std::size_t width;
  bool big_endian;
};

constexpr std::uint32_t kByteOrderMark = 0xFEFF;

std::uint32_t code_unit(std::string_view bytes, std::size_t offset, Encoding encoding) {
  std::uint32_t unit = 0;
  for (std::size_t i = 0; i < encoding.width; ++i) {
    unit = unit << 8U | static_cast<unsigned char>(bytes[offset + (encoding.big_endian ? i : encoding.width - 1 - i)]);
  }
  return unit;
}

// JSON starts with a mark or an ASCII character, and in these encodings only the right one reads it as such.
std::optional<Encoding> wide_encoding(std::string_view bytes) {
  for (const Encoding encoding : {Encoding{4, false}, Encoding{4, true}, Encoding{2, false}, Encoding{2, true}}) {
    if (bytes.size() < encoding.width) continue;
    const std::uint32_t first = code_unit(bytes, 0, encoding);
    if (first == kByteOrderMark || (first >= '\t' && first <= '{')) return encoding;
  }
  return std::nullopt;
}

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 3> kLimits{0x80, 0x800, 0x10000};
  constexpr std::array<std::uint32_t, 4> kLeadBits{0, 0xC0, 0xE0, 0xF0};
  std::size_t tail = 0;
  while (tail < kLimits.size() && code >= kLimits[tail]) ++tail;
  text += static_cast<char>(kLeadBits[tail] | code >> (6 * tail));
  while (tail-- > 0) text += static_cast<char>(0x80U | (code >> (6 * tail) & 0x3FU));
}

std::string decode(std::string_view bytes, Encoding encoding) {
  std::string text;
  const auto broken = [&] {
    return InputError(fmt::format("{}: this is not valid UTF-{}; save the file as UTF-8",
                                  line_and_column(text, text.size()), 8 * encoding.width));
  };
  std::size_t offset = 0;
  const auto next = [&] {
    if (offset + encoding.width > bytes.size()) throw broken();
    offset += encoding.width;
    return code_unit(bytes, offset - encoding.width, encoding);
  };
  while (offset < bytes.size()) {
    std::uint32_t code = next();
    if (code >= 0xD800 && code < 0xE000) {
      const std::uint32_t low = next();
      if (code >= 0xDC00 || low < 0xDC00 || low >= 0xE000) throw broken();
      code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
    }
    if (code > 0x10FFFF) throw broken();
    append_utf8(text, code);
  }
  return text;
}

void check_size(std::uintmax_t bytes, const FileKind& kind) {
  if (bytes <= kMaxFileBytes) return;
  throw InputError(
      fmt::format("the file is larger than the limit of {} GiB; {}", kMaxFileBytes >> 30U, kind.how_to_shrink));
}

[[noreturn]] void fail_to_read() {
  throw InputError(
      fmt::format("cannot read the file: {}; check its path and permissions", std::generic_category().message(errno)));
}

}  // namespace

std::string read_file(const std::filesystem::path& file, const FileKind& kind) {
  std::error_code error;
  if (std::filesystem::is_directory(file, error))
    throw InputError(fmt::format("this is a directory; give {}", kind.name));
  std::string bytes;
  if (const std::uintmax_t size = std::filesystem::file_size(file, error); !error) {
    check_size(size, kind);
    bytes.reserve(size);
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail_to_read();
  std::array<char, 1U << 16U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    const auto count = static_cast<std::size_t>(stream.gcount());
    check_size(bytes.size() + count, kind);
    bytes.append(block.data(), count);
  }
  if (stream.bad()) fail_to_read();
  return bytes;
}

std::string_view to_utf8(std::string_view bytes, std::string& storage) {
  if (const std::optional<Encoding> encoding = wide_encoding(bytes)) {
    storage = decode(bytes, *encoding);
    bytes = storage;
  }
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  while (bytes.starts_with(kMark)) bytes.remove_prefix(kMark.size());
  return bytes;
}

}  // namespace scree::scene_file

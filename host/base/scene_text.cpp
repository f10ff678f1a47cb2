#include "host/base/scene_text.h"

#include <fmt/format.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "scree/error.h"

namespace scree::scene_file {
namespace {

using namespace std::string_view_literals;

// The mark gives iconv the order of the bytes.
std::string decode(std::string_view bytes, const char* encoding) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(fmt::format("this system cannot decode {}; save the file as UTF-8", encoding));
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  if (unread > 0) {
    throw InputError(
        fmt::format("byte {}: this is not valid {}; save the file as UTF-8", bytes.size() - unread, encoding));
  }
  text.resize(text.size() - room);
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
  const std::string_view head = bytes.substr(0, 4);
  if (head == "\xFF\xFE\0\0"sv || head == "\0\0\xFE\xFF"sv) {
    bytes = storage = decode(bytes, "UTF-32");
  } else if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    bytes = storage = decode(bytes, "UTF-16");
  } else if (head.find('\0') < 2 && head.find_first_not_of('\0') != std::string_view::npos) {
    throw InputError("this looks like UTF-16 or UTF-32 with no byte-order mark; save the file as UTF-8");
  }
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  while (bytes.starts_with(kMark)) bytes.remove_prefix(kMark.size());
  return bytes;
}

}  // namespace scree::scene_file

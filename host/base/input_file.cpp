#include "host/base/input_file.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace scree {

std::string read_whole(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const auto unreadable = [] { return InputError("cannot be read: " + std::generic_category().message(errno)); };
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw InputError("is a folder, not a file");
  if (std::filesystem::is_other(path, ignored)) throw InputError("is not a regular file");
  // The size is that of the open file, since a run may replace the one that has its name.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) throw unreadable();
  const auto size = static_cast<std::uint64_t>(file.tellg());
  if (size > most_bytes) throw InputError(fmt::format("has {} bytes, and the limit is {}", size, most_bytes));
  std::string bytes(size, '\0');
  if (!file.seekg(0).read(bytes.data(), static_cast<std::streamsize>(size))) throw unreadable();
  return bytes;
}

std::string first_bytes(const std::filesystem::path& path, std::size_t count) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  std::string head(count, '\0');
  std::ifstream stream(path, std::ios::binary);
  head.resize(static_cast<std::size_t>(stream.read(head.data(), std::ssize(head)).gcount()));
  return head;
}

std::uint32_t extend_crc(std::uint32_t crc, std::string_view bytes) {
  // The library restarts the sum when given a null pointer, which an empty array may have.
  if (bytes.empty()) return crc;
  return libdeflate_crc32(crc, bytes.data(), bytes.size());
}

}  // namespace scree

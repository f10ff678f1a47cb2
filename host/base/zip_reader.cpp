#include "host/base/zip_reader.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <cstring>
#include <memory>

#include "host/base/input_file.h"

// The offsets are those of PKWARE's APPNOTE.TXT, section 4.3.
namespace scree {
namespace {

constexpr std::uint16_t kStored = 0;
constexpr std::uint16_t kDeflated = 8;

[[noreturn]] void refuse_archive() { throw InputError("is damaged or cut short: it is not a whole .npz archive"); }

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) refuse_archive();
  return bytes.substr(offset, size);
}

template <class T>
T field(std::string_view bytes, std::uint64_t offset) {
  T value{};
  std::memcpy(&value, slice(bytes, offset, sizeof(T)).data(), sizeof(T));
  return value;
}

std::string_view record_at(std::string_view bytes, std::uint64_t offset, std::string_view signature) {
  if (slice(bytes, offset, signature.size()) != signature) refuse_archive();
  return bytes.substr(offset);
}

std::string_view find_directory(std::string_view bytes) {
  constexpr std::size_t kEndBytes = 22;
  constexpr std::size_t kLocatorBytes = 20;
  if (bytes.size() < kEndBytes) refuse_archive();
  const std::size_t end = bytes.rfind("PK\5\6", bytes.size() - kEndBytes);
  if (end == std::string_view::npos) refuse_archive();
  if (end < kLocatorBytes || !bytes.substr(end - kLocatorBytes).starts_with("PK\6\7")) {
    return slice(bytes, field<std::uint32_t>(bytes, end + 16), field<std::uint32_t>(bytes, end + 12));
  }
  const std::string_view wide = record_at(bytes, field<std::uint64_t>(bytes, end - kLocatorBytes + 8), "PK\6\6");
  return slice(bytes, field<std::uint64_t>(wide, 48), field<std::uint64_t>(wide, 40));
}

std::string_view find_wide_fields(std::string_view extras) {
  while (!extras.empty()) {
    const std::string_view data = slice(extras, 4, field<std::uint16_t>(extras, 2));
    if (field<std::uint16_t>(extras, 0) == 1) return data;
    extras.remove_prefix(4 + data.size());
  }
  return {};
}

void inflate_into(std::string_view packed, std::uint64_t size, std::string& storage) {
  constexpr std::uint64_t kBestRatio = 1032;
  if (size / kBestRatio > packed.size()) refuse_archive();
  storage.resize(size);
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  const libdeflate_result result =
      libdeflate_deflate_decompress(decompressor.get(), packed.data(), packed.size(), storage.data(), size, nullptr);
  if (result != LIBDEFLATE_SUCCESS) refuse_archive();
}

}  // namespace

ZipReader::ZipReader(std::string_view bytes) {
  constexpr std::size_t kHeaderBytes = 46;
  constexpr std::size_t kLocalHeaderBytes = 30;
  for (std::string_view rest = find_directory(bytes); !rest.empty();) {
    const std::string_view header = record_at(rest, 0, "PK\1\2");
    const std::string_view name = slice(header, kHeaderBytes, field<std::uint16_t>(header, 28));
    const std::string_view extras = slice(header, kHeaderBytes + name.size(), field<std::uint16_t>(header, 30));
    const std::string_view wide = find_wide_fields(extras);
    std::size_t wide_read = 0;
    const auto widened = [&](std::size_t offset) -> std::uint64_t {
      const auto narrow = field<std::uint32_t>(header, offset);
      return narrow != 0xFFFFFFFF ? narrow : field<std::uint64_t>(wide, sizeof(std::uint64_t) * wide_read++);
    };
    const std::uint64_t size = widened(24);
    const std::uint64_t packed_size = widened(20);
    const std::string_view local = record_at(bytes, widened(42), "PK\3\4");
    const std::size_t start = kLocalHeaderBytes + field<std::uint16_t>(local, 26) + field<std::uint16_t>(local, 28);
    members_[name] = {field<std::uint16_t>(header, 10), field<std::uint32_t>(header, 16), size,
                      slice(local, start, packed_size)};
    rest.remove_prefix(
        slice(rest, 0, kHeaderBytes + name.size() + extras.size() + field<std::uint16_t>(header, 32)).size());
  }
}

std::uint64_t ZipReader::storage_for(std::string_view name) const {
  const Member& member = members_.find(name)->second;
  return member.method == kDeflated ? member.size : 0;
}

std::string_view ZipReader::read(std::string_view name, std::string& storage) const {
  const Member& member = members_.find(name)->second;
  if (member.method != kStored && member.method != kDeflated) {
    throw InputError(fmt::format("{} is compressed by a method other than deflate; save it with NumPy", name));
  }
  if (member.method == kDeflated) inflate_into(member.packed, member.size, storage);
  const std::string_view bytes = member.method == kStored ? member.packed : storage;
  if (extend_crc(0, bytes) != member.crc) throw InputError(fmt::format("is damaged: {} fails its checksum", name));
  return bytes;
}

}  // namespace scree

#include "host/base/npz_writer.h"

#include <fmt/ranges.h>

#include <bit>

#include "host/base/input_file.h"

// The records are those of PKWARE's APPNOTE.TXT, section 4.3, and of numpy.lib.format, version 1.0.
namespace scree {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays and ZIP fields are written as they lie in memory");

constexpr std::uint16_t kPlainVersion = 20;
constexpr std::uint16_t kZip64Version = 45;
constexpr std::uint32_t kSeeZip64 = 0xFFFFFFFF;
// 1 January 1980, so that equal frames are equal files.
constexpr std::uint16_t kFixedDate = 0x21;

std::uint16_t u16(std::uint64_t value) { return static_cast<std::uint16_t>(value); }
std::uint32_t u32(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint64_t u64(std::uint64_t value) { return value; }

template <class... Fields>
std::string pack(Fields... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof(fields)), ...);
  return bytes;
}

std::string npy_header(std::string_view type, const std::vector<std::size_t>& shape) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::size_t unpadded = kMagic.size() + sizeof(std::uint16_t) + text.size() + 1;
  text.append((kAlignment - unpadded % kAlignment) % kAlignment, ' ');
  text += '\n';
  return std::string(kMagic) + pack(u16(text.size())) + text;
}

struct Entry {
  std::string name;
  std::uint32_t crc = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
  bool zip64 = false;
};

// The run of fields that an entry's two headers share.
std::string shared_fields(const Entry& entry, std::string_view extra) {
  const std::uint16_t flags = 0;
  const std::uint16_t stored = 0;
  const std::uint16_t midnight = 0;
  const std::uint32_t size = entry.zip64 ? kSeeZip64 : u32(entry.size);
  return pack(entry.zip64 ? kZip64Version : kPlainVersion, flags, stored, midnight, kFixedDate, entry.crc, size, size,
              u16(entry.name.size()), u16(extra.size()));
}

std::string zip64_extra(const Entry& entry, const std::string& fields) {
  return entry.zip64 ? pack(u16(1), u16(fields.size())) + fields : std::string();
}

std::string local_header(const Entry& entry) {
  const std::string extra = zip64_extra(entry, pack(entry.size, entry.size));
  return pack(u32(0x04034B50)) + shared_fields(entry, extra) + entry.name + extra;
}

std::string directory_header(const Entry& entry) {
  const std::string extra = zip64_extra(entry, pack(entry.size, entry.size, entry.offset));
  const std::string no_comment_disk_or_attributes = pack(u16(0), u16(0), u16(0), u32(0));
  return pack(u32(0x02014B50), kZip64Version) + shared_fields(entry, extra) + no_comment_disk_or_attributes +
         pack(entry.zip64 ? kSeeZip64 : u32(entry.offset)) + entry.name + extra;
}

// The wide end record, and the locator that points to it.
std::string zip64_end(std::uint64_t entries, std::uint64_t size, std::uint64_t offset) {
  const std::string fields = pack(kZip64Version, kZip64Version, u32(0), u32(0), entries, entries, size, offset);
  return pack(u32(0x06064B50), u64(fields.size())) + fields + pack(u32(0x07064B50), u32(0), offset + size, u32(1));
}

}  // namespace

void NpzWriter::add_array(std::string_view name, std::string_view type, const std::vector<std::size_t>& shape,
                          std::string_view data) {
  const std::string header = npy_header(type, shape);
  Entry entry{.name = std::string(name) + ".npy",
              .crc = extend_crc(extend_crc(0, header), data),
              .size = header.size() + data.size(),
              .offset = file_.size()};
  entry.zip64 = entry.size >= zip64_from_ || entry.offset >= zip64_from_;
  file_.write(local_header(entry) + header);
  file_.write(data);
  directory_ += directory_header(entry);
  ++entries_;
}

void NpzWriter::finish(std::size_t comment_bytes) {
  const std::uint64_t offset = file_.size();
  const bool zip64 = offset >= zip64_from_;
  const std::string end = pack(u32(0x06054B50), u16(0), u16(0), u16(entries_), u16(entries_), u32(directory_.size()),
                               zip64 ? kSeeZip64 : u32(offset), u16(comment_bytes));
  file_.write(directory_ + (zip64 ? zip64_end(entries_, directory_.size(), offset) : std::string()) + end);
}

}  // namespace scree

#include "tests/fuzz/archive_mutator.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "host/base/input_file.h"
#include "host/base/npy_array.h"

// The records are those of PKWARE's APPNOTE.TXT, section 4.3.
namespace scree::fuzz {
namespace {

// None lies between 300 and 2^31, where a list's length would be allowed but slow.
constexpr std::array<std::uint64_t, 18> kEdgeIntegers{
    0, 0, 1, 1, 2, 3, 4, 5, 8, 9, 33, 255, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF, 1ULL << 63U, ~0ULL};
constexpr std::array<double, 16> kEdgeReals{0,      1,   -1,  2,    0.5,   1e-3,     1e-9,      1e-40,
                                            1e-300, 1e3, 1e9, 3e38, 1e300, HUGE_VAL, -HUGE_VAL, NAN};

struct Member {
  std::string name;
  std::string bytes;
};

template <class T>
T number_at(std::string_view bytes, std::size_t offset) {
  T number{};
  std::memcpy(&number, &bytes[offset], sizeof(T));
  return number;
}

template <class... Numbers>
std::string bytes_of(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof(numbers)), ...);
  return bytes;
}

std::uint16_t u16(std::size_t number) { return static_cast<std::uint16_t>(number); }
std::uint32_t u32(std::size_t number) { return static_cast<std::uint32_t>(number); }

// By the local headers alone, so that a scrambled directory does no harm.
std::vector<Member> unpack(std::string_view rest) {
  constexpr std::size_t kHeaderBytes = 30;
  std::vector<Member> members;
  while (rest.size() >= kHeaderBytes && rest.starts_with("PK\3\4")) {
    const std::size_t name = number_at<std::uint16_t>(rest, 26);
    const std::size_t size = number_at<std::uint32_t>(rest, 22);
    const std::size_t start = kHeaderBytes + name + number_at<std::uint16_t>(rest, 28);
    const std::size_t end = start + number_at<std::uint32_t>(rest, 18);
    if (end > rest.size() || start + size > end) break;
    members.push_back({std::string(rest.substr(kHeaderBytes, name)), std::string(rest.substr(end - size, size))});
    rest.remove_prefix(end);
  }
  return members;
}

// A deflated member is one raw block, so its bytes still end its data.
std::string pack(const std::vector<Member>& members, bool deflated, bool wide) {
  std::string body;
  std::string directory;
  for (const auto& [name, bytes] : members) {
    const std::string block = deflated ? "\1" + bytes_of(u16(bytes.size()), u16(~bytes.size())) : "";
    const std::string fields = bytes_of(u16(45), u16(0), u16(deflated ? 8 : 0), u32(0), extend_crc(0, bytes),
                                        u32(block.size() + bytes.size()), u32(bytes.size()), u16(name.size()));
    const std::string extra = wide ? bytes_of(u16(1), u16(8), body.size()) : "";
    directory.append("PK\1\2").append(bytes_of(u16(45))).append(fields);
    directory.append(bytes_of(u16(extra.size()), u16(0), u32(0), u32(0), wide ? ~0U : u32(body.size())));
    directory.append(name).append(extra);
    body.append("PK\3\4").append(fields).append(2, '\0').append(name).append(block).append(bytes);
  }
  std::string end;
  if (wide) {
    end = "PK\6\6" +
          bytes_of(44UL, u16(45), u16(45), 0UL, members.size(), members.size(), directory.size(), body.size()) +
          "PK\6\7" + bytes_of(u32(0), body.size() + directory.size(), u32(1));
  }
  return body + directory + end + "PK\5\6" +
         bytes_of(u32(0), u16(members.size()), u16(members.size()), u32(directory.size()), u32(body.size()), u16(0));
}

std::string npy_of(std::string_view type, const std::string& shape, std::string_view data, bool column_major = false) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                                         column_major ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) + bytes_of(u16(header.size())) + header + std::string(data);
}

std::string other_number(const NpyArray& array, std::string_view old, Mutation& mutation) {
  if (array.type[1] == 'f') {
    const double real = kEdgeReals[mutation.below(kEdgeReals.size())];
    return old.size() == sizeof(real) ? bytes_of(real) : bytes_of(std::abs(real) > 3e38 ? HUGE_VALF : float(real));
  }
  std::uint64_t integer = 0;
  std::memcpy(&integer, old.data(), old.size());
  const std::array others{integer + 1, integer - 1, integer ^ (1U << mutation.below(10)),
                          kEdgeIntegers[mutation.below(kEdgeIntegers.size())],
                          kEdgeIntegers[mutation.below(kEdgeIntegers.size())]};
  return bytes_of(others[mutation.below(others.size())]).substr(0, old.size());
}

std::string mutated_array(const std::string& bytes, Mutation& mutation) {
  const NpyArray array("", bytes);
  if (array.data.empty()) return npy_of(array.type, "", std::string(array.width(), '\0'));
  const std::size_t place = mutation.below(array.size()) * array.width();
  const std::string_view old = array.data.substr(place, array.width());
  const std::string number = other_number(array, old, mutation);
  // A checkpoint's constant column stands for any number of rows.
  if (mutation.one_in(10)) return npy_of(array.type, "", number);
  if (array.shape.empty() && mutation.one_in(3)) {
    constexpr std::size_t kRows = 200;
    std::string rows;
    const std::size_t odd_row = mutation.below(1 + mutation.below(40));
    for (std::size_t row = 0; row < kRows; ++row) rows += row == odd_row ? number : old;
    return npy_of(array.type, fmt::format("{},", kRows), rows);
  }
  if (array.shape.size() == 2 && mutation.one_in(10)) {
    return npy_of(array.type, fmt::format("{}, {}", array.shape[0], array.shape[1]), array.data, !array.column_major);
  }
  return std::string(bytes).replace(bytes.size() - array.data.size() + place, number.size(), number);
}

void scramble_records(std::string& archive, Mutation& mutation) {
  constexpr std::size_t kLongestRecord = 100;
  const std::size_t start = std::min(archive.find("PK", mutation.below(archive.size())), archive.rfind("PK"));
  std::string record = archive.substr(start, kLongestRecord);
  const std::size_t size = record.size();
  mutation.scramble(record);
  if (!mutation.one_in(4)) record.resize(size);
  archive.replace(start, size, record);
}

}  // namespace

void mutate_archive(std::string& archive, Mutation& mutation) {
  std::vector<Member> members = unpack(archive);
  if (members.empty()) return mutation.scramble(archive);
  if (mutation.one_in(12)) return scramble_records(archive, mutation);
  const auto member = members.begin() + static_cast<std::ptrdiff_t>(mutation.below(members.size()));
  if (mutation.one_in(20)) {
    members.erase(member);
  } else if (mutation.one_in(12)) {
    mutation.scramble(member->bytes);
  } else {
    try {
      member->bytes = mutated_array(member->bytes, mutation);
    } catch (const InputError&) {
      mutation.scramble(member->bytes);
    }
  }
  const bool deflated = mutation.one_in(10);
  archive = pack(members, deflated, mutation.one_in(10));
}

}  // namespace scree::fuzz

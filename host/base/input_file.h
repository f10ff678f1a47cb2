#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "scree/error.h"

namespace scree {

// All of a regular file. Throws InputError with the cause alone: see about_file().
std::string read_whole(const std::filesystem::path& path, std::uint64_t most_bytes);

// As far as there are any. Empty unless it is a regular file that can be read.
std::string first_bytes(const std::filesystem::path& path, std::size_t count);

// ZIP's CRC-32 of `bytes`, going on from that of the bytes before them.
std::uint32_t extend_crc(std::uint32_t crc, std::string_view bytes);

// Puts the file's name before the message of any InputError.
template <class Action>
auto about_file(const std::filesystem::path& file, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(file.string() + ": " + error.what());
  }
}

}  // namespace scree

#pragma once

#include <charconv>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "scree/error.h"
#include "scree/math.h"

// What both engines' sides of the rays mode share. Its files are bare rows of doubles.
namespace scree::bench {

struct RayRecord {
  Vec3 origin;
  Vec3 direction;  // of unit length
  double length;
};

struct HitRecord {
  double body = -1;  // for a miss
  double distance = 0;
  Vec3 normal{};
};

inline std::vector<RayRecord> read_rays(const std::filesystem::path& file) {
  const std::size_t bytes = std::filesystem::file_size(file);
  std::vector<RayRecord> rays(bytes / sizeof(RayRecord));
  std::ifstream stream(file, std::ios::binary);
  if (bytes % sizeof(RayRecord) != 0 ||
      !stream.read(reinterpret_cast<char*>(rays.data()), static_cast<std::streamsize>(bytes))) {
    throw InputError(file.string() + ": expected rows of 7 doubles");
  }
  return rays;
}

inline void write_hits(const std::filesystem::path& file, const std::vector<HitRecord>& hits) {
  std::ofstream stream(file, std::ios::binary);
  stream.write(reinterpret_cast<const char*>(hits.data()),
               static_cast<std::streamsize>(hits.size() * sizeof(HitRecord)));
  if (!stream.flush()) throw RunError(file.string() + " cannot be written");
}

inline std::uint32_t thread_count(const std::string& text) {
  std::uint32_t threads = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), threads);
  if (error == std::errc() && stop == text.data() + text.size() && threads >= 1 && threads <= 1024) return threads;
  throw InputError("expected from 1 to 1024 threads, not \"" + text + '"');
}

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace scree::bench

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace scree {

inline constexpr std::string_view kStandardOutput = "-";
inline constexpr std::string_view kPartialSuffix = ".tmp";

// An unbuffered file, emptied when it is opened. Each failure is a RunError with the path and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  // If `writes` throws, cuts off what it wrote, unless the file cannot be cut, as a pipe cannot.
  void append_whole(const std::function<void()>& writes);
  // Network file systems may report a full disk only here.
  void close();

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  bool cut_to(std::uint64_t size);

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

// Fills a file under a temporary name and renames it, so that `path` is whole or absent whenever the process dies.
void write_whole(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill);

}  // namespace scree

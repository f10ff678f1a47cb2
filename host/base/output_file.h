#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "scree/checkpoint.h"

namespace scree {

inline constexpr std::string_view kStandardOutput = "-";
inline constexpr std::string_view kPartialSuffix = ".tmp";
// A checkpoint lies among the user's own files, of which FILE.tmp may be one.
inline constexpr std::string_view kPartialCheckpointSuffix = ".scree-tmp";

// An unbuffered file, emptied when it is opened. Each failure is a RunError with the path and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  // Keeps its CRC, and the bytes that the mark covers, which must be there.
  OutputFile(std::filesystem::path path, const OutputMark& kept);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  // If `writes` throws, cuts off what it wrote, unless the file cannot be cut, as a pipe cannot.
  void append_whole(const std::function<void()>& writes);
  void sync();
  // Network file systems may report a full disk only here.
  void close();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Before the first write.
  void keep_crc() { crc_ = 0; }
  [[nodiscard]] std::uint32_t crc() const { return crc_.value_or(0); }
  // Makes the mark cover all that is written.
  void advance(OutputMark& mark) const {
    mark.size = size_;
    mark.checksum = crc();
  }

 private:
  bool cut_to(std::uint64_t size);

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
  std::optional<std::uint32_t> crc_;
};

std::filesystem::path partial_name(std::filesystem::path path, std::string_view suffix = kPartialSuffix);
// Fills a file under its partial name, which is removed if that fails. Returns its size.
std::uint64_t write_partial(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill);
void put_in_place(const std::filesystem::path& path);
// Both of those, so that `path` is whole or absent whenever the process dies.
void write_whole(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill);
// The same, also if the power fails. It writes to durable_target(path).
void write_durably(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill,
                   std::string_view suffix = kPartialSuffix);
// Past any link. Throws RunError for a device or a pipe.
std::filesystem::path durable_target(const std::filesystem::path& path);
// Waits until a file, or all that is in a folder, is on the disk.
void sync_to_disk(const std::filesystem::path& path);

// Each runs `work`, and restates an error of std::filesystem. Before any write it is an InputError, the user's to mend.
void refusing_file_errors(const std::function<void()>& work);
// Once writing has begun it is a RunError.
void failing_on_file_errors(const std::function<void()>& work);

// The file that writing to a link would make, if it is not there yet. Any other path stays as it is.
std::filesystem::path past_dangling_links(std::filesystem::path path);

}  // namespace scree

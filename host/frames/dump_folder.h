#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

namespace scree {

// The names of the files in a dump's folder, and which of those found there are scree's.
class DumpFolder {
 public:
  explicit DumpFolder(std::filesystem::path root) : root_(std::move(root)) {}

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::filesystem::path manifest() const { return root_ / "manifest.json"; }
  [[nodiscard]] std::filesystem::path frames() const { return root_ / "frames"; }
  [[nodiscard]] std::filesystem::path frame(std::uint64_t index) const;

  // Whether a dump here writes or removes this path, which must be as canonical as the root.
  [[nodiscard]] bool uses(const std::filesystem::path& path) const;
  // The files named as frames are, unfinished ones too.
  [[nodiscard]] std::vector<std::filesystem::path> existing_frames() const;
  // Throws InputError if a dump here would replace what is not scree's or, without `overwrite`, join anything at all.
  void check_free(bool overwrite) const;

 private:
  std::filesystem::path root_;
};

}  // namespace scree

#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "host/frames/dump_folder.h"
#include "host/frames/manifest.h"
#include "scree/frames.h"

namespace scree {

// Keeps other runs out of a folder, which it makes if need be. The kernel lets go when the process dies.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  FolderLock(FolderLock&&) = delete;
  FolderLock& operator=(FolderLock&&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

// The native dump: a manifest, and one .npz a frame.
class DumpWriter {
 public:
  // Replaces all but the first `frames_kept` frames of any dump in the folder, which check_outputs() has passed.
  DumpWriter(const std::filesystem::path& root, ManifestText manifest, bool with_contacts, std::uint64_t frames_kept);

  // As the frame after those that the mark covers, which then covers it too.
  void write(const Snapshot& snapshot, OutputMark& mark);

 private:
  void write_manifest(const std::vector<BodyRange>& added);

  DumpFolder folder_;
  FolderLock lock_;
  ManifestText manifest_;
  std::uint64_t described_ids_ = 0;  // the end of the added ones; 0 if the world has yet to confirm them
  bool with_contacts_;
  std::vector<std::array<float, 3>> scales_;
};

}  // namespace scree

#pragma once

#include <filesystem>

namespace scree {

// Keeps other writers, in any process, from one name in a folder. The file need not exist, and may be replaced. The
// lock leaves nothing on the disk, and the kernel lets go of it when the process dies.
class PathLock {
 public:
  enum class Use : unsigned char {
    kOwn,
    kLend,    // to a later call in this process,
    kBorrow,  // which takes a lock only if none is lent
  };

  // `path` is canonical. One that ends in "." stands for the folder. A regular file may take the folder's place.
  PathLock(std::filesystem::path path, Use use);
  PathLock(const PathLock&) = delete;
  PathLock& operator=(const PathLock&) = delete;
  ~PathLock();

  [[nodiscard]] bool is_contested() const { return is_contested_; }
  // Never of a file's lock.
  [[nodiscard]] bool has_lost_its_folder() const;

 private:
  std::filesystem::path path_;
  Use use_;
  int folder_ = -1;
  bool is_contested_ = false;
};

}  // namespace scree

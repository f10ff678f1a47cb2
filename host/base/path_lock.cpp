#include "host/base/path_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <utility>

#include "host/base/input_file.h"

namespace scree {
namespace {

struct Loans {
  std::mutex mutex;
  std::multiset<std::filesystem::path> paths;
};

Loans& loans() {
  static auto* const all = new Loans;  // a static Recorder would outlive a static object
  return *all;
}

// Each name has one byte of its folder, at a hash of the name. Returns the type of a lock that F_OFD_GETLK finds.
short lock_byte(int folder, const std::filesystem::path& path, int command, short type) {
  struct flock byte {};
  byte.l_type = type;
  byte.l_start = extend_crc(0, path.filename().native());
  byte.l_len = 1;
  return ::fcntl(folder, command, &byte) == 0 ? byte.l_type : short{F_UNLCK};
}

}  // namespace

// A folder can take only shared locks. So each writer takes one, and then looks for another's.
// A file system that has no locks is no reason to refuse a run.
PathLock::PathLock(std::filesystem::path path, Use use) : path_(std::move(path)), use_(use) {
  const std::scoped_lock turn(loans().mutex);
  if (use == Use::kLend) loans().paths.insert(path_);
  if (use == Use::kBorrow && loans().paths.contains(path_)) return;
  folder_ = ::open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  lock_byte(folder_, path_, F_OFD_SETLK, F_RDLCK);
  is_contested_ = lock_byte(folder_, path_, F_OFD_GETLK, F_WRLCK) != F_UNLCK;
}

bool PathLock::has_lost_its_folder() const {
  struct stat held {};
  struct stat named {};
  if (path_.filename() != "." || ::fstat(folder_, &held) != 0) return false;
  return ::stat(path_.c_str(), &named) != 0 || held.st_dev != named.st_dev || held.st_ino != named.st_ino;
}

PathLock::~PathLock() {
  const std::scoped_lock turn(loans().mutex);
  if (use_ == Use::kLend) loans().paths.erase(loans().paths.find(path_));
  if (folder_ < 0) return;
  lock_byte(folder_, path_, F_OFD_SETLK, F_UNLCK);  // a forked child may still have the folder open
  ::close(folder_);
}

}  // namespace scree

#include "host/frames/dump_writer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "host/frames/npz_writer.h"
#include "host/frames/output_file.h"
#include "scree/error.h"

namespace scree {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // A file system that has no locks is no reason to refuse a run.
  if (descriptor_ >= 0 && ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(descriptor_);
    throw InputError(folder.string() + ": another run is writing there now; wait for it, or choose another folder");
  }
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

DumpWriter::DumpWriter(const std::filesystem::path& root, std::string_view manifest) : folder_(root), lock_(root) {
  // The old frames go first, so that no moment has them under the new manifest.
  for (const std::filesystem::path& frame : folder_.existing_frames()) std::filesystem::remove(frame);
  write_whole(folder_.manifest(), [manifest](OutputFile& file) { file.write(manifest); });
  std::filesystem::create_directory(folder_.frames());
}

void DumpWriter::write(const State& state) {
  unit_scales_.resize(state.size(), {1, 1, 1});
  write_whole(folder_.frame(next_frame_), [&](OutputFile& file) {
    NpzWriter npz(file);
    npz.add_scalar("step", state.step);
    npz.add_scalar("time", state.time);
    npz.add("id", state.id);
    npz.add("shape", state.shape);
    npz.add("position", state.position);
    npz.add("orientation", state.orientation);
    npz.add("scale", unit_scales_);
    npz.add("velocity", state.velocity);
    npz.add("angular_velocity", state.angular_velocity);
    npz.finish();
  });
  ++next_frame_;
}

}  // namespace scree

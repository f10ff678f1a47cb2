#include "host/frames/dump_writer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "host/frames/npz_writer.h"
#include "host/frames/output_file.h"
#include "host/frames/resuming.h"
#include "scree/error.h"

namespace scree {
namespace {

std::uint32_t stored(std::uint32_t id) { return id; }
float stored(double value) { return static_cast<float>(value); }
std::array<float, 3> stored(const Vec3& v) { return {stored(v.x), stored(v.y), stored(v.z)}; }

void add_contacts(NpzWriter& npz, const std::vector<ContactPoint>& points) {
  const auto add = [&](std::string_view name, auto field) {
    std::vector<decltype(stored(ContactPoint{}.*field))> column;
    column.reserve(points.size());
    for (const ContactPoint& point : points) column.push_back(stored(point.*field));
    npz.add(name, column);
  };
  add("contact_a", &ContactPoint::a);
  add("contact_b", &ContactPoint::b);
  add("contact_position", &ContactPoint::position);
  add("contact_normal", &ContactPoint::normal);
  add("contact_separation", &ContactPoint::separation);
  add("contact_force", &ContactPoint::force);
}

}  // namespace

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

DumpWriter::DumpWriter(const std::filesystem::path& root, ManifestText manifest, bool with_contacts,
                       std::uint64_t frames_kept)
    : folder_(root), lock_(root), manifest_(std::move(manifest)), with_contacts_(with_contacts) {
  // The old frames go first, so that no moment has them under the new manifest.
  folder_.remove_frames_from(frames_kept);
  std::vector<BodyRange> added;  // that the kept frames may hold
  if (frames_kept > 0) added = DumpReader(root).manifest().bodies;
  std::erase_if(added, [this](const BodyRange& range) { return range.first_id < manifest_.scene_ids(); });
  write_manifest(added);
  std::filesystem::create_directory(folder_.frames());
}

void DumpWriter::write_manifest(const std::vector<BodyRange>& added) {
  write_whole(folder_.manifest(), [&](OutputFile& file) { manifest_.write(file, added); });
}

void DumpWriter::write(const Snapshot& snapshot, OutputMark& mark) {
  const State& state = snapshot.state;
  const std::uint64_t ids = snapshot.added.empty() ? 0 : snapshot.added.back().first_id + snapshot.added.back().count;
  if (ids > described_ids_) write_manifest(snapshot.added);
  described_ids_ = std::max(ids, described_ids_);
  scales_.assign(state.size(), {1, 1, 1});
  for (std::size_t i = 0; i < state.scale.size(); ++i) scales_[i].fill(state.scale[i]);
  write_whole(folder_.frame(mark.size), [&](OutputFile& file) {
    NpzWriter npz(file);
    npz.add_scalar("step", state.step);
    npz.add_scalar("time", state.time);
    npz.add("id", state.id);
    npz.add("shape", state.shape);
    npz.add("position", state.position);
    npz.add("orientation", state.orientation);
    npz.add("scale", scales_);
    npz.add("velocity", state.velocity);
    npz.add("angular_velocity", state.angular_velocity);
    if (with_contacts_) add_contacts(npz, snapshot.contacts);
    npz.finish();
  });
  ++mark.size;
  mark.checksum = pose_checksum(state);
}

}  // namespace scree

#include "host/io/checkpoint/checkpoint_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <utility>

#include "host/base/input_file.h"
#include "host/base/npz_writer.h"
#include "host/io/checkpoint/column_reader.h"
#include "host/io/checkpoint/scene_columns.h"
#include "host/io/checkpoint/scene_fields.h"
#include "host/io/checkpoint/state_fields.h"
#include "host/io/frames/output_claim.h"
#include "host/scene/validation/validate.h"

// An .npz of columns, whose ZIP comment is a seal: the format's name, its version, and the CRC-32 of all before that.
// Every version will end so.
namespace scree {
namespace checkpoint {
namespace {

// Version 1 lacks the columns of paths, loads, added bodies and sensors, whose defaults are then right. Version 2
// has only lone worlds, with spare rows and the indices of surfaces, which are passed over.
constexpr std::uint32_t kFormatVersion = 3;
constexpr std::string_view kSealName = "scree-checkpoint ";
constexpr std::size_t kVersionBytes = 5;
constexpr std::size_t kChecksumBytes = 8;
constexpr std::size_t kSealBytes = kSealName.size() + kVersionBytes + kChecksumBytes;
constexpr std::uint64_t kMaxFileBytes = std::uint64_t{1} << 38U;
// A constant column takes no room in the file, so a list's length needs a limit of its own.
constexpr std::uint64_t kFreeBytes = std::uint64_t{1} << 28U;
constexpr std::uint64_t kMostExpansion = 256;

std::string checksum_text(std::uint32_t crc) { return fmt::format("{:08x}", crc); }

void check_seal(std::string_view bytes) {
  const std::string_view seal = bytes.substr(bytes.size() - std::min(bytes.size(), kSealBytes));
  if (seal.size() < kSealBytes || !seal.starts_with(kSealName)) {
    if (bytes.empty()) throw InputError("is empty, not a checkpoint");
    throw InputError(begins_as_checkpoint(bytes)
                         ? "is damaged or cut short: the checksum at its end is missing"
                         : "is not a checkpoint; give a file that `scree run --checkpoint` wrote");
  }
  std::uint32_t version = 0;
  std::from_chars(&seal[kSealName.size()], &seal[kSealName.size() + kVersionBytes], version);
  const bool whole = bytes.ends_with(checksum_text(extend_crc(0, bytes.substr(0, bytes.size() - kChecksumBytes))));
  if (version > kFormatVersion) {
    throw InputError(fmt::format("has format version {}, and this scree reads up to version {}; {}", version,
                                 kFormatVersion, whole ? "use a later release" : "it is a newer file, or damaged"));
  }
  if (!whole || version == 0) throw InputError("is damaged: it fails its checksum");
}

std::uint32_t checksum_at_end(std::string_view bytes) {
  std::uint32_t checksum = 0;
  std::from_chars(bytes.data() + bytes.size() - kChecksumBytes, bytes.data() + bytes.size(), checksum, 16);
  return checksum;
}

std::uint32_t checksum_of(const std::filesystem::path& file) {
  std::string end(kChecksumBytes, '\0');
  std::ifstream(file, std::ios::binary).seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return checksum_at_end(end);
}

}  // namespace

Saver::Saver(const Scene& scene) : scene_(scene_columns(scene)), inputs_(inputs_of(scene)) {}

void Saver::save(const std::filesystem::path& file, SavedState state, const RunNotes& notes, bool overwrite) {
  const Columns columns = to_columns("state", std::exchange(state, {}));
  write(file, columns, notes, overwrite);
}

void Saver::save(const std::filesystem::path& file, const std::vector<Scene>& scenes, std::vector<SavedWorld> worlds,
                 const RunNotes& notes, bool overwrite) {
  scene_ = to_columns("scenes", scenes);
  std::set<std::filesystem::path> inputs;
  for (const Scene& scene : scenes) std::ranges::copy(inputs_of(scene), std::inserter(inputs, inputs.end()));
  inputs_.assign(inputs.begin(), inputs.end());
  const Columns columns = to_columns("worlds", std::exchange(worlds, {}));
  write(file, columns, notes, overwrite);
}

void Saver::write(const std::filesystem::path& file, const Columns& state, const RunNotes& notes, bool overwrite) {
  durable_target(file);  // for its errors
  const OutputClaim claim({.checkpoint = file, .inputs = inputs_});
  const bool is_anothers = holds_checkpoint(file) && !own_.contains(checksum_of(file));
  const Columns note_columns = to_columns("run", notes);
  const auto fill = [&](OutputFile& output) {
    output.keep_crc();
    NpzWriter npz(output);
    for (const Columns* columns : {&std::as_const(scene_), &state, &note_columns}) {
      columns->visit([&](const Columns::Column& column) {
        const auto shape = column.constant ? std::vector<std::size_t>{} : std::vector<std::size_t>{column.count};
        npz.add_array(column.path, column.type, shape, column.bytes);
      });
    }
    npz.finish(kSealBytes);
    output.write(fmt::format("{}{:04} ", kSealName, kFormatVersion));
    if (is_anothers && checksum_of(file) != output.crc()) {
      require_overwrite(overwrite, file, "a checkpoint that this world did not save", "choose another path");
    }
    own_.insert(output.crc());
    output.write(checksum_text(output.crc()));
  };
  write_durably(file, fill, kPartialCheckpointSuffix);
}

}  // namespace checkpoint

Checkpoint::Checkpoint(const std::filesystem::path& file) {
  using checkpoint::ColumnReader;
  auto contents = std::make_shared<Contents>();
  contents->file = file;
  about_file(file, [&] {
    const std::string bytes = read_whole(file, checkpoint::kMaxFileBytes);
    checkpoint::check_seal(bytes);
    contents->checksum = checkpoint::checksum_at_end(bytes);
    checkpoint::ColumnSource source{ZipReader(bytes),
                                    checkpoint::kFreeBytes + checkpoint::kMostExpansion * bytes.size()};
    ColumnReader(source, "scenes").read(contents->scenes);
    ColumnReader(source, "worlds").read(contents->worlds);
    if (contents->worlds.empty()) {
      ColumnReader(source, "scene").read(contents->scenes.emplace_back());
      ColumnReader(source, "state").read(contents->worlds.emplace_back().state);
    }
    ColumnReader(source, "run").read(contents->notes);
    for (const SavedWorld& world : contents->worlds) {
      if (world.scene >= contents->scenes.size()) throw InputError("is damaged: a world has no scene");
    }
    for (const Scene& scene : contents->scenes) model::validate(scene);
  });
  contents_ = std::move(contents);
}

std::uint32_t Checkpoint::worlds() const { return size_of(contents_->worlds); }

const Scene& Checkpoint::scene(std::uint32_t world) const {
  if (world >= worlds()) throw InputError(fmt::format("there is no world {}; there are {}", world, worlds()));
  return contents_->scenes[contents_->worlds[world].scene];
}

std::uint64_t Checkpoint::step() const {
  const SavedWorld& first = contents_->worlds.front();
  return first.remains ? first.remains->state.step : first.state.step;
}

const RunNotes& Checkpoint::notes() const { return contents_->notes; }

void Checkpoint::set_max_pairs(std::uint32_t max_pairs) {
  auto changed = std::make_shared<Contents>(*contents_);  // copies of this checkpoint share the old ones
  for (Scene& scene : changed->scenes) {
    scene.settings.max_pairs = max_pairs;
    model::validate(scene);
  }
  contents_ = std::move(changed);
}

}  // namespace scree

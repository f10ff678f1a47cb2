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

// Version 1 lacks the columns of paths, loads, added bodies and sensors, whose defaults are then right.
constexpr std::uint32_t kFormatVersion = 2;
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
  durable_target(file);  // for its errors
  const OutputClaim claim({.checkpoint = file, .inputs = inputs_});
  const bool is_anothers = holds_checkpoint(file) && !own_.contains(checksum_of(file));
  const Columns state_columns = to_columns("state", state);
  state = {};
  const Columns note_columns = to_columns("run", notes);
  const auto fill = [&](OutputFile& output) {
    output.keep_crc();
    NpzWriter npz(output);
    for (const Columns* columns : {&std::as_const(scene_), &state_columns, &note_columns}) {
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
    ColumnReader(source, "scene").read(contents->scene);
    ColumnReader(source, "state").read(contents->state);
    ColumnReader(source, "run").read(contents->notes);
    model::validate(contents->scene);
  });
  contents_ = std::move(contents);
}

const Scene& Checkpoint::scene() const { return contents_->scene; }
std::uint64_t Checkpoint::step() const { return contents_->state.step; }
const RunNotes& Checkpoint::notes() const { return contents_->notes; }

void Checkpoint::set_max_pairs(std::uint32_t max_pairs) {
  auto changed = std::make_shared<Contents>(*contents_);  // copies of this checkpoint share the old ones
  changed->scene.settings.max_pairs = max_pairs;
  model::validate(changed->scene);
  contents_ = std::move(changed);
}

}  // namespace scree

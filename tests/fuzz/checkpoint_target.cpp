// An input is a checkpoint.
#include <fmt/core.h>

#include <algorithm>

#include "scree/world.h"
#include "tests/fuzz/archive_mutator.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/small_scene.h"
#include "tests/io/frames/file_testing.h"

namespace scree::fuzz {
namespace {

void read_checkpoint_input(std::string_view input) {
  static const file_testing::Folder folder;
  folder.write("checkpoint.npz", input);
  const Checkpoint checkpoint(folder / "checkpoint.npz");
  if (!is_small(checkpoint.scene())) return;
  const World world(checkpoint, {.backend = Backend::kCpu, .threads = 1, .initial_capacity = 1});
  // These follow the state's indices on the host.
  static_cast<void>(world.summary());
  static_cast<void>(world.joint_states());
  static_cast<void>(world.flows());
}

std::vector<std::string> checkpoint_seeds() {
  std::vector<std::string> seeds;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("tests/io/checkpoint"))) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() == ".npz" && path.parent_path().filename() != "frames") seeds.push_back(source_file(path));
  }
  std::ranges::sort(seeds);  // a folder's order differs between machines
  return seeds;
}

void mutate_checkpoint(std::string& input, Mutation& mutation) {
  constexpr std::string_view kSealName = "scree-checkpoint ";
  if (mutation.one_in(100)) return mutation.scramble(input);
  input.resize(std::min(input.rfind(kSealName), input.size()));
  mutate_archive(input, mutation);
  input += fmt::format("{}{:04} ", kSealName, mutation.one_in(100) ? mutation.below(100) : 2);
  input += fmt::format("{:08x}", extend_crc(0, input));
}

}  // namespace

Target checkpoint_target() { return {read_checkpoint_input, checkpoint_seeds, mutate_checkpoint}; }

}  // namespace scree::fuzz

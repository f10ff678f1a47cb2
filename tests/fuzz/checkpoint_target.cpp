// An input is a checkpoint.
#include <fmt/core.h>

#include <algorithm>

#include "scree/worlds.h"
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
  for (std::uint32_t world = 0; world < checkpoint.worlds(); ++world) {
    if (world >= 8 || !is_small(checkpoint.scene(world))) return;
  }
  // These follow the state's indices on the host.
  const auto read_out = [](const auto& simulation, auto... which) {
    static_cast<void>(simulation.summary(which...));
    static_cast<void>(simulation.joint_states(which...));
    static_cast<void>(simulation.flows(which...));
  };
  const WorldOptions options{.backend = Backend::kCpu, .threads = 1, .initial_capacity = 1};
  if (checkpoint.worlds() == 1) return read_out(World(checkpoint, options));
  const Worlds worlds(checkpoint, options);
  for (std::uint32_t world = 0; world < worlds.size(); ++world) read_out(worlds, world);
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
  input += fmt::format("{}{:04} ", kSealName, mutation.one_in(100) ? mutation.below(100) : 3);
  input += fmt::format("{:08x}", extend_crc(0, input));
}

}  // namespace

Target checkpoint_target() { return {read_checkpoint_input, checkpoint_seeds, mutate_checkpoint}; }

}  // namespace scree::fuzz

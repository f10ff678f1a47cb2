// An input is a manifest, a zero byte, and a frame.
#include <algorithm>

#include "scree/dump.h"
#include "scree/scene_file.h"
#include "tests/fuzz/archive_mutator.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/text_mutator.h"
#include "tests/io/frames/file_testing.h"

namespace scree::fuzz {
namespace {

std::pair<std::string, std::string> manifest_and_frame(std::string_view input) {
  const std::size_t end = std::min(input.find('\0'), input.size());
  return {std::string(input.substr(0, end)), std::string(input.substr(std::min(end + 1, input.size())))};
}

// A scene's from_frame reads the whole dump, and then follows every index that the reader has vouched for.
void read_dump_input(std::string_view input) {
  static const file_testing::Folder folder;
  const auto [manifest, frame] = manifest_and_frame(input);
  folder.write("dump/manifest.json", manifest);
  folder.write("dump/frames/000000.npz", frame);
  parse_scene(R"({"from_frame": {"dump": "dump"}})", folder / "scene.json");
}

std::vector<std::string> dump_seeds() {
  const auto seed = [](const std::filesystem::path& dump, const char* frame) {
    const std::filesystem::path folder = "tests/io/checkpoint/version_1" / dump;
    return source_file(folder / "manifest.json") + '\0' + source_file(folder / "frames" / frame);
  };
  // A compound whose parts overlap is slow to weigh, so the fuzzer also gets one whose parts lie apart.
  constexpr std::string_view kPartPosition = "[0.0,0.0,0.3]";
  std::string quick = seed("dump", "000002.npz");
  quick.replace(quick.find(kPartPosition), kPartPosition.size(), "[0.0,0.0,0.9]");
  return {quick, seed("dump", "000000.npz"), seed("plain_dump", "000000.npz")};
}

void mutate_dump(std::string& input, Mutation& mutation) {
  auto [manifest, frame] = manifest_and_frame(input);
  mutation.one_in(2) ? mutate_text(manifest, mutation) : mutate_archive(frame, mutation);
  std::erase(manifest, '\0');
  input = manifest + '\0' + frame;
}

}  // namespace

Target dump_target() { return {read_dump_input, dump_seeds, mutate_dump}; }

}  // namespace scree::fuzz

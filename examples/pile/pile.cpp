// pile FOLDER: drops bricks on a floor, and writes their frames to FOLDER.
#include <scree/error.h>
#include <scree/frames.h>
#include <scree/scene_file.h>
#include <scree/world.h>

#include <iostream>

namespace {

constexpr std::string_view kScene = R"({
  "bodies": [{"type": "static", "shape": {"type": "plane"}}],
  "fills": [{"type": "grid", "shape": {"type": "box", "half_extents": [0.2, 0.1, 0.05]}, "count": [4, 4, 8],
             "spacing": 0.5, "position": [0, 0, 1], "random_rotation": true}]
})";

void drop_bricks(const std::filesystem::path& folder) {
  const scree::Scene scene = scree::parse_scene(kScene);
  scree::World world(scene);
  scree::Recorder recorder(scene, world.info(), {.dump = folder, .frame_rate = 6});
  recorder.record(world);
  while (world.steps_done() < 240) {
    world.step(10);
    recorder.record(world);
  }
  recorder.flush();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: pile FOLDER\n";
    return 2;
  }
  try {
    drop_bricks(argv[1]);
  } catch (const scree::Error& error) {
    std::cerr << "pile: " << error.what() << '\n';
    return 1;
  }
}

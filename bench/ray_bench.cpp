// ray_bench rays SCENE RAYS HITS THREADS BACKEND: scree's side of the rays mode. See docs/benchmark.md.
#include <fmt/core.h>

#include <cstdio>

#include "bench/ray_files.h"
#include "scree/queries.h"
#include "scree/scene_file.h"

namespace scree::bench {
namespace {

void cast_rays(const std::vector<std::string>& words) {
  if (words.size() != 6 || words[0] != "rays" || (words[5] != "cpu" && words[5] != "cuda")) {
    throw InputError("usage: ray_bench rays SCENE RAYS HITS THREADS cpu|cuda");
  }
  const World world(load_scene(words[1]),
                    {.backend = words[5] == "cpu" ? Backend::kCpu : Backend::kCuda, .threads = thread_count(words[4])});
  std::vector<Ray> rays;
  for (const RayRecord& ray : read_rays(words[2])) rays.push_back({ray.origin, ray.direction, ray.length});

  Queries::Hits hits;
  const double tree_seconds = seconds_for([&] { hits = world.queries().cast(std::span<const Ray>()); });
  const double ray_seconds = seconds_for([&] { hits = world.queries().cast(rays); });

  std::vector<HitRecord> records(hits.size());
  for (std::size_t i = 0; i < hits.size(); ++i) {
    if (const std::optional<Hit>& hit = hits[i])
      records[i] = {static_cast<double>(hit->body), hit->distance, hit->normal};
  }
  write_hits(words[3], records);
  fmt::print("{{\"seconds\": {}, \"tree_seconds\": {}}}\n", tree_seconds + ray_seconds, tree_seconds);
}

}  // namespace
}  // namespace scree::bench

int main(int argc, char** argv) {
  try {
    scree::bench::cast_rays({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ray_bench: %s\n", error.what());
    return dynamic_cast<const scree::InputError*>(&error) != nullptr ? 2 : 1;
  }
}

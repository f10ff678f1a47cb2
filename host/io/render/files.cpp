#include <fmt/core.h>
#include <png.h>

#include "host/base/output_file.h"
#include "host/io/frames/output_claim.h"
#include "host/io/render/encoder.h"
#include "scree/error.h"
#include "scree/render.h"

namespace scree {
namespace {

constexpr double kSlowestVideo = 0.01;  // frames a second
constexpr double kFastestVideo = 1000;

OutputClaim claim_picture(const std::filesystem::path& file) {
  if (file.empty() || file == kStandardOutput) throw InputError("a picture or a video needs the name of a file");
  return OutputClaim({.files = {file, partial_name(file)}});
}

std::string encode_png(const Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = picture.width;
  image.height = picture.height;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.rgb.data(), 0, nullptr) == 0) {
    throw RunError(fmt::format("cannot make a PNG: {}", static_cast<const char*>(image.message)));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

RenderSetup render_png(const DumpReader& dump, std::int64_t frame, const std::filesystem::path& file,
                       const RenderOptions& options) {
  const OutputClaim claim = claim_picture(file);
  const State state = dump.read(dump.frame_number(frame));
  Renderer renderer(dump.manifest(), state, options);
  const std::string bytes = encode_png(renderer.draw(state));
  write_whole(file, [&](OutputFile& output) { output.write(bytes); });
  return renderer.setup();
}

RenderSetup render_mp4(const DumpReader& dump, const VideoFrames& frames, const std::filesystem::path& file,
                       const RenderOptions& options,
                       const std::function<void(std::uint64_t, std::uint64_t)>& progress) {
  const OutputClaim claim = claim_picture(file);
  if (options.width % 2 != 0 || options.height % 2 != 0) {
    throw InputError(fmt::format("players need a video's sides to be even, and {}x{} are not; use {}x{}", options.width,
                                 options.height, options.width + options.width % 2,
                                 options.height + options.height % 2));
  }
  const std::vector<std::uint64_t> list = dump.frame_numbers(frames.range);
  const double rate = frames.rate.value_or(dump.manifest().frame_rate / static_cast<double>(frames.range.step));
  if (!(rate >= kSlowestVideo && rate <= kFastestVideo * 1.0001)) {
    throw InputError(
        fmt::format("a video of {:g} frames a second cannot be played; give it a rate from {} to {} (--fps)", rate,
                    kSlowestVideo, kFastestVideo));
  }
  Renderer renderer(dump, frames.range, options);
  render::Encoder encoder(file, options.width, options.height, rate);
  State state;
  for (std::uint64_t i = 0; i < list.size(); ++i) {
    dump.read(list[i], state);
    encoder.add(renderer.draw(state));
    if (progress) progress(i + 1, list.size());
  }
  encoder.finish();
  return renderer.setup();
}

}  // namespace scree

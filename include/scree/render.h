#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "scree/dump.h"
#include "scree/math.h"
#include "scree/state.h"

// Pictures and videos of a run, ray traced on the CPU. docs/render.md describes them.
namespace scree {

inline constexpr std::uint32_t kMaxPictureSide = 8192;
inline constexpr std::uint32_t kMaxPictureSamples = 256;

enum class ColorBy : std::uint8_t { kMaterial, kSpeed, kId };

/// A direction in radians: about the up axis from +x, anticlockwise from above, and then above the horizon.
struct Bearing {
  double azimuth = 0;
  double elevation = 0;
};

/// What is not given is chosen to suit the bodies. Up is against gravity, or +z without any.
struct RenderOptions {
  std::uint32_t width = 1280;
  std::uint32_t height = 720;
  std::uint32_t samples = 4;  ///< Rays a pixel, each with one to the sun and one to the sky.
  std::uint32_t threads = 0;  ///< 0 takes every core. It does not change the picture.
  ColorBy color = ColorBy::kMaterial;
  std::optional<double> max_speed{};  ///< m/s, at the top of the colour scale
  std::optional<Bearing> view{};      ///< From the bodies to the camera. Not with `camera`.
  std::optional<Vec3> camera{};
  std::optional<Vec3> look_at{};
  double field_of_view = 0.5235987755982988;  ///< Radians, from the bottom of the picture to its top.
  std::optional<Bearing> sun{};
  bool solid = false;  ///< Leaves containers opaque, even where they hide their contents.
  /// Asked often, from any thread. Once it says true, drawing ends with a RunError and no file is changed.
  std::function<bool()> stop{};
};

/// What was chosen. It is the same for all the frames that a renderer draws.
struct RenderSetup {
  Vec3 camera{};
  Vec3 look_at{};
  Vec3 to_sun{};                       ///< Of unit length.
  double max_speed = 0;                ///< m/s, when colouring by speed
  std::vector<std::uint32_t> glass{};  ///< The ids of the containers that are drawn see-through, rising.
};

/// sRGB, three bytes a pixel, in rows from the top.
struct Picture {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<std::uint8_t> rgb{};
};

struct VideoFrames {
  FrameRange range{};
  std::optional<double> rate{};  ///< Frames a second of video. By default it plays in simulated time.
};

/// A state's arrays must be as DumpReader gives them. Bad options are an InputError.
class Renderer {
 public:
  /// Sets itself up for one state.
  Renderer(const Manifest& manifest, const State& state, const RenderOptions& options = {});
  /// Sets itself up for all these frames, from a sample of them.
  Renderer(const DumpReader& dump, const FrameRange& frames, const RenderOptions& options = {});
  Renderer(Renderer&& other) noexcept;
  Renderer& operator=(Renderer&& other) noexcept;
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  [[nodiscard]] const RenderSetup& setup() const;
  /// Any state of the same run. The picture lasts until the next call.
  const Picture& draw(const State& state);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Each of these replaces its file in one step, or throws and leaves it as it was.
RenderSetup render_png(const DumpReader& dump, std::int64_t frame, const std::filesystem::path& file,
                       const RenderOptions& options = {});
/// It runs the `ffmpeg` on the path. `progress` is told the frames that are done and their total, after each.
RenderSetup render_mp4(const DumpReader& dump, const VideoFrames& frames, const std::filesystem::path& file,
                       const RenderOptions& options = {},
                       const std::function<void(std::uint64_t, std::uint64_t)>& progress = {});

}  // namespace scree

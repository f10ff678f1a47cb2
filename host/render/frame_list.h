#pragma once

#include "scree/render.h"

namespace scree::render {

// The frames of a dump that a video takes. There is at least one.
struct FrameList {
  // Throws InputError.
  FrameList(const DumpReader& dump, const VideoFrames& frames);

  [[nodiscard]] std::uint64_t operator[](std::uint64_t i) const { return first + i * step; }

  std::uint64_t first;
  std::uint64_t step;
  std::uint64_t count = 0;
};

}  // namespace scree::render

#pragma once

#include "scree/frames.h"

namespace scree {

std::uint32_t pose_checksum(const State& state);

struct Resumption {
  RecorderMark marks;  // empty but for the path where an output starts anew, and as they were where it is not given
  RecorderStart start;
};

// Which outputs go on from the options' mark. It changes nothing, and throws InputError if the folder has this very
// run's dump but cannot go on with it, or if an output has later frames that a run to `last_step` will not make again.
Resumption plan_resumption(const RecorderOptions& options, double frame_rate, std::uint64_t last_step);

// Gives the file the name that was planned for it, if any.
void set_aside(const OutputMark& mark, const OutputStart& start);

}  // namespace scree

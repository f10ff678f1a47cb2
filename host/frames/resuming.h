#pragma once

#include "scree/frames.h"

namespace scree {

std::uint32_t pose_checksum(const State& state);

// The options' mark, with only the outputs that go on from it. It changes nothing, and throws InputError if the folder
// has this very run's dump but cannot go on with it.
RecorderMark outputs_that_go_on(const RecorderOptions& options, double frame_rate);

}  // namespace scree

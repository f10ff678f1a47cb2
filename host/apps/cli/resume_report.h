#pragma once

#include <string>

#include "host/apps/cli/commands.h"
#include "scree/frames.h"

namespace scree::cli {

// A line of the report for each output that is given, or that the checkpoint's marks have.
std::string describe_resumed_outputs(const OutputOptions& outputs, const RecorderMark& marks,
                                     const RecorderStart& start);

}  // namespace scree::cli

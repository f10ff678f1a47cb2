#pragma once

#include "tests/cuda_offline/ptx/machine.h"
#include "tests/cuda_offline/ptx/syntax.h"

namespace scree::ptx {

// Translates every function of a module, run or not. Throws Unsupported, naming the first thing that it does not know.
// `memory` must outlive the machine.
Machine translate(const Module& module, Memory& memory);

}  // namespace scree::ptx

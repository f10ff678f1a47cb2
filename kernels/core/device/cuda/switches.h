#pragma once

namespace scree::kernels::cuda {

// Aids for the tests, and for the tools that look at a card. SCREE_CUDA_SWITCHES names those that are not the default,
// with commas between them. None changes a bit of the result.
struct Switches {
  bool no_conditionals = false;   // a plain graph, replayed by the host
  bool no_one_block = false;      // a small world's substeps as separate launches
  bool separate_scratch = false;  // an allocation for each array, so that memcheck sees an overrun
  bool time_kernels = false;      // fills Profile::kernels

  // Throws InputError for a name that it does not know.
  static Switches from_environment();
};

}  // namespace scree::kernels::cuda

#pragma once

#include <vector>

#include "kernels/core/device/cuda/card.h"
#include "kernels/core/device/device.h"

namespace scree::kernels::cuda {

// Launches that were captured in a row. With a flag, they do nothing while that is 0.
struct Segment {
  Owned<cudaGraph_t> graph;
  const Index* flag = nullptr;
  Index rounds = 1;  // with more, they are made again until it is
};

// A step, ready to be replayed on the current card.
class StepGraph {
 public:
  // Every node runs in every step, and the host launches each step.
  explicit StepGraph(const std::vector<Segment>& segments);
  // The card skips the segments whose flags are 0, and itself goes on to the next step, until *halt needs the host.
  // `steps_left` is a word that it may use. Throws RunError where CUDA is older than 12.4.
  StepGraph(const std::vector<Segment>& segments, const Index* halt, Index* steps_left);

  void launch(Index steps, cudaStream_t stream) const;

 private:
  Owned<cudaGraphExec_t> executable_;
  Index* steps_left_ = nullptr;
};

}  // namespace scree::kernels::cuda

#include "kernels/core/device/cuda/step_graph.h"

namespace scree::kernels::cuda {
namespace {

constexpr const char* kDoing = "preparing a step's graph";

__global__ void set_word(Index* word, Index value) { *word = value; }

// Adds nodes to a graph, each after the last.
struct Chain {
  cudaGraph_t graph;
  cudaGraphNode_t last = nullptr;

  // add(node, dependencies, their number) is a call of the runtime.
  template <class Add>
  void append(Add add) {
    cudaGraphNode_t node = nullptr;
    check(add(&node, last != nullptr ? &last : nullptr, last != nullptr ? 1 : 0), kDoing);
    last = node;
  }

  void add_copy_of(cudaGraph_t child) {
    std::size_t nodes = 0;
    check(cudaGraphGetNodes(child, nullptr, &nodes), kDoing);
    if (nodes == 0) return;
    append(
        [&](auto node, auto after, int count) { return cudaGraphAddChildGraphNode(node, graph, after, count, child); });
  }
};

Owned<cudaGraph_t> make_graph() {
  const int card = current_card();
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), kDoing);
  return {graph, Destroy{card}};
}

Owned<cudaGraphExec_t> instantiate(cudaGraph_t graph) {
  const int card = current_card();
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, graph, 0), kDoing);
  return {executable, Destroy{card}};
}

#if CUDART_VERSION >= 12040
__global__ void follow_flag(cudaGraphConditionalHandle condition, const Index* halt, const Index* flag) {
  cudaGraphSetConditional(condition, *halt == 0 && *flag != 0);
}

__global__ void count_step(cudaGraphConditionalHandle condition, const Index* halt, Index* steps_left) {
  cudaGraphSetConditional(condition, --*steps_left > 0 && *halt <= kPassingHalt);
}

template <class... Arguments>
void add_kernel(Chain& chain, void (*kernel)(Arguments...), Arguments... arguments) {
  void* pointers[] = {&arguments...};
  const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), dim3(1), dim3(1), 0, pointers, nullptr};
  chain.append([&](auto node, auto after, int count) {
    return cudaGraphAddKernelNode(node, chain.graph, after, count, &parameters);
  });
}

// It is true as each launch of the graph begins.
cudaGraphConditionalHandle make_condition(const Chain& chain) {
  cudaGraphConditionalHandle condition = 0;
  check(cudaGraphConditionalHandleCreate(&condition, chain.graph, 1, cudaGraphCondAssignDefault), kDoing);
  return condition;
}

// Returns its body.
Chain add_conditional(Chain& chain, cudaGraphConditionalHandle condition, cudaGraphConditionalNodeType type) {
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional.handle = condition;
  parameters.conditional.type = type;
  parameters.conditional.size = 1;
  chain.append([&](auto node, auto after, int count) {
#if CUDART_VERSION >= 13000
    return cudaGraphAddNode(node, chain.graph, after, nullptr, count, &parameters);
#else
    return cudaGraphAddNode(node, chain.graph, after, count, &parameters);
#endif
  });
  return {parameters.conditional.phGraph_out[0]};
}

void add_loop(Chain& whole, const std::vector<Segment>& segments, const Index* halt, Index* steps_left) {
  const cudaGraphConditionalHandle goes_on = make_condition(whole);
  Chain step = add_conditional(whole, goes_on, cudaGraphCondTypeWhile);
  for (const Segment& segment : segments) {
    if (segment.flag == nullptr) {
      step.add_copy_of(segment.graph.get());
      continue;
    }
    const cudaGraphConditionalHandle has_work = make_condition(step);
    add_kernel(step, follow_flag, has_work, halt, segment.flag);
    Chain body = add_conditional(step, has_work, segment.rounds > 1 ? cudaGraphCondTypeWhile : cudaGraphCondTypeIf);
    body.add_copy_of(segment.graph.get());
    if (segment.rounds > 1) add_kernel(body, follow_flag, has_work, halt, segment.flag);
  }
  add_kernel(step, count_step, goes_on, halt, steps_left);
}
#else
void add_loop(Chain&, const std::vector<Segment>&, const Index*, Index*) { check(cudaErrorNotSupported, kDoing); }
#endif

}  // namespace

StepGraph::StepGraph(const std::vector<Segment>& segments) {
  const Owned<cudaGraph_t> graph = make_graph();
  Chain step{graph.get()};
  for (const Segment& segment : segments) {
    for (Index done = 0; done < segment.rounds; ++done) step.add_copy_of(segment.graph.get());
  }
  executable_ = instantiate(graph.get());
}

StepGraph::StepGraph(const std::vector<Segment>& segments, const Index* halt, Index* steps_left)
    : steps_left_(steps_left) {
  const Owned<cudaGraph_t> graph = make_graph();
  Chain whole{graph.get()};
  add_loop(whole, segments, halt, steps_left);
  executable_ = instantiate(graph.get());
}

void StepGraph::launch(Index steps, cudaStream_t stream) const {
  if (steps_left_ != nullptr && steps > 0) {
    set_word<<<1, 1, 0, stream>>>(steps_left_, steps);
    check(cudaGetLastError(), "launching a step");
    steps = 1;
  }
  for (Index step = 0; step < steps; ++step) check(cudaGraphLaunch(executable_.get(), stream), "launching a step");
}

}  // namespace scree::kernels::cuda

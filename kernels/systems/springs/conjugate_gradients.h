#pragma once

#include "kernels/core/state/world.h"

// Solves implicit Euler's linear system over the nodes, with the masses as the preconditioner. The form is
// Chronopoulos and Gear's, in which an iteration needs one reduction, not two.
namespace scree::kernels {

inline constexpr float kImplicitTolerance = 1e-4F;  // of the first residual

// A spring's block of the matrix is axis·axisᵀ + across·I.
struct alignas(16) SpringBlock {
  Vec3 axis;
  float across;

  SCREE_INLINE Vec3 operator*(Vec3 v) const { return axis * dot(axis, v) + v * across; }
};

struct alignas(16) Iteration {
  float step;
  float carry;     // the share of the last direction in the next
  float residual;  // squared, in the preconditioner's norm
  float enough;
};

struct alignas(8) DotProducts {
  float residual;
  float curvature;
};

template <template <class> class Array>
struct SystemArrays {
  Array<SpringBlock> blocks;  // by link
  // By node.
  Array<Float4> diagonal;  // the inverse along each free axis, else 0; then the value
  Array<Float4> solution;
  Array<Float4> residual;
  Array<Float4> correction;  // the residual over the diagonal, then their product
  Array<Float4> response;    // the matrix times the correction, then their product
  Array<Float4> direction;
  Array<Float4> direction_response;
  Array<DotProducts> chunk_sums;
  Array<Iteration> iteration;  // one
};

struct LinearSystem : SystemArrays<Span> {
  SCREE_INLINE void set_residual(Index node, Vec3 value) const {
    const Vec3 scaled = value * diagonal[node].xyz();
    residual.set(node, pack(value));
    correction.set(node, pack(scaled, dot(value, scaled)));
  }

  // The first guess is zero.
  SCREE_INLINE void start(Index node, Float4 own_diagonal, Vec3 right_side) const {
    diagonal.set(node, own_diagonal);
    solution.set(node, {});
    direction.set(node, {});
    direction_response.set(node, {});
    set_residual(node, right_side);
  }
};

struct MultiplyCorrection {
  Forces forces;
  LinearSystem system;

  SCREE_HD void operator()(Index node) const {
    const Vec3 own = system.correction[node].xyz();
    Vec3 product = own * system.diagonal[node].w;
    for (Index i = forces.first_link[node]; i < forces.first_link[node + 1]; ++i) {
      const Index other = forces.links[i].other;
      product += system.blocks[i] * (other >= SpringLink::kAnchor ? own : own - system.correction[other].xyz());
    }
    system.response.set(node, pack(product, dot(product, own)));
  }
};

struct SumNodeChunks {
  LinearSystem system;
  Index chunk_size;

  SCREE_HD void operator()(Index chunk) const {
    const Index end = min((chunk + 1) * chunk_size, static_cast<Index>(system.correction.size()));
    DotProducts sum{};
    for (Index node = chunk * chunk_size; node < end; ++node) {
      sum = {sum.residual + system.correction[node].w, sum.curvature + system.response[node].w};
    }
    system.chunk_sums.set(chunk, sum);
  }
};

// Once the residual is small it zeroes the counts, and the launches that remain do nothing.
struct PlanIteration {
  Counters counters;
  LinearSystem system;
  bool first;

  SCREE_HD void operator()() const {
    if (!first && counters[kUnsolvedNodes] == 0) return;
    DotProducts sum{};
    for (Index chunk = 0; chunk < counters[kNodeChunks]; ++chunk) {
      const DotProducts part = system.chunk_sums[chunk];
      sum = {sum.residual + part.residual, sum.curvature + part.curvature};
    }
    const float enough = max(kImplicitTolerance * kImplicitTolerance * sum.residual, kTiny);
    const Iteration before = first ? Iteration{1, 0, 1, enough} : system.iteration[0];
    const float carry = first ? 0 : sum.residual / before.residual;
    const float curvature = sum.curvature - carry * sum.residual / before.step;
    const bool solved = sum.residual < before.enough || curvature <= 0;
    counters.set(kUnsolvedNodes, solved ? 0 : counters[kNodes]);
    counters.set(kUnsolvedNodeChunks, solved ? 0 : counters[kNodeChunks]);
    if (!solved) system.iteration.set(0, {sum.residual / curvature, carry, sum.residual, before.enough});
  }
};

struct AdvanceSolution {
  LinearSystem system;

  SCREE_HD void operator()(Index node) const {
    const Iteration now = system.iteration[0];
    const Vec3 direction = system.correction[node].xyz() + system.direction[node].xyz() * now.carry;
    const Vec3 response = system.response[node].xyz() + system.direction_response[node].xyz() * now.carry;
    system.direction.set(node, pack(direction));
    system.direction_response.set(node, pack(response));
    system.solution.set(node, pack(system.solution[node].xyz() + direction * now.step));
    system.set_residual(node, system.residual[node].xyz() - response * now.step);
  }
};

template <class Device>
class ConjugateGradients {
 public:
  void size_for(Device& device, const Layout& layout, std::size_t links) {
    arrays_.blocks.reset(device, links);
    reset_all(device, layout.nodes, arrays_.diagonal, arrays_.solution, arrays_.residual, arrays_.correction,
              arrays_.response, arrays_.direction, arrays_.direction_response);
    arrays_.chunk_sums.reset(device, round_up(layout.nodes, layout.node_chunk) / layout.node_chunk);
    arrays_.iteration.reset(device, 1);
  }

  [[nodiscard]] LinearSystem system() const {
    return {{arrays_.blocks.span(), arrays_.diagonal.span(), arrays_.solution.span(), arrays_.residual.span(),
             arrays_.correction.span(), arrays_.response.span(), arrays_.direction.span(),
             arrays_.direction_response.span(), arrays_.chunk_sums.span(), arrays_.iteration.span()}};
  }

  // After every node has been started.
  void record(Device& device, const Layout& layout, Counters counters, const Forces& forces) const {
    const LinearSystem system = this->system();
    for (Index done = 0; done < layout.implicit_iterations; ++done) {
      const bool first = done == 0;
      device.for_each(count_of(counters, first ? kNodes : kUnsolvedNodes, layout.nodes),
                      MultiplyCorrection{forces, system});
      device.for_each(count_of(counters, first ? kNodeChunks : kUnsolvedNodeChunks, system.chunk_sums.size()),
                      SumNodeChunks{system, layout.node_chunk});
      device.once(PlanIteration{counters, system, first});
      device.for_each(count_of(counters, kUnsolvedNodes, layout.nodes), AdvanceSolution{system});
    }
  }

 private:
  template <class T>
  using Array = Buffer<T, Device>;

  SystemArrays<Array> arrays_;
};

}  // namespace scree::kernels

#pragma once

#include "kernels/core/state/bodies.h"
#include "kernels/core/state/counters.h"

// A thread partition is the work of one CPU thread: a range of bodies and, in each bin, the rows whose lower body is
// among them. It has the same ones in every pass, so they stay in its cache. No result depends on the thread
// partitions.
namespace scree::kernels {

struct ThreadPartitions {
  Index count = 0;
  // For each thread partition, and one more.
  Span<Index> first_body;
  Span<Index> first_rows;  // in each bin

  [[nodiscard]] SCREE_INLINE Index of_row(Index row, Index bin) const {
    return partition_point(
        0, count - 1, [&](Index thread_partition) { return first_rows[(thread_partition + 1) * kBins + bin] <= row; });
  }
  // For a launch over all the rows or none, in which each thread is to have its own.
  [[nodiscard]] Count over(Count rows) const {
    return {rows.live, rows.most, first_rows.data(), count > 0 ? kBins : 0};
  }
  [[nodiscard]] SCREE_INLINE bool holds(Index thread_partition, Index body) const {
    return body >= first_body[thread_partition] && body < first_body[thread_partition + 1];
  }
};

// Gives them equal work.
struct PlanThreadPartitions {
  Counters counters;
  Span<const Sides> sides;
  Span<const Index> by_bin;
  ThreadPartitions thread_partitions;
  Index tile;

  SCREE_HD void operator()() const {
    const Index bodies = counters[kBodies];
    const std::uint64_t whole = work_below(bodies);
    for (Index thread_partition = 0; thread_partition <= thread_partitions.count; ++thread_partition) {
      const std::uint64_t share = whole * thread_partition / thread_partitions.count;
      const Index body = thread_partition == thread_partitions.count
                             ? bodies
                             : partition_point(0, bodies, [&](Index i) { return work_below(i) < share; });
      thread_partitions.first_body.set(thread_partition, body);
      for (Index bin = 0; bin < kBins; ++bin) {
        thread_partitions.first_rows.set(thread_partition * kBins + bin,
                                         counters[kBinFirstRow + bin] + round_up(rows_below(body, bin), tile));
      }
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE Index rows_below(Index body, Index bin) const {
    return partition_point(0, counters[kBinEndRow + bin] - counters[kBinFirstRow + bin], [&](Index i) {
      const Sides own = sides[by_bin[counters[kBinFirstContact + bin] + i]];
      return min(own.a, own.b) < body;
    });
  }

  [[nodiscard]] SCREE_INLINE std::uint64_t work_below(Index body) const {
    std::uint64_t work = 0;
    for (Index bin = 0; bin < kBins; ++bin) work += std::uint64_t{rows_below(body, bin)} * (bin + (bin > 1 ? 5 : 4));
    return work;
  }
};

}  // namespace scree::kernels

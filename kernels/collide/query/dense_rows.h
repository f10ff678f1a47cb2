#pragma once

#include "kernels/core/state/world.h"

// The kernels that copy the bodies which exist into dense rows, as a State has them. They go by rank.
namespace scree::kernels {

// The ids from `first_id` up to the next run's go to the rows from `first_row` on, renumbered from `first_number`.
struct alignas(16) RowRun {
  Index first_id;
  Index first_number = 0;
  std::uint64_t first_row = 0;
};

struct MarkExisting {
  WorldView world;
  Span<Index> marks;

  SCREE_HD void operator()(Index rank) const {
    marks.set(rank, world.bodies.traits[world.order.at_rank(rank)].exists() ? 1 : 0);
  }
};

// For each run, how many bodies exist before it.
struct CountBeforeRuns {
  WorldView world;
  Span<const Index> existing_before;
  Span<const RowRun> runs;
  Span<Index> before_run;

  SCREE_HD void operator()(Index run) const {
    const Index first_id = runs[run].first_id;
    const Index rank =
        partition_point(0, world.counters[kBodies], [&](Index i) { return world.id_at_rank(i) < first_id; });
    before_run.set(run, existing_before[rank]);
  }
};

struct DenseRows {
  Span<Index> id;
  Span<float> position;
  Span<float> orientation;
  Span<float> velocity;
  Span<float> angular_velocity;
};

struct CopyRows {
  Bodies bodies;
  BodyOrder order;
  Span<const Float4> centres;  // of mass, by shape
  Span<const Index> existing_before;
  Span<const RowRun> runs;
  Span<const Index> before_run;
  DenseRows rows;

  SCREE_HD void operator()(Index rank) const {
    const Index body = order.at_rank(rank);
    const BodyTraits traits = bodies.traits[body];
    if (!traits.exists()) return;
    const Index id = bodies.id[body];
    const Index which =
        partition_point(1, static_cast<Index>(runs.size()), [&](Index i) { return runs[i].first_id <= id; }) - 1;
    const RowRun run = runs[which];
    const std::size_t row = run.first_row + (existing_before[rank] - before_run[which]);
    const Float4 position = bodies.position[body];
    const Float4 orientation = bodies.orientation[body];
    const Twist velocity = bodies.velocity[body];
    const Vec3 centre = centres[traits.shape].xyz() * position.w;
    rows.id.set(row, id - run.first_id + run.first_number);
    put(rows.position, 3 * row, centre == Vec3(0) ? position.xyz() : position.xyz() - orientation.quat() * centre);
    put(rows.orientation, 4 * row, orientation.xyz());
    rows.orientation.set(4 * row + 3, orientation.w);
    put(rows.velocity, 3 * row, velocity.linear.xyz());
    put(rows.angular_velocity, 3 * row, velocity.angular.xyz());
  }

 private:
  static SCREE_INLINE void put(Span<float> floats, std::size_t first, Vec3 value) {
    floats.set(first, value.x);
    floats.set(first + 1, value.y);
    floats.set(first + 2, value.z);
  }
};

}  // namespace scree::kernels

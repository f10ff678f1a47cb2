#pragma once

#include <vector>

#include "host/reference/joint_geometry.h"

namespace scree::reference {

struct Step;

struct LiveJoint {
  ModelJoint model;
  JointState state;

  // Its coordinate and rate, as the bodies now stand.
  void measure(const std::vector<RigidBody>& bodies);
};

// One substep of a world's joints. They are rigid, have no warm start, and are swept until they agree.
class JointSubstep {
 public:
  explicit JointSubstep(Step& step);

  // Changes the velocities, and the free ones by as much.
  void solve(std::vector<Twist>& velocities, std::vector<Twist>& free);
  // Adds the substep's loads to the joints' means, and breaks those that it overloaded.
  void finish();

 private:
  // Its impulse is whatever, within its bounds, gives rate + give·impulse = target.
  struct Row {
    Measure measure;  // in the bodies' true spins
    Measure in_solver;
    double target = 0;
    double give = 0;
    double least = -1e300;
    double most = 1e300;
    bool drives = false;
    double impulse = 0;
  };
  struct Block {
    LiveJoint* joint;
    std::size_t a;
    std::size_t b;  // past the last body, for the world
    dvec3 arm;
    std::vector<Row> rows{};
    std::size_t held = 0;
  };

  void add_drive(Block& block, const Measure& coordinate, const Motor& drive) const;
  void add_rows(Block& block, const JointGeometry& geometry) const;
  void add_row(Block& block, Row row) const;
  [[nodiscard]] Twist response(std::size_t body, const Twist& impulse) const;
  [[nodiscard]] double coupling(const Block& block, const Row& row, const Row& other) const;

  Step* step_;
  std::vector<Block> blocks_;
};

}  // namespace scree::reference

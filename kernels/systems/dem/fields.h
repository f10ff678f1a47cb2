#pragma once

#include "kernels/solve/solver_view.h"

// A penalty contact joins two balls, or a ball and a wall. A ball is a sphere or a part of a clump. A wall is the plane
// that touches a plane, a box or a mesh where the narrow phase found the contact, and it moves with its body.
// The records take the place of the impulse solver's rows of one point, and of their surface effects.
namespace scree::kernels {

struct PenaltyFields {
  // As at the start of the step. An anchor is a ball's centre or a point of a wall, from its body's centre of mass.
  static constexpr Index kAnchorA = 0;
  static constexpr Index kAnchorB = 3;
  static constexpr Index kOffset = 6;  // from a's anchor to b's
  static constexpr Index kNormal = 9;
  static constexpr Index kRadiusA = 12;  // 0 for a wall
  static constexpr Index kRadiusB = 13;
  static constexpr Index kFriction = 14;
  static constexpr Index kStiffness = 15;   // under Hertz's model, over √overlap
  static constexpr Index kDashpot = 16;     // under Hertz's model, over the fourth root of the overlap
  static constexpr Index kShearShare = 17;  // the tangential stiffness over the normal one
  static constexpr Index kRepayment = 18;   // m/s, of the initial penetration
  // These change with each substep. Forces are those on b.
  static constexpr Index kInitialPenetration = 19;  // m: overlap that gives no force yet
  static constexpr Index kLoad = 20;                // the normal force
  static constexpr Index kShear = 21;               // the force in the tangential spring
  static constexpr Index kSummed = 24;              // the impulse so far
  static constexpr Index kCount = 27;
};
static_assert(PenaltyFields::kCount <= RowFields{1}.count());

struct PenaltyEffectFields {
  // The largest moments for a unit normal force.
  static constexpr Index kRollingArm = 0;
  static constexpr Index kSpinningArm = 1;
  static constexpr Index kRadiusSquared = 2;  // the pair's effective one
  static constexpr Index kPull = 3;           // N, of cohesion
  static constexpr Index kPullRange = 4;
  static constexpr Index kBelt = 5;    // b's surface velocity against a's
  static constexpr Index kMoment = 8;  // in the springs against rolling and spinning
  static constexpr Index kCount = 11;
};
static_assert(PenaltyEffectFields::kCount <= EffectFields::kCount);

// Times within a step, in substeps.
struct Beat {
  float since;  // the forces were last worked out
  float kick;   // for which they now act
  float drift;  // for which the bodies then move: 1 or 0
};

}  // namespace scree::kernels

#pragma once

#include "kernels/solve/coupling/clamped.h"
#include "kernels/systems/joints/joint_pose.h"
#include "kernels/systems/joints/mechanisms/link.h"

namespace scree::kernels {

SCREE_INLINE bool is_line(JointKind kind) { return kind == JointKind::kRod || kind == JointKind::kTether; }
SCREE_INLINE bool holds_turns(JointKind kind) { return kind >= JointKind::kHinge && kind <= JointKind::kFixed; }
// A fixed joint's are for when it has cracked.
SCREE_INLINE bool has_rows(JointKind kind) { return kind == JointKind::kFixed || has_free_rows(kind); }
SCREE_INLINE bool has_drive(JointKind kind) { return has_free_rows(kind) && kind != JointKind::kLimitedBall; }

// The resistance of what is rigid.
template <class D>
struct Rigidity {
  D linear;
  D angular;

  SCREE_INLINE D operator[](JointKind kind) const { return has_linear_coordinate(kind) ? linear : angular; }
};

// What turning far, or under a great load, would make wrong: an arm from a link's centre, or the line of a rod.
template <class D>
struct Lever {
  D length;
  D mobility;  // how fast a unit impulse across it makes it turn, for each unit of its length
  D drag;      // the resistance to its tip's swinging, where that would be too fast
};

// A joint of a mechanism through a step. All the lanes have the same kind.
template <class D>
struct LinkJoint {
  // A ball's swing takes the place of the drive. Only a joint with passive parts has the last two.
  enum Row : int { kDrive, kLower, kUpper, kFriction, kPassive, kRows };
  enum Side : int { kA, kB, kLine };

  alignas(D) JointKind type;
  int row_count;
  D holds;  // 1, or 0 if it is idle or has ended
  Wide3<D> anchors[2];
  Wide3<D> offset;
  D width;              // of its smaller link
  D mobility;           // along its coordinate, were its links free
  D weakness_to_force;  // these two are 1 / the square of what breaks it
  D weakness_to_torque;
  Spatial<D> warm;  // the last substep's impulse, without that of the rows
  Spatial<D> load;  // the mean over the step

  Arms<D> arms;
  Resistance<D> resistance;
  Spatial<D> error;
  Spatial<D> inherited;  // the part of it that no substep has caused
  Lever<D> levers[3];
  Spatial<D> rest;
  Spatial<D> impulse;

  // The rest is not for a plain ball.
  WideQuat<D> frames[2];
  // 1 for a fixed joint between links that has broken in this step. Their contact is not found until the next, so till
  // then it keeps them from closing.
  D cracked;
  Rigidity<D> firmness;  // of a fixed joint: its share of what is rigid. Of a gear: what is rigid for it.
  D length;
  D sway;  // a line's added mass, across itself
  D sway_kept;
  Coordinate<D> free;
  Coordinate<D> driven;
  D lower;
  D upper;
  D trespass;  // how far it may be past its limits in this step
  D feed;
  D stiffness;
  D target;
  D damping;
  D least_effort;
  D most_effort;
  D holds_velocity;
  D reading;  // these are a record's
  D turns;
  D lead;
  D keeps_pace;
  D effort;
  D position;
  D speed;  // that a velocity motor aims at
  ClampedRow<D> rows[kRows];
  D armature;
  D friction;
  D passive_stiffness;
  D passive_damping;
  D rest_position;
  Wide3<D> lag;    // a ball's is along a's principal axes, and any other's is the x
  Wide3<D> twist;  // of a ball, as a rotation vector
  D ratios[4];     // of a gear

  [[nodiscard]] SCREE_INLINE bool is_passive() const { return row_count == kRows; }

  [[nodiscard]] SCREE_INLINE JointPose<D> pose(const Stance<D>& a, const Stance<D>& b) const {
    return {{anchors[kA], frames[kA]}, {anchors[kB], frames[kB]}, offset, a, b};
  }

  [[nodiscard]] SCREE_INLINE Spatial<D> error_in(JointKind kind, const JointPose<D>& now) const {
    Spatial<D> result{now.gap(), widen<D>(Vec3(0))};
    if (holds_turns(kind)) result.angular = kind == JointKind::kHinge ? now.tilt() : now.misalignment();
    if (kind != JointKind::kSlider && !is_line(kind)) return result;
    Coordinate<D> line = now.free(kind);
    result.linear = kind == JointKind::kSlider
                        ? result.linear - line.direction * line.value
                        : line.direction * (kind == JointKind::kRod ? line.value - length : D(0.0));
    return result;
  }

  SCREE_INLINE void linearise(JointKind kind, const Stance<D>& a, const Stance<D>& b, const Rigidity<D>& rigid) {
    JointPose<D> now = pose(a, b);
    arms = {now.arms().a, is_line(kind) ? now.arms().b - now.gap() : now.arms().b};
    error = error_in(kind, now) * holds;
    resistance = {uniform(rigid.linear * holds), uniform(holds_turns(kind) ? rigid.angular * holds : D(0.0))};
    if (kind == JointKind::kBall) return;
    if (kind == JointKind::kFixed) {
      resistance = {resistance.linear * firmness.linear, resistance.angular * firmness.angular};
      Wide3<D> apart = arms.b - arms.a;
      driven = free = {apart * (D(1.0) / max(length_of(apart), D(kTiny))), D(0.0)};
      position = dot(now.gap(), free.direction);
      return;
    }
    free = now.free(kind);
    driven = kind == JointKind::kLimitedBall ? now.swing() : free;
    position = track_position(kind, free.value, reading, turns, lead);
    if (kind == JointKind::kLimitedBall && is_passive()) twist = now.rotation_vector();
    if (kind == JointKind::kHinge) resistance.angular = across(now.axis_b()) * (rigid.angular * holds);
    if (kind == JointKind::kSlider) {
      resistance.linear = across(free.direction) * (rigid.linear * holds);
      levers[kB].length = length_of(arms.b);
    }
    if (!is_line(kind)) return;
    resistance.linear = outer(free.direction) * (kind == JointKind::kRod ? rigid.linear * holds : D(0.0));
    const D reach = max(free.value, width);
    levers[kLine].length = reach;
    levers[kLine].mobility = mobility / (reach * reach);
  }

  // What its held parts do against a velocity.
  [[nodiscard]] SCREE_INLINE Spatial<D> resist(JointKind kind, const Spatial<D>& v) const {
    return kind == JointKind::kBall ? Spatial<D>{v.linear * resistance.linear.diagonal.x, widen<D>(Vec3(0))}
                                    : resistance * v;
  }

  // How far it is past its limits.
  [[nodiscard]] SCREE_INLINE D excess(JointKind kind) const {
    if (!has_free_rows(kind)) return D(0.0);
    const D past = max(max(lower - position, position - upper), D(0.0));
    return (kind == JointKind::kLimitedBall ? max(driven.value - length, past) : past) * holds;
  }

  // In metres, of an error and the excess that is not allowed.
  [[nodiscard]] SCREE_INLINE D size_of(JointKind kind, const Spatial<D>& wrong) const {
    D square = dot(wrong.linear, wrong.linear);
    if (kind == JointKind::kBall) return sqrt(square);
    square = square + dot(wrong.angular, wrong.angular) * (width * width);
    const D past = has_free_rows(kind) ? max(excess(kind) - trespass, D(0.0)) : D(0.0);
    return sqrt(square) + (has_linear_coordinate(kind) ? past : past * width);
  }

  [[nodiscard]] SCREE_INLINE const Wide3<D>& direction(int row) const {
    return row == kDrive ? driven.direction : free.direction;
  }
  [[nodiscard]] SCREE_INLINE D rate(JointKind kind, int row, const Spatial<D>& relative) const {
    return dot(direction(row), has_linear_coordinate(kind) ? relative.linear : relative.angular);
  }

  // Over all its rows but the first.
  template <class Of>
  [[nodiscard]] SCREE_INLINE D sum_along_free(Of of) const {
    const D stops = of(kLower) + of(kUpper);
    return is_passive() ? stops + (of(kFriction) + of(kPassive)) : stops;
  }

  // With the rows' impulses, which impulse_of(row) gives.
  template <class ImpulseOf>
  [[nodiscard]] SCREE_INLINE Spatial<D> with_rows(JointKind kind, Spatial<D> held, ImpulseOf impulse_of) const {
    if (!has_rows(kind)) return held;
    Wide3<D> sum = driven.direction * impulse_of(kDrive) + free.direction * sum_along_free(impulse_of);
    if (has_linear_coordinate(kind)) return {held.linear + sum, held.angular};
    return {held.linear, held.angular + sum};
  }
  [[nodiscard]] SCREE_INLINE Spatial<D> whole_impulse(JointKind kind) const {
    return with_rows(kind, impulse, [&](int row) { return rows[row].impulse; });
  }

  // slack_of(row, the room before its stop) gives the change that its velocity may have that way.
  template <class SlackOf>
  SCREE_INLINE void set_stops(JointKind kind, const Rigidity<D>& rigid, D warm_share, SlackOf slack_of) {
    const auto set = [&](int row, double side, D room) {
      const D acts = kind == JointKind::kFixed ? (row == kLower ? cracked : D(0.0)) : holds;
      rows[row].set_stop(side, rigid[kind] * acts, slack_of(row, side, room), rows[row].warm * warm_share * acts);
    };
    set(kLower, 1, position - lower);
    set(kUpper, -1, upper - position);
    if (!has_drive(kind)) set(kDrive, -1, length - driven.value);
  }

  SCREE_INLINE void set_row(int which, D own_resistance, D own_rest, D least, D most) {
    ClampedRow<D>& row = rows[which];
    row.resistance = own_resistance;
    row.rest = own_rest;
    row.least = least * holds;
    row.most = most * holds;
    row.bound =
        select(row.warm < D(0.999) * row.most, select(row.warm > D(0.999) * row.least, D(0.0), D(-1.0)), D(1.0));
  }
  SCREE_INLINE void clear_row(int which) { set_row(which, D(0.0), D(0.0), D(0.0), D(0.0)); }

  // Keeps only what resists any blow in proportion to it.
  SCREE_INLINE void let_go() {
    for (int k = 0; k < row_count && k < kPassive; ++k) rows[k].bound = D(1.0);
  }

  SCREE_INLINE void keep_rows() {
    for (int k = 0; k < row_count; ++k) rows[k].warm = clamp(rows[k].impulse, rows[k].least, rows[k].most);
  }

  // Takes the impulses at these rates, and returns the lanes in which a bound has changed.
  template <class RateOf>
  SCREE_INLINE Index revise_rows(RateOf rate_of, bool is_last) {
    Index changed = 0;
    for (int k = 0; k < row_count; ++k) {
      const D rate = rate_of(k);
      rows[k].impulse = rows[k].impulse_at(rate);
      if (!is_last) changed |= Lanes<D>::bits(rows[k].revise(rate));
    }
    return changed;
  }
};

}  // namespace scree::kernels

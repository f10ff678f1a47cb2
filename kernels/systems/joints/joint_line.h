#pragma once

#include "kernels/systems/joints/row_making.h"

// What a pass does to a lane's worth of joints of one kind.
namespace scree::kernels {

template <class T, Index kTile>
struct JointLine {
  using Lane = T;

  JointLane<MaskedRow<T, kTile>> joint_lane;
  MaskedRow<T, kTile> row_fields;
  SolverBodies<T, BodiesOfLanes<&LaneBodies::a>> a;
  SolverBodies<T, BodiesOfLanes<&LaneBodies::b>> b;
  MaskOf<T> lanes;
  const StepParams& params;

  template <class Form>
  SCREE_INLINE void apply(const JointRows<T, Form>& rows, const Spatial<T>& impulse) const {
    Mobility<T> of_a = a.mobility();
    Spatial<T> new_a = a.velocity() + rows.change(of_a, rows.arms.a, impulse);
    Mobility<T> of_b = b.mobility();
    Spatial<T> new_b = b.velocity() - rows.change(of_b, rows.arms.b, impulse);
    a.set_velocity(new_a, of_a, lanes);
    b.set_velocity(new_b, of_b, lanes);
  }
};

// Makes a substep's rows, and applies their warm start.
struct PrepareLine {
  static SCREE_INLINE bool goes_backwards() { return false; }

  template <class Form, class Line, class T = typename Line::Lane>
  static SCREE_INLINE void run(const Line& line) {
    JointRows<T, Form> rows = make_joint_rows<T, Form>(line.joint_lane, line.a, line.b, line.params);
    line.apply(rows, rows.total(rows.impulse));
    rows.each_field([&](Index field, T& number) { line.row_fields.set(field, number); });
  }
};

// A joint that is about to break passes on little more than it bears, or it would stop what has struck it.
template <class T, class Form, class Row>
SCREE_INLINE void give_way(JointRows<T, Form>& rows, const JointLane<Row>& joint_lane, const StepParams& params,
                           Spatial<T>& change) {
  constexpr float kMostOverload = 1.25F;
  const Spatial<T> whole = rows.total(rows.impulse);
  const auto share_borne = [&](const Wide3<T>& impulse, T threshold) {
    const T most = threshold * T(kMostOverload * params.substep) + T(kTiny);
    return most / max(length_of(impulse), most);
  };
  const T share = min(share_borne(whole.linear, joint_lane.core.get(CoreFields::kBreakForce)),
                      share_borne(whole.angular, joint_lane.frames.get(FrameFields::kBreakTorque)));
  change = change - whole * (T(1.0F) - share);
  SCREE_UNROLL
  for (int i = 0; i < Form::kRows; ++i) rows.impulse[i] = rows.impulse[i] * share;
}

struct SolveLine {
  bool first;  // of the substep's passes
  bool last;

  [[nodiscard]] SCREE_INLINE bool goes_backwards() const { return last; }

  template <class Form, class Line, class T = typename Line::Lane>
  SCREE_INLINE void run(const Line& line) const {
    JointRows<T, Form> rows;
    rows.each_field([&](Index field, T& number) { number = line.row_fields.get(field); });
    Spatial<T> change =
        rows.solve(Form::kKind == JointKind::kFixed ? rows.arms.relative(line.a.velocity(), line.b.velocity())
                                                    : rows.arms.relative(velocity_of(line.a), velocity_of(line.b)));
    // A cluster's velocity is not known until the first pass has been shared out.
    if (Form::kKind != JointKind::kFixed && first) {
      const MaskOf<T> waits = either(line.a.is_piece(), line.b.is_piece());
      change = {select(waits, widen<T>(Vec3(0)), change.linear), select(waits, widen<T>(Vec3(0)), change.angular)};
      SCREE_UNROLL
      for (int i = 0; i < Form::kRows; ++i)
        rows.impulse[i] = select(waits, line.row_fields.get(static_cast<Index>(i)), rows.impulse[i]);
    }
    if constexpr (Form::kKind == JointKind::kFixed) give_way(rows, line.joint_lane, line.params, change);
    line.apply(rows, change);
    if (last) return record_joint_rows(rows, line.joint_lane, line.params);
    SCREE_UNROLL
    for (int i = 0; i < Form::kRows; ++i) line.row_fields.set(static_cast<Index>(i), rows.impulse[i]);
  }

 private:
  template <class T, class SolverBodyOf>
  static SCREE_INLINE Spatial<T> velocity_of(const SolverBodies<T, SolverBodyOf>& solver_body) {
    Spatial<T> own = solver_body.velocity();
    const MaskOf<T> is_piece = solver_body.is_piece();
    if (!any_lane<T>(is_piece)) return own;
    Spatial<T> rigid = solver_body.rigid_velocity();
    return {select(is_piece, rigid.linear, own.linear), select(is_piece, rigid.angular, own.angular)};
  }
};

}  // namespace scree::kernels
